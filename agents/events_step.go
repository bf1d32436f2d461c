package agents

import (
	"cmp"
	"encoding/json"

	"signoff/agents/plan"
	"signoff/agents/workflow"
)

// The changes to one step and its cards.

type stepFilled struct {
	Call     plan.Call `json:"call"`
	Sentence string    `json:"sentence"`
}

func (c *stepFilled) apply(_ *Run, s *Step, e *Event) {
	s.Call, s.Sentence, s.Proposed, s.Args, s.Outlook = c.Call, c.Sentence, c.Call.Args, c.Call.Args, ""
	e.value = c.Call.Args
}

type stepDeferred struct {
	Outlook string `json:"outlook"`
}

func (c *stepDeferred) apply(_ *Run, s *Step, e *Event) {
	s.lookedAt, s.Outlook, e.Reason = true, c.Outlook, c.Outlook
}

// stepStarted is the intent, committed before the tool is called.
type stepStarted struct {
	Args       json.RawMessage `json:"args"`
	Guard      string          `json:"guard,omitempty"`
	Sentence   string          `json:"sentence"`
	ReadOnly   bool            `json:"read_only,omitempty"`
	Repeatable bool            `json:"repeatable,omitempty"`
	Undoable   bool            `json:"undoable,omitempty"`
	// Tool is the digest of the tool's definition.
	Tool string `json:"tool"`
	// Authority says who or what let the call run.
	Authority string `json:"authority"`
}

func (c *stepStarted) apply(_ *Run, s *Step, e *Event) {
	s.Status, s.Args, s.Sentence, s.ReadOnly, s.Error, s.Outlook = Running, c.Args, c.Sentence, c.ReadOnly, "", ""
	s.StartedAt, s.lastStart = e.At, *c
	s.attempts++
	e.value, e.Reason = c.Args, c.Authority
}

type stepEnded struct {
	Status Status          `json:"status"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  string          `json:"error,omitempty"`
	// DeniedBy names the rule, if one refused the call.
	DeniedBy string `json:"denied_by,omitempty"`
	// Memo is for the tool's undo.
	Memo json.RawMessage `json:"memo,omitempty"`
	// Effect reports that the step's child run had one.
	Effect bool `json:"effect,omitempty"`
	// Incomplete reports that the step's child run succeeded with ResultIncomplete.
	Incomplete bool `json:"incomplete,omitempty"`
	// Composed reports that the output of the step's child run holds a model's words.
	Composed bool `json:"composed,omitempty"`
	// Kept marks a result that was taken over from an earlier run.
	Kept bool `json:"kept,omitempty"`
}

func (c *stepEnded) apply(r *Run, s *Step, e *Event) {
	s.DeniedBy, s.incomplete = c.DeniedBy, c.Incomplete
	s.memo, s.Kept, s.composed, s.ReadOnly = c.Memo, c.Kept, c.Composed, s.ReadOnly && !c.Effect
	if c.Status == Failed {
		s.repeatable = s.Status == Running && (s.lastStart.Repeatable || s.ChildID != "" && !c.Effect)
		s.failures++
	}
	if c.Status == Succeeded && s.Node != nil && s.Node.Kind == workflow.Function {
		r.Shared, s.Shared = c.Output, c.Output
	}
	s.Status, s.Output, s.Error, s.EndedAt, s.Outlook = c.Status, c.Output, c.Error, e.At, ""
	e.Status, e.value, e.Reason = c.Status, c.Output, c.Error
}

func (a *Approval) apply(r *Run, s *Step, e *Event) {
	a = new(*a)
	a.CreatedAt, a.early, e.Card = e.At, a.Status == CardAhead, a
	r.Approvals, r.cards = append(r.Approvals, a), append(r.cards, a)
	if a.Kind == KindOutcome {
		s.Outcome = a
		return
	}
	s.Card, s.Args, s.Sentence, s.lookedAt, s.Outlook = a, a.Args, a.Sentence, true, ""
	if a.Status == CardOpen {
		s.Status = Waiting
		a.open(e.At)
	}
}

// cardReached opens a card made ahead, now that its step's turn has come.
type cardReached struct {
	ID string `json:"id"`
}

func (c *cardReached) apply(r *Run, s *Step, e *Event) {
	e.Card = r.Approval(c.ID)
	e.Card.early, s.Status = false, Waiting
	e.Card.open(e.At)
}

type cardAnswered struct {
	ID      string  `json:"id"`
	Digest  string  `json:"digest"`
	Verdict Verdict `json:"verdict"`
	By      string  `json:"by"`
	Note    string  `json:"note,omitempty"`
	// Call is the step's new call, after an edit or an answer.
	Call     *plan.Call `json:"call,omitempty"`
	Sentence string     `json:"sentence,omitempty"`
}

func (c *cardAnswered) apply(r *Run, s *Step, e *Event) {
	card := r.Approval(c.ID)
	card.Status, card.Verdict, card.DecidedBy, card.Note, card.ClosedAt = CardDecided, c.Verdict, c.By, c.Note, e.At
	e.Card = card
	switch c.Verdict {
	case Approve, Retry:
		s.Status, card.Votes = Pending, append(card.Votes, Vote{By: c.By, At: e.At, Note: c.Note})
	case Edit, Answer:
		s.editors = append(s.editors, c.By)
		s.Status, s.Call, s.Args, s.Sentence, s.Edited, s.lookedAt = Pending, *c.Call, c.Call.Args, c.Sentence, true, false
		if e.value = c.Call.Args; card.Form != nil {
			s.Status, s.Output, s.Edited = Succeeded, c.Call.Args, false
		}
	case Reject:
		s.Status = Rejected
		r.rejections++
	case Skip:
		s.Status = Skipped
	case Done:
		s.Status, s.Error = Succeeded, ""
	case Fail:
		s.repeatable = false
		s.Status, s.Error = Failed, cmp.Or(c.Note, "marked as failed by "+c.By)
	}
	if s.Settled() {
		s.EndedAt = e.At
	}
}

type cardClosed struct {
	ID     string     `json:"id"`
	Status CardStatus `json:"status"`
	Reason string     `json:"reason"`
}

func (c *cardClosed) apply(r *Run, _ *Step, e *Event) {
	card := r.Approval(c.ID)
	card.Status, card.Closure = c.Status, c.Reason
	if card.ClosedAt.IsZero() {
		card.ClosedAt = e.At
	}
	e.Card, e.Reason = card, c.Reason
}

// endStep settles a step, and withdraws the card that it may have open.
func endStep(s *Step, end stepEnded) []entry {
	return append(withdraw(s, end.Error), entry{StepEnded, s.ID, &end})
}

func withdraw(s *Step, reason string) []entry {
	card := s.Undecided()
	if card == nil {
		return nil
	}
	return []entry{{CardClosed, s.ID, &cardClosed{ID: card.ID, Status: CardWithdrawn, Reason: reason}}}
}

// abandon ends the steps that will not be reached. One whose outcome is unknown stays so.
func abandon(steps []*Step, reason string) (entries []entry) {
	for _, s := range steps {
		switch {
		case s.Settled():
		case s.attempts > 0 && !s.ReadOnly:
			entries = append(entries, endStep(s, stepEnded{Status: Unknown, Error: cmp.Or(s.Error, interrupted)})...)
		default:
			entries = append(entries, endStep(s, stepEnded{Status: Skipped, Error: reason})...)
		}
	}
	return entries
}
