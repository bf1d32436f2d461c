package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"signoff/agents/tool"
)

// apply makes the change, and reports it in a sentence.
func (w *Workspace) apply(ctx context.Context, c change) (string, error) {
	name := c.before.name
	if approved := tool.CallOf(ctx).Guard; approved != "" && approved != c.guard() {
		return "", fmt.Errorf("%s has changed since this call was approved, and was left as it is; make the call again",
			strings.Join(c.files(), " or "))
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if c.remove {
		if err := w.remove(name); err != nil {
			return "", failure("delete", name, err)
		}
		return "Deleted " + name, nil
	}
	if err := w.replace(name, c.after, cmp.Or(c.mode, permissions(c.before.info)), c.before.info == nil); err != nil {
		return "", failure("write", name, err)
	}
	if c.source != "" {
		return fmt.Sprintf("Copied %s to %s", c.source, name), nil
	}
	if added, ok := c.args.(appendArgs); ok {
		return fmt.Sprintf("Added %s to %s", count(lineCount(added.Content), "line"), name), nil
	}
	return fmt.Sprintf("Saved %s (%s)", name, count(lineCount(c.after), "line")), nil
}

// permissions is nil for a file that does not exist.
func permissions(info fs.FileInfo) *fs.FileMode {
	if info == nil {
		return nil
	}
	return new(info.Mode().Perm())
}

func (w *Workspace) remove(name string) error {
	if err := w.root.Remove(name); err != nil {
		return err
	}
	return w.syncFolder(path.Dir(name))
}

// replace leaves the old content or the new, whenever the machine stops. With a
// nil mode, the umask decides.
func (w *Workspace) replace(name, content string, mode *fs.FileMode, isNew bool) error {
	folder := path.Dir(name)
	if err := w.root.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	draft := path.Join(folder, ".signoff-"+rand.Text()+".tmp")
	err := w.writeDraft(draft, content, mode)
	if err == nil {
		err = w.root.Rename(draft, name)
	}
	if err != nil {
		_ = w.root.Remove(draft) // the first error is the one to report
		return err
	}
	if isNew {
		return w.syncFolders(folder)
	}
	return w.syncFolder(folder)
}

// syncFolders syncs a folder and its parents, which may be new, so that their entries last too.
func (w *Workspace) syncFolders(folder string) error {
	for ; folder != "."; folder = path.Dir(folder) {
		if err := w.syncFolder(folder); err != nil {
			return err
		}
	}
	return w.syncFolder(folder)
}

func (w *Workspace) writeDraft(name, content string, exact *fs.FileMode) error {
	mode := fs.FileMode(0o644)
	if exact != nil {
		mode = *exact
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err == nil && exact != nil {
		err = file.Chmod(mode) // the umask may have narrowed it
	}
	return cmp.Or(err, file.Sync(), file.Close())
}

func (w *Workspace) syncFolder(name string) error {
	folder, err := w.root.Open(name)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}
