package agents

import (
	"context"
	"encoding/json"
	"errors"

	"signoff/agents/workflow"
	"signoff/store"
)

// RunAgain starts today's version of an ended run's workflow with the same input.
// With a step's id it keeps the results from before that step, wherever a step is
// asked the same as then. Whatever runs asks afresh.
func (e *Engine) RunAgain(ctx context.Context, runID, fromStep, by, origin string) (store.Run, error) {
	r, err := e.Run(ctx, runID)
	switch {
	case err != nil:
		return store.Run{}, err
	case r.Kind != KindWorkflow:
		return store.Run{}, Refuse(ErrInvalid, "only a workflow's run can be run again")
	case r.Definition.Draft:
		return store.Run{}, Refuse(ErrInvalid, "this was a test of a draft: run it again from the editor")
	case fromStep != "" && !r.Ended():
		return store.Run{}, Refuse(ErrConflict, "this run has not ended: wait for it, or cancel it first")
	case fromStep != "" && r.Step(fromStep) == nil:
		return store.Run{}, Refuse(ErrNotFound, "this run has no step %q", fromStep)
	}
	start := Start{Workflow: r.Agent, Input: r.Definition.Input, By: by, Origin: origin, sources: r.Definition.InputSources}
	if fromStep != "" {
		start.kept = r.resultsBefore(r.Step(fromStep))
	}
	makers := map[string]*Run{r.ID: r}
	for id, kept := range start.kept {
		switch undone, err := e.undoneSince(ctx, makers, kept.Run, id); {
		case err != nil:
			return store.Run{}, err
		case undone:
			delete(start.kept, id) // its result is no longer true
		}
	}
	return e.StartWorkflow(ctx, start)
}

// undoneSince reports whether an effect of a step has been taken back. read holds the runs that were read so far.
func (e *Engine) undoneSince(ctx context.Context, read map[string]*Run, runID, stepID string) (bool, error) {
	r, known := read[runID]
	if !known {
		var err error
		if r, err = e.Run(ctx, runID); err != nil && !errors.Is(err, ErrNotFound) {
			return false, err
		}
		read[runID] = r
	}
	if r == nil {
		return false, nil // it was pruned, and the record of any undo with it
	}
	effects, err := e.effectsOf(ctx, r, []*Step{r.Step(stepID)})
	for _, f := range effects {
		if _, undone, err := e.undoOf(ctx, f); undone || err != nil {
			return undone, err
		}
	}
	return false, err
}

// resultsBefore keeps all but the target, what is inside it, and what follows it in the lanes around it.
func (r *Run) resultsBefore(target *Step) map[string]keptResult {
	around, dropped := map[*lane]bool{}, map[*Step]bool{}
	for s := target; s != nil; s = s.lane.owner {
		around[s.lane] = true
	}
	kept, reached := map[string]keptResult{}, false
	for _, s := range r.Steps {
		reached = reached || s == target
		dropped[s] = reached && around[s.lane] || dropped[s.lane.owner]
		if !dropped[s] && s.Status == Succeeded && !s.holdsLanes() && s.Node.Kind != workflow.Compute {
			asked := &stepBegun{Text: s.Text}
			asked.Call.Tool, asked.Call.Args = s.Call.Tool, s.Proposed
			maker := r.ID
			if s.Kept {
				maker = r.Definition.Kept[s.ID].Run
			}
			kept[s.ID] = keptResult{Run: maker, Asked: asked.digest(), Output: s.Output, Composed: s.composed}
		}
	}
	return kept
}

// keptResult stands in for a step that is asked the same as in an earlier run.
type keptResult struct {
	// Run is the one in which the step really ran.
	Run      string          `json:"run"`
	Asked    string          `json:"asked"`
	Output   json.RawMessage `json:"output,omitempty"`
	Composed bool            `json:"composed,omitempty"`
}
