package agents_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/store"
)

func threeWrites() llmtest.Turn {
	return calls(`write {"name":"a"}`, `write {"name":"b"}`, `write {"name":"c"}`)
}

func TestAPlanRunsInOrderAndCostsNoMoreRequests(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	w.wantStates(r, "waiting: waiting pending pending")
	w.equal(must(w.CountApprovals(w.ctx, store.ApprovalFilter{})), 1)
	w.equal(last(r.Exchanges).Role, plan.Reviewer)
	asked := len(w.model.Requests())

	r = w.decide(w.card(r), agents.Approve)
	w.restart()
	r = w.decide(w.card(w.settle(r.ID)), agents.Skip)
	r = w.decideWith(w.card(r), withArgs(agents.Approve, `{"name":"d"}`))
	w.wantStates(r, "succeeded: succeeded skipped succeeded")
	w.wantRan("write a", "write d")
	w.equal(len(w.model.Requests()), asked)
}

func TestLaterStepsCanBeDecidedAhead(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	w.equal(r.Steps[2].Card.Status, agents.CardAhead)
	w.decide(r.Steps[2].Card, agents.Approve)
	r = w.decideWith(r.Steps[1].Card, withArgs(agents.Edit, `{"name":"d"}`))
	w.equal(r.Steps[1].Card.Args, `{"name":"d"}`)
	w.decide(r.Steps[1].Card, agents.Approve)
	w.wantRan()
	w.wantStates(w.decide(w.card(r), agents.Approve), "succeeded: succeeded succeeded succeeded")
	w.wantRan("write a", "write d", "write c")
}

func TestARejectionEndsThePlan(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	w.decide(r.Steps[2].Card, agents.Approve)
	r = w.decide(w.card(w.decide(w.card(r), agents.Approve)), agents.Reject)
	w.wantStates(r, "cancelled: succeeded rejected skipped")
	w.wantRan("write a")
}

func TestARejectionWithANoteGetsANewRevision(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	stale := r.Steps[2].Card
	r = w.decide(w.card(r), agents.Approve)
	w.queue(calls(`write {"name":"a"}`, `write {"name":"d"}`))
	r = w.decideWith(w.card(r), agents.Decision{Verdict: agents.Reject, Note: "only d from here"})
	w.wantStates(r, "waiting: succeeded rejected skipped waiting")
	w.equal(len(r.Proposals), 2)
	w.wantIn(w.told(), "user: only d from here")
	w.wantRefused(w.try(stale, agents.Decision{Verdict: agents.Approve}), agents.ErrConflict, "sent back")
	w.equal(w.decide(w.card(r), agents.Approve).Status, agents.Succeeded)
	w.wantRan("write a", "write d")
}

func TestReadsRunUnaskedUnlessTheThreadSaysSo(t *testing.T) {
	w := newWorld(t)
	r := w.plan("look at x", calls(`look {"name":"x"}`))
	w.wantStates(r, "succeeded: succeeded")
	w.equal(r.Output, `"Finished."`)
	w.wantIn(w.told(), "tool: notes on x")

	for _, mode := range []string{agents.ModePlan, agents.ModeChat} {
		w := newWorld(t)
		w.queue(calls(`look {"name":"x"}`))
		card := w.card(w.settle(w.post(agents.Request{Text: "look at x", Mode: mode, AskReads: true}).ID))
		w.wantRan()
		w.wantStates(w.decide(card, agents.Approve), "succeeded: succeeded")
	}
}

func TestAReferenceIsFilledWithoutAModel(t *testing.T) {
	w := newWorld(t)
	r := w.plan("look at x and write it", calls(`look {"name":"x"}`), calls(`write {"name":"RESULT_OF_STEP_1"}`))
	w.equal(w.card(r).Args, `{"name":"notes on x"}`)
	w.equal(w.card(r).Call.Sources["name"], plan.FromResult)
	w.equal(last(r.Exchanges).Role, plan.Reviewer)
}

func TestTheExecutorFillsOpenValuesBeforeTheCard(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, then write about it", calls(`write {"name":"a"}`), calls(`write {"name":"about RESULT_OF_STEP_1"}`))
	if s := r.Steps[1]; s.Card != nil || s.Outlook == "" {
		t.Fatalf("the open step has the card %v and the outlook %q", s.Card, s.Outlook)
	}
	w.queue(llmtest.Turn{Text: `{"name":"a summary"}`})
	r = w.decide(w.card(r), agents.Approve)
	w.equal(last(r.Exchanges).Role, plan.Executor)
	w.wantIn(w.told(), "tool: wrote a")
	w.equal(w.card(r).Args, `{"name":"a summary"}`)
	w.decide(w.card(r), agents.Approve)
	w.wantRan("write a", "write a summary")
}

func TestAPlanAsksAboutANameThatMatchesNobody(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.plan("remove bob", calls(`remove {"name":"bob"}`)))
	w.equal(card.Question.Text, "Who is bob?")
	card = w.card(w.decideWith(card, withArgs(agents.Answer, `{"name":"eve"}`)))
	w.equal(card.Question.Text, "Who is eve?")
	card = w.card(w.decideWith(card, withArgs(agents.Answer, `{"name":"grace"}`)))
	w.wantStates(w.decide(card, agents.Approve), "succeeded: succeeded")
	w.wantRan("remove [1]")
}

func TestAPlannerMayAnswerInWords(t *testing.T) {
	w := newWorld(t)
	w.equal(w.plan("hello", llmtest.Turn{Text: "Hello."}).Output, `"Hello."`)
}

func TestAnInvalidRevisionLeavesTheValidPlanWithItsObjection(t *testing.T) {
	w := newWorld(t, func(w *world) { w.reviewer = objecting("Beta is missing.") })
	r := w.plan("write Alpha and Beta", calls(`write {"name":"Alpha"}`), llmtest.Turn{}, calls(`nothing {"name":"Beta"}`))
	w.equal(w.card(r).Args, `{"name":"Alpha"}`)
	w.equal(last(last(r.Exchanges).Reviews).Kept, false)
	w.wantIn(strings.Join(w.card(r).Asker.Objections, " "), "Beta")
}

func TestRetryingAPlanTakesUpOnlyWhatDidNotRun(t *testing.T) {
	w := newWorld(t)
	r := w.decide(w.card(w.plan("write a, b and c", threeWrites())), agents.Approve)
	w.failCalls(errors.New("the disk is full"))
	r = w.decide(w.card(r), agents.Approve)
	w.wantStates(r, "failed: succeeded failed skipped")
	w.wantIn(r.Error, "step 2 failed: the disk is full")

	w.inCalls(nil)
	r = w.retry(r)
	w.wantStates(r, "waiting: waiting pending")
	w.decide(w.card(w.decide(w.card(r), agents.Approve)), agents.Approve)
	w.wantRan("write a", "write b", "write b", "write c")
}

func TestAPlannedWriteWhoseMadeUpValuesFailIsAQuestion(t *testing.T) {
	type target struct {
		Name string `json:"name"`
	}
	refuse := func(_ context.Context, in target) (tool.Prepared, error) {
		return tool.Prepared{}, errors.New(in.Name + " does not exist")
	}
	for request, want := range map[string]string{"drop it": "waiting: waiting", "drop x": "failed: failed"} {
		w := newWorld(t, func(w *world) {
			w.setup.Tools = append(w.setup.Tools, tool.Func("drop", "Drop one.", func(context.Context, target) (bool, error) { return true, nil }, tool.WithPrepare(refuse)))
		})
		r := w.plan(request, calls(`drop {"name":"x"}`))
		if w.wantStates(r, want); r.State() == agents.Waiting {
			w.wantIn(w.card(r).Question.Text, "x does not exist")
		}
	}
}

func TestALaterStepIsNoQuestionWhileAnEarlierOneMayMendIt(t *testing.T) {
	w := newWorld(t, func(w *world) {
		exists := func(_ context.Context, in named) (tool.Prepared, error) {
			if len(w.ran()) == 0 {
				return tool.Prepared{}, errors.New(in.Name + " does not exist")
			}
			return tool.Prepared{}, nil
		}
		w.setup.Tools = append(w.setup.Tools, tool.Func("print", "Print one.", func(context.Context, named) (bool, error) { return true, nil }, tool.WithPrepare(exists)))
	})
	r := w.plan("write and print a poem", calls(`write {"name":"verse"}`, `print {"name":"verse"}`))
	w.wantIn(r.Steps[1].Outlook, "verse does not exist")
	card := w.card(w.decide(w.card(r), agents.Approve))
	w.equal(card.Kind == agents.KindCall && !card.Renewed, true)
}
