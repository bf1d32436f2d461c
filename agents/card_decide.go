package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"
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
	// Grant, with Approve, lets the tool run unasked for the rest of the thread.
	Grant bool
}

// Decide answers a card, and returns the id of its run's root. Of two decisions on one card
// the first holds, and the second gets ErrConflict. After ErrInvalid the card is still open.
func (e *Engine) Decide(ctx context.Context, approvalID string, d Decision) (runID string, err error) {
	ownID, rootID, err := e.runOfCard(ctx, approvalID)
	if err != nil {
		return "", missing(err, "approval", approvalID)
	}
	runID = cmp.Or(rootID, ownID)
	var edit *edited
	if d.Args != nil || d.Verdict == Edit || d.Verdict == Answer {
		if edit, err = e.examineEdit(ctx, ownID, approvalID, d); err != nil {
			return runID, err
		}
	}
	return runID, e.withJournal(ctx, ownID, func(j *journal) error {
		card := j.run.Approval(approvalID)
		if err := j.run.accepts(card, d); err != nil {
			return err
		}
		if d.Verdict == card.Kind.Consent() && edit == nil {
			if err := card.RefusesVote(d.By); err != nil {
				return err
			}
		}
		if !d.Grant {
			defer j.handOver()
			return j.stage(j.run.answerEntries(card, d, edit))
		}
		defer e.waker.wake(j.id)
		defer e.Publish(TopicGrants)
		return j.commit(j.run.answerEntries(card, d, edit), j.run.grant(card, d.By))
	})
}

func (r *Run) accepts(card *Approval, d Decision) error {
	switch {
	case card.Verdict == Edit:
		return Refuse(ErrConflict, "%s has already edited this call, and a new card took this one's place", card.DecidedBy)
	case card.Status == CardDecided:
		return Refuse(ErrConflict, "%s has already decided this card: %s", card.DecidedBy, card.Verdict)
	case !card.Undecided():
		return Refuse(ErrConflict, "this card is %s: %s", card.Status, card.Closure)
	case r.stopping != nil:
		return Refuse(ErrConflict, "this card is withdrawn: %s", r.stopping.Reason)
	case !card.ExpiresAt.IsZero() && time.Now().After(card.ExpiresAt):
		return Refuse(ErrConflict, "this card has expired")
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
	case d.Args != nil && r.Kind == KindUndo && !sameJSON(d.Args, card.Args):
		return Refuse(ErrInvalid, "an undo cannot be edited: approve, skip or reject it")
	case d.Grant && (d.Verdict != Approve || card.Grantable == ""):
		return Refuse(ErrInvalid, "a tool is allowed for a thread by approving a call in it that no rule covers")
	case d.Args == nil && (d.Verdict == Edit || d.Verdict == Answer):
		return Refuse(ErrInvalid, "the decision %s needs args", d.Verdict)
	}
	return nil
}

// answerEntries records an approval with new arguments as an edit, a new card and
// its approval, so that what ran always has a card of its own. If the target has
// moved since the person looked, or its rule wants others, the new card waits.
func (r *Run) answerEntries(card *Approval, d Decision, edit *edited) []entry {
	answer := &cardAnswered{ID: card.ID, Digest: card.Digest, Verdict: d.Verdict, By: d.By, Note: strings.TrimSpace(d.Note)}
	entries := []entry{{CardAnswered, card.StepID, answer}}
	switch {
	case edit == nil && d.Verdict == card.Kind.Consent():
		return []entry{card.vote(d.By, answer.Note)}
	case edit == nil:
		return entries
	}
	answer.Call, answer.Sentence = &edit.call, edit.ruling.sentence
	if d.Verdict != Approve {
		return entries
	}
	answer.Verdict = Edit
	next := r.newCard(r.Step(card.StepID), edit.call, edit.ruling, card.Status)
	next.Askers = append(next.Askers, d.By)
	if entries = append(entries, entry{CardMade, card.StepID, next}); edit.stale {
		next.renews(card)
	}
	if edit.stale || next.RefusesVote(d.By) != nil {
		return entries
	}
	return append(entries, next.vote(d.By, answer.Note))
}

func sameJSON(a, b json.RawMessage) bool { return reflect.DeepEqual(objectOf(a), objectOf(b)) }
