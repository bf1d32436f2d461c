package agents

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/workflow"
	"signoff/store"
)

// rule takes a step whose turn has come to its failure, its card or its call.
// An approved step passes here once more, so the call runs only if policy still
// lets it and it is still exactly what the person saw.
func (j *journal) rule(s *Step) error {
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
	unchanged := standing && card.describes(r.digest) && card.Terms.Satisfy(r.Terms)
	switch {
	case r.refusal != nil:
		return j.stage(endStep(s, r.ending()))
	case unchanged && card.Approved():
		return j.act(s, r, "approved by "+card.Approvers()+"; "+r.Reason)
	case unchanged:
		return j.stage([]entry{{CardReached, s.ID, &cardReached{ID: card.ID}}})
	case standing:
		renewed := j.run.newCard(s, s.Call, r, CardOpen)
		renewed.renews(card)
		return j.stage([]entry{
			{CardClosed, s.ID, &cardClosed{ID: card.ID, Status: CardLapsed, Reason: "the call, its target or its rule changed after the card was made"}},
			{CardMade, s.ID, renewed},
		})
	case r.question != nil || r.Action == policy.Ask || card != nil && card.Verdict == Edit:
		return j.stage([]entry{{CardMade, s.ID, j.run.newCard(s, s.Call, r, CardOpen)}})
	default:
		return j.act(s, r, r.Reason)
	}
}

// lookAhead gives a plan's later step its card, if its values are final already.
func (j *journal) lookAhead(s *Step) error {
	postpone := func(s *Step, outlook string) error {
		return j.stage([]entry{{StepDeferred, s.ID, &stepDeferred{Outlook: outlook}}})
	}
	if len(s.Call.Open) > 0 && s.Call.Problem == "" {
		return postpone(s, "Its values come from an earlier step, and are filled in when its turn comes.")
	}
	s, r, err := j.examine(s, s.Call)
	switch failure := cmp.Or(r.refusal, r.obstacle); {
	case s == nil:
		return err
	case failure != nil: // an earlier step may yet remove its cause
		return postpone(s, "As things stand, this step would fail: "+failure.Error())
	case r.question != nil || r.Action == policy.Ask || s.Card != nil && s.Card.Verdict == Edit:
		return j.stage([]entry{{CardMade, s.ID, j.run.newCard(s, s.Call, r, CardAhead)}})
	default:
		return postpone(s, "Runs without asking when its turn comes.")
	}
}

// examine is Engine.examine outside the lock. It returns no step if the ruling
// came too late to be used.
func (j *journal) examine(s *Step, call plan.Call) (*Step, ruling, error) {
	c, id, seq, rejections := j.run.caller(s), s.ID, s.lastChange, j.run.rejections
	if j.engine.rulesAtOnce(c, call.Tool) {
		return s, j.engine.examine(j.engine.working, c, id, call), nil
	}
	var r ruling
	err := j.aside(j.engine.working, func(ctx context.Context) { r = j.engine.examine(ctx, c, id, call) })
	// A rejection of another step may have halted the plan meanwhile.
	if err != nil || !j.undisturbed(id, seq) || c.Kind == ModePlan && j.run.rejections != rejections {
		return nil, r, err
	}
	return j.run.Step(id), r, nil
}

func (j *journal) intent(r ruling, authority string) stepStarted {
	return stepStarted{
		Args: r.Args, Guard: r.Guard, Sentence: r.sentence, Authority: authority,
		ReadOnly: r.tool.ReadOnly, Repeatable: r.tool.Repeatable(), Undoable: r.undoable(), Tool: toolDigest(r.tool),
	}
}

func (r ruling) undoable() bool { return r.tool != nil && r.tool.Undo != nil && !r.Irreversible }

func (r *Run) newCard(s *Step, call plan.Call, ruled ruling, status CardStatus) *Approval {
	const longestGuard = 2 << 10
	card := &Approval{
		ID: store.NewID(), RunID: r.ID, StepID: s.ID, Kind: KindCall, Status: status,
		Asker: Asker{Owner: r.Owner, Origin: r.Origin, Agent: r.Agent, Mode: r.Kind, ThreadID: r.rootThread(), Root: r.Root(), Request: r.Title},
		Call:  call, Args: ruled.Args, Digest: ruled.digest, Sentence: ruled.sentence, Preview: ruled.Preview, Question: ruled.question, Why: ruled.Reason,
		Targets: ruled.Targets, Terms: ruled.Terms, Askers: slices.Concat([]string{r.Owner}, r.Definition.Editors, s.editors),
	}
	card.Guard, _ = shorten(ruled.shownGuard, longestGuard, "")
	if proposal := lastOf(r.Proposals); proposal != nil {
		card.Asker.Position, card.Asker.Of, card.Asker.Objections = proposal.position(s), len(proposal.Numbered()), proposal.Objections
	}
	switch {
	case ruled.question != nil:
		card.Kind = KindQuestion
	case ruled.tool != nil:
		card.Irreversible = !ruled.tool.ReadOnly && !ruled.undoable()
		if call.Sources == nil && s.Node != nil && s.Node.Kind == workflow.Tool {
			card.Call.Sources = r.sourcesOf(s, ruled.tool)
		}
	}
	if ruled.grantable {
		card.Grantable = toolDigest(ruled.tool)
	}
	return card
}

// renews shows what differs from a card that lapsed: its preview, or else its guard.
func (a *Approval) renews(lapsed *Approval) {
	before, after := lapsed.Preview.String(), a.Preview.String()
	if before == after {
		before, after = lapsed.Guard, a.Guard
	}
	a.Renewed, a.Change = true, udiff.Unified("when first asked", "now", strings.TrimSuffix(before, "\n")+"\n", strings.TrimSuffix(after, "\n")+"\n")
}
