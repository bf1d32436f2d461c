package agents

import (
	"context"
	"slices"

	"signoff/agents/plan"
	"signoff/store"
)

// passGate takes a step whose turn has come to its failure, its card or its call.
// An approved step passes here once more, so the call runs only if policy still
// lets it and it is still exactly what the person saw.
func (j *journal) passGate(s *Step) error {
	call := s.Call
	if s.Card.Approved() && !s.Card.early {
		call.Args = s.Card.Args
	}
	s, r, err := j.examine(s, call)
	if s == nil {
		return err
	}
	card := s.Card
	standing := card != nil && (card.Approved() || card.Undecided())
	unchanged := standing && card.Digest == r.digest
	switch {
	case r.refusal != nil:
		return j.commit(endStep(s, stepEnded{Status: Failed, Error: r.refusal.Error()}))
	case unchanged && card.Approved():
		return j.callTool(s, r.tool, j.intent(r, "approved by "+card.DecidedBy))
	case unchanged:
		return j.commit([]entry{{CardReached, s.ID, &cardReached{ID: card.ID}}})
	case standing:
		renewed := j.run.newCard(s, s.Call, r, CardOpen)
		renewed.Renewed = true
		return j.commit([]entry{
			{CardClosed, s.ID, &cardClosed{ID: card.ID, Status: CardLapsed, Reason: "the call or its target changed after the card was made"}},
			{CardMade, s.ID, renewed},
		})
	case r.question != nil || r.ask || card != nil && card.Verdict == Edit:
		return j.commit([]entry{{CardMade, s.ID, j.run.newCard(s, s.Call, r, CardOpen)}})
	default:
		return j.callTool(s, r.tool, j.intent(r, r.why))
	}
}

// lookAhead gives a plan's later step its card, if its values are final already.
func (j *journal) lookAhead(s *Step) error {
	postpone := func(s *Step, outlook string) error {
		return j.commit([]entry{{StepDeferred, s.ID, &stepDeferred{Outlook: outlook}}})
	}
	if len(s.Call.Open) > 0 && s.Call.Problem == "" {
		return postpone(s, "Its values come from an earlier step, and are filled in when its turn comes.")
	}
	s, r, err := j.examine(s, s.Call)
	switch {
	case s == nil:
		return err
	case r.refusal != nil:
		return postpone(s, "As things stand, this step would fail: "+r.refusal.Error())
	case r.question != nil || r.ask || s.Card != nil && s.Card.Verdict == Edit:
		return j.commit([]entry{{CardMade, s.ID, j.run.newCard(s, s.Call, r, CardAhead)}})
	default:
		return postpone(s, "Runs without asking when its turn comes.")
	}
}

// examine is Engine.examine outside the lock. It returns no step if the ruling
// came too late to be used.
func (j *journal) examine(s *Step, call plan.Call) (*Step, ruling, error) {
	c, id, seq, rejections := j.run.caller(), s.ID, s.lastChange, j.run.rejections()
	var r ruling
	err := j.outside(j.engine.working, func(ctx context.Context) { r = j.engine.examine(ctx, c, id, call) })
	// A rejection of another step may have halted the plan meanwhile.
	if err != nil || !j.undisturbed(id, seq) || c.Kind == ModePlan && j.run.rejections() != rejections {
		return nil, r, err
	}
	return j.run.Step(id), r, nil
}

func (r *Run) rejections() (count int) {
	for _, card := range r.Approvals {
		if card.Verdict == Reject {
			count++
		}
	}
	return count
}

func (j *journal) intent(r ruling, authority string) stepStarted {
	return stepStarted{
		Args: r.Args, Guard: r.Guard, Sentence: r.sentence, Authority: authority,
		ReadOnly: r.tool.ReadOnly, Repeatable: r.tool.Repeatable(), Tool: toolDigest(r.tool),
	}
}

func (r *Run) newCard(s *Step, call plan.Call, ruled ruling, status CardStatus) *Approval {
	proposal := lastOf(r.Proposals)
	card := &Approval{
		ID: store.NewID(), RunID: r.ID, StepID: s.ID, Kind: KindCall, Status: status,
		Asker: Asker{
			Owner: r.Owner, Origin: r.Origin, Agent: r.Agent, Mode: r.Kind, ThreadID: r.ThreadID, Request: r.Title,
			Position: slices.Index(proposal.Steps, s) + 1, Of: len(proposal.Steps), Objections: proposal.Objections,
		},
		Call: call, Args: ruled.Args, Digest: ruled.digest, Sentence: ruled.sentence,
		Preview: ruled.Preview, Question: ruled.question, Why: ruled.why,
	}
	if ruled.question != nil {
		card.Kind = KindQuestion
	}
	return card
}
