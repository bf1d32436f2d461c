package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// maxKept bounds the old content that the journal keeps for an undo.
const maxKept = 1 << 20

// version identifies a file's bytes and permissions, or its absence.
type version struct {
	Guard string      `json:"guard"`
	Mode  fs.FileMode `json:"mode,omitempty"`
}

func (s snapshot) version() version {
	if s.info == nil {
		return version{Guard: absent}
	}
	return version{s.guard, s.info.Mode().Perm()}
}

// memo is what a call remembers for its undo.
type memo struct {
	Path   string  `json:"path"`
	Before version `json:"before"`
	After  version `json:"after"`
	// Content is the file before the call, as asText spells it, unless NotKept says why not.
	Content string `json:"content,omitempty"`
	NotKept string `json:"not_kept,omitempty"`
	// NewFolders were made by the call, and are listed from the innermost.
	NewFolders []string `json:"new_folders,omitempty"`
}

func (w *Workspace) whyNotKept(s snapshot) string {
	switch {
	case s.info == nil:
	case s.info.Size() > maxKept:
		return fmt.Sprintf("was over %d MiB", maxKept>>20)
	case secret.HoldsMask(w.secrets.Load().Mask(s.content)):
		return "held a secret"
	}
	return ""
}

func (w *Workspace) applyAndRemember(ctx context.Context, c change) (string, error) {
	m := memo{Path: c.before.name, Before: c.before.version(), After: version{Guard: absent}, NotKept: w.whyNotKept(c.before)}
	if m.NotKept == "" {
		m.Content = asText(c.before.content)
	}
	m.NewFolders = w.missingFolders(m.Path)
	report, err := w.apply(ctx, c)
	if err != nil {
		return "", err
	}
	if !c.remove {
		m.After.Guard = guardOver(c.after)
		if info, err := w.root.Lstat(m.Path); err == nil { // if it is gone already, the undo will say so
			m.After.Mode = info.Mode().Perm()
		}
	}
	return report, tool.Remember(ctx, m)
}

// planUndo fails unless the file is as the call left it.
func (w *Workspace) planUndo(ctx context.Context, done tool.Done) (c change, m memo, err error) {
	if err := json.Unmarshal(done.Memo, &m); err != nil {
		return c, m, errors.New("there is no record of what this call changed; restore the file by hand")
	}
	c = change{after: fromText(m.Content), remove: m.Before.Guard == absent, mode: &m.Before.Mode}
	if m.NotKept == "" && !c.remove && guardOver(c.after) != m.Before.Guard {
		m.NotKept = "held a secret" // it was masked on its way to the journal
	}
	if m.NotKept != "" {
		return c, m, fmt.Errorf("%s %s, so no copy of it was kept; restore it from a backup", m.Path, m.NotKept)
	}
	if c.before, err = w.snapshot(ctx, m.Path); err != nil {
		return c, m, err
	}
	what := "has changed"
	switch now := c.before.version(); {
	case now == m.After:
		return c, m, nil
	case now == m.Before:
		return c, m, fmt.Errorf("%s is already as it was before this call, so there is nothing to undo", m.Path)
	case now.Guard == absent:
		what = "has been deleted"
	case m.After.Guard == absent:
		what = "has been made again"
	case now.Guard == m.After.Guard:
		what = "has been given other permissions"
	}
	return c, m, fmt.Errorf("%s %s since this call, and was left as it is; undo the later change first", m.Path, what)
}

func (w *Workspace) prepareUndo(ctx context.Context, done tool.Done) (tool.Prepared, error) {
	c, m, err := w.planUndo(ctx, done)
	if err != nil {
		return tool.Prepared{}, err
	}
	prepared := tool.Prepared{Guard: c.before.guard, Preview: c.preview()}
	if c.remove {
		return prepared.AsCallOf("delete_file", map[string]string{"path": m.Path})
	}
	prepared.Preview.Sentence = "Restore " + m.Path
	return prepared.AsCallOf("write_file", map[string]string{"path": m.Path, "content": c.after})
}

func (w *Workspace) undo(ctx context.Context, done tool.Done) (json.RawMessage, error) {
	unlock, err := w.lockAll(ctx) // an undo may remove folders
	if err != nil {
		return nil, err
	}
	defer unlock()
	c, m, err := w.planUndo(ctx, done)
	if err != nil {
		return nil, err
	}
	report, err := w.apply(ctx, c)
	if err != nil {
		return nil, err
	}
	if !c.remove {
		report = "Restored " + m.Path
	}
	w.removeFolders(m.NewFolders)
	return tool.Encode(report)
}

// missingFolders lists, from the innermost, the folders that a file at name would bring with it.
func (w *Workspace) missingFolders(name string) (folders []string) {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if _, err := w.root.Lstat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		folders = append(folders, folder)
	}
	return folders
}

// removeFolders stops at a folder that has gained other files, or at a link put in its place.
func (w *Workspace) removeFolders(folders []string) {
	for _, folder := range folders {
		if info, err := w.root.Lstat(folder); err != nil || !info.IsDir() || w.remove(folder) != nil {
			return
		}
	}
}
