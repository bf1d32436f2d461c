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
		tool.Func("list_files", "List the files in a folder.", w.list, tool.ReadOnly(), tool.WithSentence(listArgs.sentence)),
		tool.Func("search_files", "Find text in files.", w.search, tool.ReadOnly(), tool.WithSentence(searchArgs.sentence)),
		changingTool(w, "write_file", "Create or overwrite a file.", writeArgs.sentence, w.planWrite),
		changingTool(w, "edit_file", "Replace old text with new in a file.", editArgs.sentence, w.planEdit),
		changingTool(w, "delete_file", "Delete a file.", deleteArgs.sentence, w.planDelete),
	}
}

// changingTool derives both the preview and the effect from one plan, so the two cannot differ.
func changingTool[In interface{ path() string }](w *Workspace, name, description string, sentence func(In) string, plan func(context.Context, In) (change, error)) *tool.Tool {
	prepare := func(ctx context.Context, in In) (tool.Prepared, error) {
		c, err := plan(ctx, in)
		if err != nil {
			return tool.Prepared{}, err
		}
		prepared := tool.Prepared{Guard: c.before.guard, Preview: c.preview(), Targets: []string{"file " + c.before.name}, Irreversible: w.whyNotKept(c.before) != ""}
		if c.before.name != in.path() {
			prepared.Args, err = tool.Encode(c.args)
		}
		return prepared, err
	}
	run := func(ctx context.Context, in In) (string, error) {
		name, err := w.view(ctx).clean(in.path())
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
