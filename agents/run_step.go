package agents

import (
	"encoding/json"
	"time"

	"signoff/agents/plan"
	"signoff/agents/workflow"
)

// Step is one tool call, from proposal to result, or any step of a workflow.
type Step struct {
	ID       string
	Status   Status
	Sentence string
	// Call is the step as it stands, with a person's edits and answers.
	Call plan.Call
	// Proposed holds the arguments before any edit.
	Proposed json.RawMessage
	Edited   bool
	// LeftOpen lists the parameters that its plan left for earlier results to fill.
	LeftOpen []plan.Open
	// Args are what ran, or would run if approved.
	Args   json.RawMessage
	Output json.RawMessage
	Error  string
	// DeniedBy names the rule, if one refused the call.
	DeniedBy string
	// Outlook says why a plan's later step has no card yet.
	Outlook string
	// Card is the step's latest approval of kind call or question, and Outcome
	// its latest of kind outcome.
	Card, Outcome      *Approval
	ReadOnly           bool
	StartedAt, EndedAt time.Time

	// Node is the step's definition, in a workflow. Text is its question or message.
	Node *workflow.Step
	Text string
	// Shared is the workflow's state after the step, if the step set it.
	Shared json.RawMessage
	// Kept marks a result that was taken over from an earlier run.
	Kept    bool
	RetryAt time.Time
	// ChildID is the run that does the step. Child is that run while it is open.
	ChildID string
	Child   *Run

	flowStep
	memo       json.RawMessage
	editors    []string
	attempts   int
	lastStart  stepStarted
	lookedAt   bool
	lastChange int
	// incomplete reports that the step's child run succeeded with ResultIncomplete.
	incomplete bool
}

// Settled reports whether the step will neither run nor ask any more.
func (s *Step) Settled() bool {
	return s.Status == Succeeded || s.Status == Failed || s.Status == Skipped || s.Status == Rejected
}

// Undecided returns the step's card that a person can decide now, or nil.
func (s *Step) Undecided() *Approval {
	for _, card := range []*Approval{s.Outcome, s.Card} {
		if card != nil && card.Undecided() {
			return card
		}
	}
	return nil
}

// note is what the person wrote with their decision on the step.
func (s *Step) note() string {
	if s.Card == nil {
		return ""
	}
	return s.Card.Note
}
