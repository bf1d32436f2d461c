package agents

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/agents/tool"
)

// Vote is one person's approval of a call, or of its retry.
type Vote struct {
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	Note string    `json:"note,omitempty"`
}

// cardVoted is an approval that does not reach the quorum.
type cardVoted struct {
	ID   string `json:"id"`
	By   string `json:"by"`
	Note string `json:"note,omitempty"`
}

func (c *cardVoted) apply(r *Run, _ *Step, e *Event) {
	e.Card, e.Reason = r.Approval(c.ID), c.Note
	e.value, _ = tool.Encode(c.By) // a string always encodes
	e.Card.Votes = append(e.Card.Votes, Vote{By: c.By, At: e.At, Note: c.Note})
}

// Approvers names those who have approved the card.
func (a *Approval) Approvers() string {
	names := make([]string, len(a.Votes))
	for i, vote := range a.Votes {
		names[i] = vote.By
	}
	return strings.Join(names, " and ")
}

// RefusesVote says why a person may not approve the card, or is nil.
func (a *Approval) RefusesVote(by string) error {
	switch {
	case slices.ContainsFunc(a.Votes, func(v Vote) bool { return v.By == by }):
		return Refuse(ErrConflict, "you have approved this card already: it needs %d different people", a.Terms.Quorum())
	case a.Terms.NoSelfApproval && slices.Contains(a.Askers, by):
		return Refuse(ErrForbidden, "you asked for this call or edited it, and its rule forbids self-approval: another person must approve it")
	}
	return nil
}

func (a *Approval) vote(by, note string) entry {
	if len(a.Votes)+1 < a.Terms.Quorum() {
		return entry{CardVoted, a.StepID, &cardVoted{ID: a.ID, By: by, Note: note}}
	}
	return entry{CardAnswered, a.StepID, &cardAnswered{ID: a.ID, Digest: a.Digest, Verdict: a.Kind.Consent(), By: by, Note: note}}
}

// open starts the time that people have for the card.
func (a *Approval) open(now time.Time) {
	if a.Status = CardOpen; a.Terms.Expires > 0 {
		a.ExpiresAt = now.Add(a.Terms.Expires)
	}
}

// expire fails a step whose card nobody decided in time. It is never told as a refusal.
func (j *journal) expire(s *Step) error {
	card := s.Undecided()
	reason := fmt.Sprintf("nobody decided within %v", card.Terms.Expires)
	return j.stage([]entry{
		{CardClosed, s.ID, &cardClosed{ID: card.ID, Status: CardExpired, Reason: reason}},
		{StepEnded, s.ID, &stepEnded{Status: Failed, Error: "not run: its card expired, since " + reason}},
	})
}
