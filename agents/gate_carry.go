package agents

import (
	"bytes"
	"context"
	"slices"

	"signoff/agents/tool"
)

// A person who approves a plan's later step knows of the earlier ones. So its card
// is carried over a change that one of those makes, and over no other.

// cardCarried lets a card stand for its target as an earlier step left it.
type cardCarried struct {
	ID      string       `json:"id"`
	Digest  string       `json:"digest"`
	Preview tool.Preview `json:"preview"`
}

func (c *cardCarried) apply(r *Run, _ *Step, e *Event) {
	e.Card = r.Approval(c.ID)
	if e.Card.Carried = c.Digest; e.Card.Undecided() {
		e.Card.Preview = c.Preview
	}
}

// describes reports whether the card stands for the call with that digest.
func (a *Approval) describes(digest string) bool { return a.Digest == digest || a.Carried == digest }

// sharingTargets lists the later cards of a plan that are about what s is about to change.
func (r *Run) sharingTargets(s *Step) (cards []*Approval) {
	if r.Kind != ModePlan || !s.Card.Approved() {
		return nil
	}
	steps := lastOf(r.Proposals).Steps
	for _, later := range steps[slices.Index(steps, s)+1:] {
		card := later.Card
		if card != nil && card.Kind == KindCall && (card.Approved() || card.Undecided()) &&
			slices.ContainsFunc(card.Targets, func(target string) bool { return slices.Contains(s.Card.Targets, target) }) {
			cards = append(cards, card)
		}
	}
	return cards
}

// reexamine gives use each card's ruling as things stand, unless the card has been replaced meanwhile.
func (j *journal) reexamine(cards []*Approval, use func(*Approval, ruling) error) error {
	for _, card := range cards {
		var r ruling
		c, call := j.run.caller(nil), card.Call
		if err := j.outside(j.engine.working, func(ctx context.Context) { r = j.engine.examine(ctx, c, card.StepID, call) }); err != nil {
			return err
		}
		if now := j.run.Step(card.StepID).Card; now.ID == card.ID && r.refusal == nil && r.question == nil && j.run.stopping == nil {
			if err := use(now, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// passGate takes a step through the gate, and carries the later cards that were still true just before it.
func (j *journal) passGate(s *Step) error {
	var intact []*Approval
	id, seq, rejections, definitions := s.ID, s.lastChange, j.run.rejections, map[string]string{}
	err := j.reexamine(j.run.sharingTargets(s), func(card *Approval, r ruling) error {
		if card.describes(r.digest) {
			intact, definitions[card.ID] = append(intact, card), toolDigest(r.tool)
		}
		return nil
	})
	if err != nil || !j.undisturbed(id, seq) || j.run.rejections != rejections {
		return err
	}
	if err := j.rule(j.run.Step(id)); err != nil || j.run.Step(id).Status != Succeeded {
		return err
	}
	return j.reexamine(intact, func(card *Approval, r ruling) error {
		if card.describes(r.digest) || !bytes.Equal(r.Args, card.Args) || toolDigest(r.tool) != definitions[card.ID] {
			return nil
		}
		return j.stage([]entry{{CardCarried, card.StepID, &cardCarried{ID: card.ID, Digest: r.digest, Preview: r.Preview}}})
	})
}
