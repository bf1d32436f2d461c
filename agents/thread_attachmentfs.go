package agents

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"signoff/store"
)

// attachmentFS is a thread's files as one read-only folder. Listing it reads no content.
type attachmentFS struct {
	ctx      context.Context
	db       *store.DB
	threadID string
}

func (a attachmentFS) Open(name string) (fs.File, error) {
	file, err := a.open(name)
	if errors.Is(err, store.ErrNotFound) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

func (a attachmentFS) open(name string) (fs.File, error) {
	if name != "." {
		text, err := a.db.AttachmentText(a.ctx, a.threadID, name)
		return openAttachment{attachmentInfo{name, int64(len(text))}, strings.NewReader(text)}, err
	}
	files, err := a.db.Attachments(a.ctx, a.threadID)
	folder := &openFolder{attachmentInfo: attachmentInfo{name: name}}
	for _, file := range files {
		folder.unread = append(folder.unread, fs.FileInfoToDirEntry(attachmentInfo{file.Name, file.Size}))
	}
	return folder, err
}

// attachmentInfo describes a file, or the folder ".". Nothing stays open, so it also closes either.
type attachmentInfo struct {
	name string
	size int64
}

func (i attachmentInfo) Name() string               { return i.name }
func (i attachmentInfo) Size() int64                { return i.size }
func (i attachmentInfo) IsDir() bool                { return i.name == "." }
func (i attachmentInfo) Stat() (fs.FileInfo, error) { return i, nil }
func (attachmentInfo) ModTime() time.Time           { return time.Time{} }
func (attachmentInfo) Sys() any                     { return nil }
func (attachmentInfo) Close() error                 { return nil }

func (i attachmentInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type openAttachment struct {
	attachmentInfo
	io.ReadSeeker
}

type openFolder struct {
	attachmentInfo
	unread []fs.DirEntry
}

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.name, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unread) {
		count = len(f.unread)
	}
	entries := f.unread[:count:count]
	f.unread = f.unread[count:]
	return entries, nil
}
