package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (a writeArgs) path(view) string { return a.Path }
func (a writeArgs) sentence() string { return "Write " + cmp.Or(a.Path, "a file") }

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func (a editArgs) path(view) string { return a.Path }
func (a editArgs) sentence() string { return "Edit " + cmp.Or(a.Path, "a file") }

type deleteArgs struct {
	Path string `json:"path"`
}

func (a deleteArgs) path(view) string { return a.Path }
func (a deleteArgs) sentence() string { return "Delete " + cmp.Or(a.Path, "a file") }

// snapshot is a file as it is now.
type snapshot struct {
	name string
	// info is nil if there is no such file.
	info  fs.FileInfo
	guard string
	// content is empty for a file over maxFileSize.
	content string
	// notText says why a file that exists cannot be shown or edited.
	notText error
}

const absent = "absent"

func guardOver(content string) string {
	hash := sha256.New()
	_, _ = io.WriteString(hash, content) // a hash never fails to take bytes
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// change is what a call would do to one file.
type change struct {
	// args are the call's, with the path cleaned.
	args   any
	before snapshot
	after  string
	remove bool
	// mode, if set, replaces the file's permissions.
	mode *fs.FileMode
	// source names the file that after is a copy of, if any.
	source string
	// amountsToWrite puts the call under the rules about write_file.
	amountsToWrite bool
}

// guard covers all that the change was worked out from.
func (c change) guard() string {
	if c.source == "" {
		return c.before.guard
	}
	return c.before.guard + " from " + guardOver(c.after)
}

// files are the names that the guard covers.
func (c change) files() []string {
	if c.source == "" {
		return []string{c.before.name}
	}
	return []string{c.before.name, c.source}
}

func (w *Workspace) planWrite(ctx context.Context, in writeArgs) (change, error) {
	before, err := w.writable(ctx, in.Path)
	if err != nil {
		return change{}, err
	}
	in.Path = before.name
	return change{args: in, before: before, after: in.Content}, mustFit(in.Path, int64(len(in.Content)))
}

func (w *Workspace) planEdit(ctx context.Context, in editArgs) (change, error) {
	before, err := w.existing(ctx, in.Path)
	if err = cmp.Or(err, before.notText); err != nil {
		return change{}, err
	}
	in.Path = before.name
	after, err := replaceOnce(before.content, in.Old, in.New)
	if err != nil {
		return change{}, fmt.Errorf("cannot edit %s: %w", in.Path, err)
	}
	return change{args: in, before: before, after: after}, mustFit(in.Path, int64(len(after)))
}

func (w *Workspace) planDelete(ctx context.Context, in deleteArgs) (change, error) {
	before, err := w.existing(ctx, in.Path)
	return change{args: deleteArgs{before.name}, before: before, remove: true}, err
}

// writable is the snapshot of a file that need not exist yet.
func (w *Workspace) writable(ctx context.Context, given string) (snapshot, error) {
	if strings.HasSuffix(given, "/") {
		return snapshot{}, fmt.Errorf("%s names a folder; name a file, and its folders are made with it", given)
	}
	return w.snapshot(ctx, given)
}

func (w *Workspace) existing(ctx context.Context, given string) (snapshot, error) {
	s, err := w.snapshot(ctx, given)
	if err == nil && s.info == nil {
		err = w.view(ctx).missing(ctx, s.name)
	}
	return s, err
}

func (w *Workspace) snapshot(ctx context.Context, given string) (snapshot, error) {
	v := w.view(ctx)
	name, err := v.clean(given)
	if err != nil {
		return snapshot{}, err
	}
	if v.isAttached(name) {
		return snapshot{}, fmt.Errorf("%s/ is read-only; choose a path outside it", attachmentsFolder)
	}
	info, err := w.root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return snapshot{name: name, guard: absent}, nil
	}
	if err != nil {
		return snapshot{}, failure("open", name, err)
	}
	if err := mustBePlain(name, info); err != nil {
		return snapshot{}, err
	}
	s := snapshot{name: name, info: info, notText: mustFit(name, info.Size())}
	if s.notText != nil {
		// Hashing a file of any size could take minutes.
		s.guard = fmt.Sprintf("size:%d modified:%d", info.Size(), info.ModTime().UnixNano())
		return s, nil
	}
	if s.content, err = v.load(name, info); err != nil {
		return snapshot{}, err
	}
	s.guard, s.notText = guardOver(s.content), mustBeText(name, s.content)
	return s, nil
}

// replaceOnce takes CRLF and LF for the same. The new text gets the line ending
// found at the match, and every byte outside the match stays.
func replaceOnce(text, old, replacement string) (string, error) {
	if old == "" {
		return "", errors.New("old is empty; give the text to replace, or use append_file or write_file")
	}
	plain, old := withLF(text), withLF(old)
	at := strings.Index(plain, old)
	switch {
	case at < 0:
		return "", errors.New("old is not in the file; read the file and copy the text exactly")
	case strings.Contains(plain[at+1:], old):
		return "", errors.New("old is in the file more than once; add the text around the one to replace")
	}
	start := skipPlain(text, 0, at)
	end := skipPlain(text, start, len(old))
	lineEnd := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[start:], '\n'); next >= 0 {
		lineEnd = start + next
	}
	replacement = withLF(replacement)
	if lineEnd > 0 && text[lineEnd-1] == '\r' {
		replacement = strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	return text[:start] + replacement + text[end:], nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// skipPlain moves an offset in text on by n bytes, counting CRLF as one.
func skipPlain(text string, offset, n int) int {
	for range n {
		if strings.HasPrefix(text[offset:], "\r\n") {
			offset++
		}
		offset++
	}
	return offset
}
