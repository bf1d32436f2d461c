package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
	"signoff/store"
)

// Run reads a run as it is now. The result is the caller's own.
func (e *Engine) Run(ctx context.Context, id string) (*Run, error) {
	row, err := e.row(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.load(ctx, row)
}

func (e *Engine) load(ctx context.Context, row store.Run) (*Run, error) {
	r, err := e.replayRow(ctx, row)
	if err != nil {
		return nil, err
	}
	return r, e.adopt(ctx, r)
}

// Wait returns a run once it is waiting for a person or has ended. If ctx ends
// first, or the engine stops, it returns the run as it is then.
func (e *Engine) Wait(ctx context.Context, id string) (*Run, error) {
	changes := e.Subscribe(TopicChanged(id))
	defer changes.Close()
	reading := context.WithoutCancel(ctx)
	for watched := false; ; {
		over := ctx.Err() != nil || e.working.Err() != nil
		// If the journal is behind the store, it is about to publish.
		switch last, _ := e.recall(id); {
		case watched && last != nil && !last.row.EndedAt.IsZero(): // it has only just ended, so it is not yet deleted
			return e.load(reading, last.row)
		case !over && last != nil && last.alone && working(last.row.Status):
			watched = true
		default:
			if r, err := e.rested(reading, id, over); r != nil || err != nil {
				return r, err
			}
		}
		select {
		case <-changes.Ready:
		case <-ctx.Done():
		case <-e.working.Done():
		}
	}
}

// rested returns nil for a run that is working, unless it is wanted anyway.
func (e *Engine) rested(ctx context.Context, id string, anyway bool) (*Run, error) {
	row, err := e.row(ctx, id)
	if err != nil || working(row.Status) && !anyway {
		return nil, err
	}
	r, err := e.load(ctx, row)
	if err != nil || working(r.Status) && !anyway {
		return nil, err
	}
	return r, nil
}

// Runs lists runs, newest first.
func (e *Engine) Runs(ctx context.Context, filter store.RunFilter, page store.Page) (store.List[store.Run], error) {
	return e.db.Runs(ctx, filter, page)
}

// Approval returns one card.
func (e *Engine) Approval(ctx context.Context, id string) (*Approval, error) {
	row, err := e.db.Approval(ctx, id)
	if err != nil {
		return nil, missing(err, "approval", id)
	}
	cards, err := readCards([]store.Approval{row}, nil)
	if err != nil {
		return nil, err
	}
	return cards[0], nil
}

// Approvals lists the cards that runs are waiting for, oldest first.
func (e *Engine) Approvals(ctx context.Context, filter store.ApprovalFilter, page store.Page) (store.List[*Approval], error) {
	rows, err := e.db.OpenApprovals(ctx, filter, page)
	cards, err := readCards(rows.Items, err)
	return store.List[*Approval]{Items: cards, Next: rows.Next}, err
}

// CountApprovals counts the cards that runs are waiting for.
func (e *Engine) CountApprovals(ctx context.Context, filter store.ApprovalFilter) (int, error) {
	return e.db.CountOpenApprovals(ctx, filter)
}

// RecentDecisions lists the cards that were decided last, newest first.
func (e *Engine) RecentDecisions(ctx context.Context, filter store.ApprovalFilter, limit int) ([]*Approval, error) {
	return readCards(e.db.RecentDecisions(ctx, filter, limit))
}

func readCards(rows []store.Approval, err error) ([]*Approval, error) {
	if err != nil {
		return nil, err
	}
	cards := make([]*Approval, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row.Card, &cards[i]); err != nil {
			return nil, fmt.Errorf("read approval %s: %w", row.ID, err)
		}
	}
	return cards, nil
}

// ModelRequest returns what a model was sent in the exchange that began at event seq.
func (e *Engine) ModelRequest(ctx context.Context, r *Run, seq int) (req llm.Request, err error) {
	if seq < 1 || seq > len(r.Events) || r.Events[seq-1].Type != ModelAsked {
		return req, Refuse(ErrNotFound, "event %d of this run is not a model request", seq)
	}
	parts, err := e.db.PromptParts(ctx, r.promptScope(), r.Events[seq-1].Exchange.prompt)
	if errors.Is(err, store.ErrNotFound) {
		return req, Refuse(ErrNotFound, "this request quoted its thread, and was deleted with it")
	}
	if err != nil {
		return req, err
	}
	return joinRequest(parts)
}

func (r *Run) promptScope() string { return cmp.Or(r.rootThread(), r.Root()) }

// searchText is what the history finds a run by.
func (r *Run) searchText() string {
	const longest, mostSteps = 2000, 50
	parts := []string{cmp.Or(r.Definition.Request, r.Title), string(r.Definition.Input[:min(len(r.Definition.Input), longest)]), r.Error, tool.Text(r.Output)}
	for _, s := range r.Steps[:min(len(r.Steps), mostSteps)] {
		parts = append(parts, s.Call.Tool, s.Sentence, string(s.Args[:min(len(s.Args), longest)]), s.Error, s.note())
	}
	return strings.Join(parts, "\n")
}
