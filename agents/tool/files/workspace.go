// Package files holds the tools that read and change the workspace, the only
// folder that they can reach.
package files

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// Workspace is a folder that no path or link leads out of.
type Workspace struct {
	root *os.Root
	dir  string
	// writing makes the check of a guard and the change one step.
	writing locks
	// nodes does the same between processes. It is taken after writing.
	nodes   folderLock
	secrets atomic.Pointer[secret.Set]
}

// Open opens dir, and makes it if need be.
func Open(dir string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("make the workspace: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the workspace: %w", err)
	}
	return &Workspace{root: root, dir: filepath.ToSlash(dir)}, nil
}

// Close releases the folder. Its tools fail from then on.
func (w *Workspace) Close() error { return w.root.Close() }

// SetSecrets names the secrets in force. The journal keeps none, so a call on a
// file that holds one is marked as irreversible.
func (w *Workspace) SetSecrets(secrets *secret.Set) { w.secrets.Store(secrets) }

// Tools returns the file tools. Their descriptions are short because a small
// model reads each word on every turn.
func (w *Workspace) Tools() []*tool.Tool {
	return []*tool.Tool{
		tool.Func("read_file", "Read a text file.", w.read, tool.ReadOnly(),
			tool.WithSentence(readArgs.sentence), tool.WithPrepare(w.prepareRead)),
		tool.Func("list_files", "List the files in a folder.", w.list, tool.ReadOnly(),
			tool.WithSentence(listArgs.sentence), tool.WithPrepare(inside(w, func(in listArgs) string { return in.Path }))),
		tool.Func("search_files", "Find text in files.", w.search, tool.ReadOnly(),
			tool.WithSentence(searchArgs.sentence), tool.WithPrepare(inside(w, func(in searchArgs) string { return in.Path }))),
		changingTool(w, "write_file", "Create or overwrite a file.", writeArgs.sentence, w.planWrite),
		changingTool(w, "append_file", "Add an item or a line to a file.", appendArgs.sentence, w.planAppend),
		changingTool(w, "edit_file", "Replace old text with new in a file.", editArgs.sentence, w.planEdit),
		changingTool(w, "copy_file", "Copy a file.", copyArgs.sentence, w.planCopy),
		w.moveTool(),
		changingTool(w, "delete_file", "Delete a file.", deleteArgs.sentence, w.planDelete),
	}
}

// inside is a look ahead that only refuses a path which leads out of the workspace.
func inside[In any](w *Workspace, path func(In) string) func(context.Context, In) (tool.Prepared, error) {
	return func(ctx context.Context, in In) (tool.Prepared, error) {
		_, err := w.view(ctx).clean(path(in))
		return tool.Prepared{}, err
	}
}

// lockAll keeps every other change waiting, in this process and on the other nodes.
func (w *Workspace) lockAll(ctx context.Context) (unlock func(), err error) {
	here := w.writing.lockAll()
	there, err := w.nodes.lock(ctx, w.dir)
	if err != nil {
		here()
		return nil, err
	}
	return func() { there(); here() }, nil
}

// changeArgs are the arguments of a call that changes the one file at path.
type changeArgs interface {
	comparable
	path(view) string
}

// changingTool derives both the preview and the effect from one plan, so the two cannot differ.
func changingTool[In changeArgs](
	w *Workspace, name, description string, sentence func(In) string, plan func(context.Context, In) (change, error),
) *tool.Tool {
	prepare := func(ctx context.Context, in In) (tool.Prepared, error) {
		c, err := plan(ctx, in)
		if err != nil {
			return tool.Prepared{}, err
		}
		prepared, err := w.prepared(c)
		if err == nil && c.args != any(in) {
			prepared.Args, err = tool.Encode(c.args)
		}
		return prepared, err
	}
	run := func(ctx context.Context, in In) (string, error) {
		v := w.view(ctx)
		name, err := v.clean(in.path(v))
		if err != nil {
			return "", err
		}
		defer w.writing.lockFile(name)()
		unlock, err := w.nodes.lock(ctx, w.dir)
		if err != nil {
			return "", err
		}
		defer unlock()
		c, err := plan(ctx, in)
		if err != nil {
			return "", err
		}
		return w.applyAndRemember(ctx, c)
	}
	t := tool.Func(name, description, run, tool.WithSentence(sentence), tool.WithPrepare(prepare))
	t.Undo = &tool.Undo{Prepare: w.prepareUndo, Run: w.undo}
	return t
}

// prepared shows a change to the gate. An append or a copy is also shown as the write and
// the read that it amounts to, so that neither is a way around a rule about those.
func (w *Workspace) prepared(c change) (p tool.Prepared, err error) {
	p = tool.Prepared{Guard: c.guard(), Preview: c.preview(), Irreversible: w.whyNotKept(c.before) != ""}
	for _, name := range c.files() {
		p.Targets = append(p.Targets, "file "+name)
	}
	if c.amountsToWrite {
		p, err = p.AsCallOf("write_file", writeArgs{c.before.name, c.after})
	}
	if err == nil && c.source != "" {
		p, err = p.AsCallOf("read_file", readArgs{Path: c.source})
	}
	return p, err
}
