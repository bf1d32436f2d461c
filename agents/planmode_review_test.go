package agents_test

import (
	"context"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/store"
)

func objecting(feedback string) llmtest.Script {
	return func(llm.Request) llmtest.Turn {
		return llmtest.Turn{Text: `{"verdict":"part_missing","feedback":"` + feedback + `"}`}
	}
}

func TestADraftHasNoCardsUntilAPersonEndsItsReview(t *testing.T) {
	reviewing := make(chan struct{}, 1)
	w := newWorld(t, func(w *world) {
		w.reviewer = func(llm.Request) llmtest.Turn {
			return llmtest.Turn{Text: "{", Pause: func(ctx context.Context, _ int) { reviewing <- struct{}{}; <-ctx.Done() }}
		}
	})
	w.queue(threeWrites())
	id := w.post(agents.Request{Text: "write a, b and c", Mode: agents.ModePlan}).ID
	<-reviewing
	w.eventually("the draft is on record", func() bool { return must(w.Run(w.ctx, id)).Draft != nil })
	w.equal(len(must(w.Run(w.ctx, id)).Draft.Steps), 3)
	w.equal(must(w.CountApprovals(w.ctx, store.ApprovalFilter{})), 0)

	w.ok(w.EndReview(w.ctx, id, "ada"))
	r := w.settle(id)
	w.wantStates(r, "waiting: waiting pending pending")
	card := w.card(r)
	w.ok(w.EndReview(w.ctx, id, "ada"))
	w.restart()
	r = w.decide(card, agents.Approve)
	w.equal(r.Draft == nil && len(r.Proposals) == 1, true)
	w.wantRan("write a")
}

func TestACallIsShownWhileItIsWritten(t *testing.T) {
	drafted, seen := make(chan struct{}), make(chan struct{})
	turn := calls(`write {"name":"a"}`)
	turn.Drafted = func(context.Context) { close(drafted); <-seen }
	w := newWorld(t, func(w *world) { w.setup.Servers = map[string]llm.Server{"ollama": w.model} })
	w.queue(turn)
	id := w.post(agents.Request{Text: "write a", Mode: agents.ModePlan}).ID
	<-drafted
	sketch := w.Sketch(w.Partial(id))
	close(seen)
	w.equal(sketch, []string{w.card(w.settle(id)).Sentence})
}
