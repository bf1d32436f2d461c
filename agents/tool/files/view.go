package files

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"signoff/agents/tool"
)

const attachmentsFolder = "attachments"

// view is what one call sees: the workspace, with its thread's attachments, if
// it has any, in place of the folder attachments/.
type view struct {
	workspace   fs.FS
	attachments fs.FS
	// dir is the workspace's absolute path.
	dir string
}

func (w *Workspace) view(ctx context.Context) view {
	return view{workspace: w.root.FS(), attachments: tool.CallOf(ctx).Attachments, dir: w.dir}
}

// hasAttachments reads the store, so it is asked last.
func (v view) hasAttachments() bool {
	if v.attachments == nil {
		return false
	}
	entries, err := fs.ReadDir(v.attachments, ".")
	return err != nil || len(entries) > 0
}

func (v view) isAttached(name string) bool {
	return topOf(name) == attachmentsFolder && v.hasAttachments()
}

func (v view) route(name string) (fs.FS, string) {
	if v.isAttached(name) {
		return v.attachments, path.Clean("." + strings.TrimPrefix(name, attachmentsFolder))
	}
	return v.workspace, name
}

func (v view) Open(name string) (fs.File, error) {
	fsys, inner := v.route(name)
	return fsys.Open(inner)
}

// Stat does not open a workspace file, so a pipe cannot block it.
func (v view) Stat(name string) (fs.FileInfo, error) { return fs.Stat(v.route(name)) }

func (v view) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.route(name))
	if err != nil || name != "." || !v.hasAttachments() {
		return entries, err
	}
	info, err := v.Stat(attachmentsFolder)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == attachmentsFolder })
	return slices.Insert(entries, 0, fs.DirEntry(attachmentsEntry{fs.FileInfoToDirEntry(info)})), nil
}

type attachmentsEntry struct{ fs.DirEntry }

func (attachmentsEntry) Name() string { return attachmentsFolder }

// walk visits what lies under top, following no links and passing over Git's
// own folder. visit gets the error of a folder that cannot be read.
func (v view) walk(ctx context.Context, top string, visit fs.WalkDirFunc) error {
	return fs.WalkDir(v, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && name != top && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		return visit(name, entry, err)
	})
}

func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
