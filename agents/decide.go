package agents

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

const maxNoteBytes = 8 << 10

// Decision is a person's answer to one card.
type Decision struct {
	Verdict Verdict
	// Digest is that of the card as it was shown.
	Digest string
	// Args replace the call's arguments, with Approve or Edit. With Answer they
	// are laid over the arguments so far, and null removes one; a Choice's replace them.
	Args json.RawMessage
	// Note goes to the model. With Reject in a plan, it asks for a new revision.
	Note string
	By   string
}

// Decide answers a card, and returns its run's id. Of two decisions on one card
// the first holds, and the second gets ErrConflict. After ErrInvalid the card is still open.
func (e *Engine) Decide(ctx context.Context, approvalID string, d Decision) (runID string, err error) {
	row, err := e.db.Approval(ctx, approvalID)
	if err != nil {
		return "", missing(err, "approval", approvalID)
	}
	var edit *edited
	if d.Args != nil || d.Verdict == Edit || d.Verdict == Answer {
		if edit, err = e.examineEdit(ctx, row.RunID, approvalID, d); err != nil {
			return row.RunID, err
		}
	}
	return row.RunID, e.withJournal(ctx, row.RunID, func(j *journal) error {
		card := j.run.Approval(approvalID)
		if err := j.run.accepts(card, d); err != nil {
			return err
		}
		defer e.waker.wake(j.id)
		return j.commit(j.run.answerEntries(card, d, edit))
	})
}

func (r *Run) accepts(card *Approval, d Decision) error {
	switch {
	case card.Status == CardDecided:
		return Refuse(ErrConflict, "%s has already decided this card: %s", card.DecidedBy, card.Verdict)
	case !card.Undecided():
		return Refuse(ErrConflict, "this card is %s: %s", card.Status, card.Closure)
	case r.stopping != "":
		return Refuse(ErrConflict, "this card is withdrawn: %s", r.stopping)
	case !slices.Contains(card.Kind.Verdicts(), d.Verdict):
		return Refuse(ErrInvalid, "a card of kind %s takes one of the decisions %v, not %q", card.Kind, card.Kind.Verdicts(), d.Verdict)
	case d.Digest == "":
		return Refuse(ErrInvalid, "send the card's digest with the decision")
	case d.Digest != card.Digest:
		return Refuse(ErrConflict, "the digest is not this card's: read the card again, and decide on what it shows")
	case len(d.Note) > maxNoteBytes:
		return Refuse(ErrTooLarge, "a note may have %d bytes, and this one has %d: shorten it", maxNoteBytes, len(d.Note))
	case d.Args != nil && d.Verdict != Approve && d.Verdict != Edit && d.Verdict != Answer:
		return Refuse(ErrInvalid, "the decision %s takes no args", d.Verdict)
	case d.Args == nil && (d.Verdict == Edit || d.Verdict == Answer):
		return Refuse(ErrInvalid, "the decision %s needs args", d.Verdict)
	}
	return nil
}

// answerEntries records an approval with new arguments as an edit, a new card and
// its approval, so that what ran always has a card of its own. If the target has
// moved since the person looked, the new card waits for them.
func (r *Run) answerEntries(card *Approval, d Decision, edit *edited) []entry {
	answer := &cardAnswered{ID: card.ID, Digest: card.Digest, Verdict: d.Verdict, By: d.By, Note: strings.TrimSpace(d.Note)}
	entries := []entry{{CardAnswered, card.StepID, answer}}
	if edit == nil {
		return entries
	}
	answer.Call, answer.Sentence = &edit.call, edit.ruling.sentence
	if d.Verdict != Approve {
		return entries
	}
	answer.Verdict = Edit
	next := r.newCard(r.Step(card.StepID), edit.call, edit.ruling, card.Status)
	if edit.stale {
		next.Renewed = true
		return append(entries, entry{CardMade, card.StepID, next})
	}
	return append(entries,
		entry{CardMade, card.StepID, next},
		entry{CardAnswered, card.StepID, &cardAnswered{ID: next.ID, Digest: next.Digest, Verdict: Approve, By: d.By, Note: answer.Note}})
}
