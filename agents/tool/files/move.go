package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"signoff/agents/tool"
)

type moveArgs copyArgs

func (a moveArgs) sentence() string {
	return fmt.Sprintf("Move %s to %s", cmp.Or(a.Source, "a file"), cmp.Or(a.Destination, "another name"))
}

// move is a file and the free name that it is to have. It replaces nothing, so it can always be undone.
type move struct {
	from snapshot
	to   string
}

// moved is what a move remembers for its undo.
type moved struct {
	moveArgs
	File       version  `json:"file"`
	NewFolders []string `json:"new_folders,omitempty"`
}

func (w *Workspace) moveTool() *tool.Tool {
	prepare := func(ctx context.Context, in moveArgs) (tool.Prepared, error) {
		m, err := w.planMove(ctx, in)
		if err != nil {
			return tool.Prepared{}, err
		}
		prepared, err := m.prepared()
		if err == nil {
			prepared.Args, err = tool.Encode(m.args())
		}
		return prepared, err
	}
	t := tool.Func("move_file", "Move or rename a file.", w.move, tool.WithSentence(moveArgs.sentence), tool.WithPrepare(prepare))
	t.Undo = &tool.Undo{Run: w.moveBack, Prepare: func(ctx context.Context, done tool.Done) (tool.Prepared, error) {
		m, _, err := w.planMoveBack(ctx, done)
		if err != nil {
			return tool.Prepared{}, err
		}
		return m.prepared()
	}}
	return t
}

func (w *Workspace) planMove(ctx context.Context, in moveArgs) (move, error) {
	from, err := w.existing(ctx, in.Source)
	if err != nil {
		return move{}, err
	}
	to, err := w.snapshot(ctx, copyArgs(in).path(w.view(ctx)))
	if err == nil && to.info != nil {
		err = fmt.Errorf("%s exists already; delete it first, or give another destination", to.name)
	}
	return move{from, to.name}, err
}

func (m move) args() moveArgs { return moveArgs{m.from.name, m.to} }

// prepared shows the move as the read, write and delete that it amounts to, so that it is no way around a rule about those.
func (m move) prepared() (p tool.Prepared, err error) {
	p = tool.Prepared{
		Guard: m.from.guard, Preview: tool.Preview{Sentence: m.args().sentence()},
		Targets: []string{"file " + m.from.name, "file " + m.to},
	}
	if p, err = p.AsCallOf("read_file", readArgs{Path: m.from.name}); err != nil {
		return p, err
	}
	if p, err = p.AsCallOf("write_file", writeArgs{m.to, m.from.content}); err != nil {
		return p, err
	}
	return p.AsCallOf("delete_file", deleteArgs{m.from.name})
}

func (w *Workspace) move(ctx context.Context, in moveArgs) (string, error) {
	unlock, err := w.lockAll(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	m, err := w.planMove(ctx, in)
	if err != nil {
		return "", err
	}
	record := moved{m.args(), m.from.version(), w.missingFolders(m.to)}
	report, err := w.rename(ctx, m)
	if err != nil {
		return "", err
	}
	return report, tool.Remember(ctx, record)
}

func (w *Workspace) rename(ctx context.Context, m move) (string, error) {
	if approved := tool.CallOf(ctx).Guard; approved != "" && approved != m.from.guard {
		return "", fmt.Errorf("%s has changed since this call was approved, and was left as it is; make the call again", m.from.name)
	}
	err := w.root.MkdirAll(path.Dir(m.to), 0o755)
	if err == nil {
		err = w.root.Rename(m.from.name, m.to)
	}
	if err == nil {
		err = cmp.Or(w.syncFolders(path.Dir(m.to)), w.syncFolder(path.Dir(m.from.name)))
	}
	if err != nil {
		return "", failure("move", m.from.name, err)
	}
	return fmt.Sprintf("Moved %s to %s", m.from.name, m.to), nil
}

// planMoveBack fails unless the file is as the call left it, and its old name is free.
func (w *Workspace) planMoveBack(ctx context.Context, done tool.Done) (m move, record moved, err error) {
	if err := json.Unmarshal(done.Memo, &record); err != nil {
		return m, record, errors.New("there is no record of what this call changed; move the file back by hand")
	}
	m, err = w.planMove(ctx, moveArgs{Source: record.Destination, Destination: record.Source})
	if err == nil && (m.from.version() != record.File || m.to != record.Source) {
		err = fmt.Errorf("%s has changed since this call, and was left as it is; undo the later change first", record.Destination)
	}
	return m, record, err
}

func (w *Workspace) moveBack(ctx context.Context, done tool.Done) (json.RawMessage, error) {
	unlock, err := w.lockAll(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	m, record, err := w.planMoveBack(ctx, done)
	if err != nil {
		return nil, err
	}
	report, err := w.rename(ctx, m)
	if err != nil {
		return nil, err
	}
	w.removeFolders(record.NewFolders)
	return tool.Encode(report)
}
