package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// The results of a run that succeeded. They are stored, so they never change.
const (
	ResultChanged   = "changed"
	ResultUnchanged = "unchanged"
	// ResultIncomplete means that the run has its reply, but a call in it went wrong and was not made good.
	ResultIncomplete = "incomplete"
)

// Fate is what became of a call.
type Fate string

// The fates, in the order that a Summary counts them.
const (
	FateDone     Fate = "done"
	FateUndone   Fate = "undone"
	FateFailed   Fate = "failed"
	FateDenied   Fate = "denied"
	FateExpired  Fate = "expired"
	FateUnknown  Fate = "unknown"
	FateRejected Fate = "rejected"
	FateSkipped  Fate = "skipped"
)

// WentWrong reports whether the call fell short without a person having chosen so.
func (f Fate) WentWrong() bool {
	return f == FateFailed || f == FateDenied || f == FateExpired || f == FateUnknown
}

// Summary is what a run did, as its journal has it. No model has a say in it.
type Summary struct {
	// Text says how much changed, and counts what fell short.
	Text string `json:"text"`
	// Calls leaves out the reads that succeeded, and the failures that a later call made good.
	Calls []SummaryCall `json:"calls"`
}

// SummaryCall is one call of a run, or of a run under it.
type SummaryCall struct {
	RunID    string `json:"run_id"`
	StepID   string `json:"step_id"`
	Sentence string `json:"sentence"`
	Fate     Fate   `json:"fate"`

	// mayHaveChanged marks a call with an effect that began, and is not known to have finished.
	mayHaveChanged bool
}

// Summary says what a run and its children have done, less what has been undone since.
func (e *Engine) Summary(ctx context.Context, r *Run) (Summary, error) {
	tree := runTree{children: map[string]*Run{}, undone: map[string]Fate{}}
	if err := e.loadChildren(ctx, r, tree.children); err != nil {
		return Summary{}, err
	}
	if !r.HadEffect() {
		return tree.summary(r), nil
	}
	undos, err := e.db.UndosInTree(ctx, r.Root())
	if err != nil {
		return Summary{}, err
	}
	steps, err := e.undoSteps(ctx, undos)
	for _, s := range steps {
		fate := FateUndone
		if s.Status == Unknown {
			fate = FateUnknown
		}
		tree.undone[CallKey(s.Node.Undoes.Run, s.Node.Undoes.Step)] = fate
	}
	return tree.summary(r), err
}

// loadChildren passes over those that only read, and had no trouble with it.
func (e *Engine) loadChildren(ctx context.Context, r *Run, into map[string]*Run) error {
	for _, s := range r.Steps {
		if s.ChildID == "" || s.ReadOnly && !s.incomplete {
			continue
		}
		child, err := e.replay(ctx, s.ChildID)
		if err != nil {
			return err
		}
		into[child.ID] = child
		if err := e.loadChildren(ctx, child, into); err != nil {
			return err
		}
	}
	return nil
}

// runTree is all that a summary depends on beside the run itself.
type runTree struct {
	children map[string]*Run
	// undone is by CallKey.
	undone map[string]Fate
}

func (t runTree) summary(r *Run) Summary {
	calls := t.calls(r)
	return Summary{Text: countFates(calls), Calls: calls}
}

func (t runTree) calls(r *Run) []SummaryCall {
	calls := []SummaryCall{}
	fates := r.fates()
	for _, s := range r.Steps {
		if child := t.children[s.ChildID]; child != nil {
			// A child that did not succeed has its failure told once, by its step.
			calls = append(calls, slices.DeleteFunc(t.calls(child), func(call SummaryCall) bool {
				return s.Status != Succeeded && call.Fate.WentWrong() && !call.mayHaveChanged
			})...)
		}
		fate := fates[s]
		if fate == "" {
			continue
		}
		if undone := t.undone[CallKey(r.ID, s.ID)]; undone != "" {
			fate = undone
		}
		calls = append(calls, SummaryCall{
			RunID: r.ID, StepID: s.ID, Sentence: s.Sentence, Fate: fate,
			mayHaveChanged: fate.WentWrong() && s.beganEffect() && s.ChildID == "",
		})
	}
	return calls
}

// result is empty unless the run has succeeded. It needs no child, so it can be kept in the run's row.
func (r *Run) result() string {
	if r.State() != Succeeded {
		return ""
	}
	fates := r.fates()
	// A workflow that succeeds has dealt with each failure of its own steps.
	fellShort := func(s *Step) bool { return s.incomplete || r.flow == nil && fates[s].WentWrong() }
	switch {
	case slices.ContainsFunc(r.Steps, fellShort):
		return ResultIncomplete
	case r.HadEffect():
		return ResultChanged
	}
	return ResultUnchanged
}

// fates has the steps that are worth telling.
func (r *Run) fates() map[*Step]Fate {
	fates := map[*Step]Fate{}
	for _, s := range r.Steps {
		fate := s.callFate()
		if fate != "" && (fate != FateSkipped || r.flow == nil) { // a workflow passes over steps by design
			fates[s] = fate
		}
	}
	r.dropMadeGood(fates)
	return fates
}

func (s *Step) beganEffect() bool { return s.attempts > 0 && !s.ReadOnly }

// denied also knows a denial that was found as the call was proposed, which the journal has only as its problem.
func (s *Step) denied() bool {
	return s.DeniedBy != "" || strings.HasPrefix(s.Call.Problem, "denied by policy: ")
}

// callFate is empty for a step that is open, or only holds others, or that read or would have.
func (s *Step) callFate() Fate {
	switch {
	case s.holdsLanes():
		return ""
	case s.Status == Succeeded && s.beganEffect() && s.ChildID == "":
		return FateDone
	case s.Status == Unknown, (s.Status == Rejected || s.Status == Skipped) && s.beganEffect() && s.ChildID == "":
		return FateUnknown
	case s.Status == Failed && s.denied():
		return FateDenied
	case s.Status == Failed && s.Card != nil && s.Card.Status == CardExpired:
		return FateExpired
	case s.Status == Failed:
		return FateFailed
	case s.Status == Rejected:
		return FateRejected
	case s.Status == Skipped && !s.ReadOnly:
		return FateSkipped
	}
	return ""
}

func countFates(calls []SummaryCall) string {
	counts := map[Fate]int{}
	for _, call := range calls {
		counts[call.Fate]++
	}
	var sentences []string
	switch {
	case counts[FateDone] > 0:
	case slices.ContainsFunc(calls, func(call SummaryCall) bool { return call.mayHaveChanged }):
		sentences = []string{"No change is confirmed."}
	case counts[FateUndone] > 0:
		sentences = []string{"No change remains."}
	default:
		sentences = []string{"Nothing was changed."}
	}
	for _, words := range []struct {
		fate         Fate
		one, several string
	}{
		{FateDone, "change was made", "changes were made"},
		{FateUndone, "change was undone", "changes were undone"},
		{FateFailed, "call failed", "calls failed"},
		{FateDenied, "call was denied by a rule", "calls were denied by a rule"},
		{FateExpired, "call expired undecided", "calls expired undecided"},
		{FateUnknown, "call has an unknown outcome", "calls have an unknown outcome"},
		{FateRejected, "call was rejected", "calls were rejected"},
		{FateSkipped, "call was skipped", "calls were skipped"},
	} {
		switch n := counts[words.fate]; {
		case n == 1:
			sentences = append(sentences, "1 "+words.one+".")
		case n > 1:
			sentences = append(sentences, fmt.Sprintf("%d %s.", n, words.several))
		}
	}
	return strings.Join(sentences, " ")
}
