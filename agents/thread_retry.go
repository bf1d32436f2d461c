package agents

import (
	"cmp"
	"context"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/store"
)

// Retry answers a thread's last message again, with the given model or else the
// same one. What the turn has done stays done: the new run goes on from there.
func (e *Engine) Retry(ctx context.Context, threadID, model, by, origin string) (store.Run, error) {
	thread, err := e.Thread(ctx, threadID)
	if err != nil {
		return store.Run{}, err
	}
	turns, err := e.Turns(ctx, threadID, 0, 1)
	if err != nil {
		return store.Run{}, err
	}
	if len(turns) == 0 {
		return store.Run{}, Refuse(ErrInvalid, "this thread has no message to retry")
	}
	turn, last := turns[0], lastOf(turns[0].Runs)
	if last != nil && !last.Ended() {
		return store.Run{}, busy(ErrConflict)
	}
	req := Request{
		ThreadID: threadID, Text: turn.Request.Text, Mode: thread.Mode, Model: cmp.Or(model, thread.Model),
		AskReads: thread.AskReads, By: by, Origin: origin,
	}
	start, err := e.draftTurn(ctx, req)
	if err != nil {
		return store.Run{}, err
	}
	start.turn, start.lastTurn = turn.Number, turn.Number
	if last != nil {
		start.retried = last.ID
	}
	switch {
	case !turn.worthKeeping():
		start.message = &turn.Request
	case last != nil && last.Kind == ModePlan:
		start.definition.Remaining, start.definition.Resumes = last.remaining()
		start.definition.Editors = last.editors()
	}
	return e.startRun(ctx, start, req)
}

// worthKeeping reports whether starting the turn afresh would make the model forget
// an effect or a person's note. An import does not say which calls had effects.
func (t *Turn) worthKeeping() bool {
	return slices.ContainsFunc(t.Imported, func(m Message) bool { return m.Role == llm.Result }) ||
		slices.ContainsFunc(t.Runs, func(r *Run) bool {
			return r.HadEffect() || slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.note() != "" })
		})
}

// editors lists who changed a call that a retry may take up.
func (r *Run) editors() []string {
	editors := slices.Clone(r.Definition.Editors)
	for _, s := range r.Steps {
		if s.Status == Failed || s.Status == Skipped {
			editors = append(editors, s.editors...)
		}
	}
	return editors
}

// remaining lists the steps of a plan that a retry takes up: those that failed or
// were never reached. What ran, may have run or was turned down is not among them.
// A plan that was sent back, or has a step that can never run, does not stand, and
// the planner is asked again.
func (r *Run) remaining() (calls []plan.Call, stands bool) {
	revision := lastOf(r.Proposals)
	if revision == nil {
		return r.Definition.Remaining, r.Definition.Resumes
	}
	if revision.Reading || revision.shortfall != "" {
		return nil, false
	}
	for _, s := range revision.Steps {
		if s.Status == Rejected && s.note() != "" || s.Status == Failed && s.Call.Problem != "" {
			return nil, false
		}
		if s.Status != Failed && (s.Status != Skipped || s.Error == "") {
			continue
		}
		call := s.Call
		call.Open = slices.Clone(call.Open)
		for i := range call.Open {
			call.Open[i].Step = 0 // the step it named is in the earlier run
		}
		calls = append(calls, call)
	}
	return calls, true
}
