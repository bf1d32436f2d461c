package agents

import (
	"encoding/json"
	"slices"
	"time"

	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/tool"
)

// CardKind says what a card asks.
type CardKind string

// The kinds of card.
const (
	// KindCall asks whether a call may run.
	KindCall CardKind = "call"
	// KindQuestion asks for values that a call needs.
	KindQuestion CardKind = "question"
	// KindOutcome asks what became of a call that was interrupted.
	KindOutcome CardKind = "outcome"
)

// CardStatus is the state of a card.
type CardStatus string

// The states of a card.
const (
	CardOpen CardStatus = "open"
	// CardAhead belongs to a plan's later step. It can be decided already, but
	// the run is not yet waiting for it.
	CardAhead   CardStatus = "ahead"
	CardDecided CardStatus = "decided"
	// CardLapsed no longer describes the call, and a new card took its place.
	CardLapsed CardStatus = "lapsed"
	// CardWithdrawn needs no answer any more.
	CardWithdrawn CardStatus = "withdrawn"
	// CardExpired was not decided in the time that its rule gave.
	CardExpired CardStatus = "expired"
)

// Verdict is a person's answer to a card.
type Verdict string

// The verdicts. Verdicts lists which of them each kind of card takes.
const (
	Approve Verdict = "approve"
	Reject  Verdict = "reject"
	Skip    Verdict = "skip"
	// Edit changes the arguments, and asks again with a new preview.
	Edit   Verdict = "edit"
	Answer Verdict = "answer"
	Retry  Verdict = "retry"
	Done   Verdict = "done"
	Fail   Verdict = "fail"
)

// Verdicts lists the answers that a kind of card takes.
func (k CardKind) Verdicts() []Verdict {
	switch k {
	case KindQuestion:
		return []Verdict{Answer, Reject, Skip}
	case KindOutcome:
		return []Verdict{Retry, Done, Fail}
	default:
		return []Verdict{Approve, Reject, Skip, Edit}
	}
}

// Consent is the verdict that lets a card's call run, and so is counted against its quorum.
func (k CardKind) Consent() Verdict {
	if k == KindOutcome {
		return Retry
	}
	return Approve
}

// Approval is a card: one thing that a person is asked. It holds all that they
// were shown, and is the record of their answer.
type Approval struct {
	ID     string     `json:"id"`
	RunID  string     `json:"run_id"`
	StepID string     `json:"step_id"`
	Kind   CardKind   `json:"kind"`
	Status CardStatus `json:"status"`
	Asker  Asker      `json:"asker"`

	// Call is the call as it was asked for, with the source of each value.
	Call plan.Call `json:"call"`
	// Args are the final arguments: exactly what runs.
	Args json.RawMessage `json:"args"`
	// Digest covers Args, the guard and the tool's definition.
	Digest   string         `json:"digest"`
	Sentence string         `json:"sentence"`
	Preview  tool.Preview   `json:"preview"`
	Question *tool.Question `json:"question,omitempty"`
	// Why says why a person is asked.
	Why string `json:"why"`
	// Form is what a workflow's question asks for. Any other card takes its tool's parameters.
	Form *tool.Schema `json:"form,omitempty"`
	// Guard is the start of the tool's guard, and Targets are what the call is about.
	Guard   string   `json:"guard,omitempty"`
	Targets []string `json:"targets,omitempty"`
	// Irreversible reports an effect that cannot be undone.
	Irreversible bool `json:"irreversible,omitempty"`
	// Renewed reports that an earlier card for this step lapsed, and Change is a diff from that card to this.
	Renewed bool   `json:"renewed,omitempty"`
	Change  string `json:"change,omitempty"`
	// Carried is the call's digest after the plan's own earlier steps, if they changed it.
	Carried string `json:"carried,omitempty"`

	Terms policy.Terms `json:"terms,omitzero"`
	// Askers are the run's owner and whoever edited the call.
	Askers    []string  `json:"askers,omitempty"`
	Votes     []Vote    `json:"votes,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Grantable is the digest of the tool, if it may be allowed for the rest of the thread.
	Grantable string `json:"grantable,omitempty"`

	CreatedAt time.Time `json:"created_at"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`
	Verdict   Verdict   `json:"verdict,omitempty"`
	DecidedBy string    `json:"decided_by,omitempty"`
	Note      string    `json:"note,omitempty"`
	// Closure says why the card lapsed or was withdrawn.
	Closure string `json:"closure,omitempty"`

	// early reports that the card was made before its step's turn, and has not been opened since.
	early bool
}

// Asker is who and what a card came from.
type Asker struct {
	Owner    string `json:"owner"`
	Origin   string `json:"origin"`
	Agent    string `json:"agent"`
	Mode     string `json:"mode"`
	ThreadID string `json:"thread_id,omitempty"`
	// Root is the run at the top of the tree that the card's run is in.
	Root string `json:"root"`
	// Request is the start of the person's message.
	Request string `json:"request"`
	// Position counts from 1 among the Of steps that were proposed together.
	Position int `json:"position,omitempty"`
	Of       int `json:"of,omitempty"`
	// Objections are the reviewer's open doubts about the plan.
	Objections []string `json:"objections,omitempty"`
}

// Undecided reports whether the card still takes an answer.
func (a *Approval) Undecided() bool { return a.Status == CardOpen || a.Status == CardAhead }

// Approved reports whether the card releases its call.
func (a *Approval) Approved() bool {
	return a != nil && a.Status == CardDecided && a.Verdict == Approve
}

// Unsourced lists the paths of the values that came from the model alone.
func (a *Approval) Unsourced() []string {
	paths := []string{}
	for path, source := range a.Call.Sources {
		if source == plan.FromModel {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
