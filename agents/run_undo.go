package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
	"signoff/agents/workflow"
	"signoff/store"
)

// Undoable reports whether the step had an effect that its tool can take back.
func (s *Step) Undoable() bool {
	return s.Status == Succeeded && s.lastStart.Undoable && (s.Outcome == nil || s.Outcome.Verdict != Done) &&
		!secret.HoldsMask(string(s.memo)) && !secret.HoldsMask(s.lastStart.Guard)
}

// effect is a step to take back.
type effect struct {
	run  *Run
	step *Step
	// claimedBy is an earlier undo that did not take it back, or empty.
	claimedBy string
}

func (f effect) key() string { return "undo " + f.run.ID + " " + f.step.ID }

// Undo starts a run that takes back one step, or with no step's id, all of a run's
// effects that can be, the latest first. Each call of it passes the gate.
func (e *Engine) Undo(ctx context.Context, runID, stepID, by string) (store.Run, error) {
	r, err := e.Run(ctx, runID)
	if err != nil {
		return store.Run{}, err
	}
	effects, title, err := e.toUndo(ctx, r, stepID)
	if err != nil {
		return store.Run{}, err
	}
	d := &workflow.Definition{Name: KindUndo}
	for i, f := range effects {
		undone := &workflow.Undone{Run: f.run.ID, Step: f.step.ID, Args: f.step.Args}
		if f.run.flow == nil {
			undone.Agent = f.run.Agent
		} else {
			undone.Workflow = f.run.Agent
		}
		d.Steps = append(d.Steps, &workflow.Step{ID: strconv.Itoa(i + 1), Kind: workflow.Undo, Target: f.step.Call.Tool, Undoes: undone})
	}
	bundle, err := e.setup.Load().bundle(d)
	if err != nil {
		return store.Run{}, err
	}
	run := &Run{
		Run:        store.Run{ID: store.NewID(), Owner: by, Origin: OriginUndo, Private: r.Private, Kind: KindUndo, Agent: r.Agent, Title: headline("Undo: "+title, 2*maxTitle), CreatedAt: time.Now()},
		Definition: Definition{Bundle: bundle, Workflow: d.Name},
	}
	defer e.Publish(r.topics()...)
	row, err := e.launch(run, func(tx *store.Tx) (err error) {
		for _, f := range effects {
			err = errors.Join(err, tx.InsertClaim(store.Claim{Key: f.key(), RunID: run.ID, Undoes: f.run.ID}, f.claimedBy))
		}
		return err
	})
	if errors.Is(err, store.ErrClaimed) {
		err = Refuse(ErrConflict, "another undo of this has just been started")
	}
	return row, err
}

func (e *Engine) toUndo(ctx context.Context, r *Run, stepID string) (effects []effect, title string, err error) {
	steps, title := r.Steps, r.Title
	switch s := r.Step(stepID); {
	case stepID == "" && !r.Ended():
		return nil, "", Refuse(ErrConflict, "this run has not ended: wait for it, or cancel it first")
	case stepID == "":
	case s == nil:
		return nil, "", Refuse(ErrNotFound, "this run has no step %q", stepID)
	case !s.Settled():
		return nil, "", Refuse(ErrConflict, "step %s is %s, so there is nothing to undo yet", s.ID, s.Status)
	default:
		steps, title = []*Step{s}, s.Sentence
	}
	all, err := e.effectsOf(ctx, r, steps)
	if err != nil {
		return nil, "", err
	}
	var taken *Run
	for _, f := range all {
		undo, stands, err := e.undoOf(ctx, f)
		switch {
		case err != nil:
			return nil, "", err
		case stands:
			taken = undo
			continue
		case undo != nil:
			f.claimedBy = undo.ID
		}
		effects = append(effects, f)
	}
	switch {
	case taken != nil && (effects == nil || !taken.Ended()):
		return nil, "", Refuse(ErrConflict, "this is undone already, or is being undone, by the run %s", taken.ID)
	case effects == nil:
		return nil, "", Refuse(ErrInvalid, "this cannot be undone: it had no effect, or its tool has no way to take it back")
	}
	slices.SortStableFunc(effects, func(a, b effect) int { return b.step.EndedAt.Compare(a.step.EndedAt) })
	return effects, title, nil
}

// effectsOf lists what can be undone among steps and in their child runs, the last first.
func (e *Engine) effectsOf(ctx context.Context, r *Run, steps []*Step) (effects []effect, err error) {
	for _, s := range slices.Backward(steps) {
		if s.Undoable() {
			effects = append(effects, effect{run: r, step: s})
		}
		if s.ChildID == "" || s.ReadOnly {
			continue
		}
		child, err := e.Run(ctx, s.ChildID)
		if err != nil {
			return nil, err
		}
		inner, err := e.effectsOf(ctx, child, child.Steps)
		if err != nil {
			return nil, err
		}
		effects = append(effects, inner...)
	}
	return effects, nil
}

// UndoOf returns the run that has taken a step back, may have, or is about to. It is nil if there is none.
func (e *Engine) UndoOf(ctx context.Context, r *Run, s *Step) (*Run, error) {
	undo, stands, err := e.undoOf(ctx, effect{run: r, step: s})
	if !stands {
		return nil, err
	}
	return undo, err
}

func (e *Engine) undoOf(ctx context.Context, f effect) (undo *Run, stands bool, err error) {
	claim, err := e.db.Claim(ctx, f.key())
	if errors.Is(err, store.ErrNotFound) {
		return nil, false, nil
	}
	if err == nil {
		undo, err = e.Run(ctx, claim.RunID)
	}
	if err != nil {
		return nil, false, err
	}
	return undo, !undo.Ended() || slices.ContainsFunc(undo.Steps, func(s *Step) bool {
		return s.Node.Undoes.Run == f.run.ID && s.Node.Undoes.Step == f.step.ID && (s.Status == Succeeded || s.Status == Unknown)
	}), nil
}

// undoTool is t as an undo sees it: the same name and parameters, so the same rules hold.
func (e *Engine) undoTool(t *tool.Tool, undone *workflow.Undone) (*tool.Tool, error) {
	if t.Undo == nil {
		return nil, fmt.Errorf("the tool %s can no longer undo its calls", t.Name)
	}
	done := func(ctx context.Context) (tool.Done, error) {
		r, err := e.Run(ctx, undone.Run)
		if err != nil {
			return tool.Done{}, err
		}
		s := r.Step(undone.Step)
		return tool.Done{Args: s.Args, Output: s.Output, Guard: s.lastStart.Guard, Memo: s.memo}, nil
	}
	return &tool.Tool{
		Name: t.Name, Params: t.Params, Timeout: t.Timeout, Idempotent: t.Undo.Idempotent, Behaviour: digest(t.Behaviour, undone.Run, undone.Step),
		Sentence: func(args json.RawMessage) string { return "Undo: " + t.Tell(args) },
		Prepare: func(ctx context.Context, _ json.RawMessage) (prepared tool.Prepared, err error) {
			call, err := done(ctx)
			if err == nil && t.Undo.Prepare != nil {
				prepared, err = t.Undo.Prepare(ctx, call)
			}
			prepared.Args = nil
			return prepared, err
		},
		Run: func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
			call, err := done(ctx)
			if err != nil {
				return nil, err
			}
			return t.Undo.Run(ctx, call)
		},
	}, nil
}
