package agents_test

import (
	"context"
	"fmt"
	"testing"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
)

// rejectBesideACall rejects one branch while a write two sub-workflows down the other is under way.
func (w *world) rejectBesideACall() (rootID string, release func()) {
	w.define("steps: [{id: b, tool: write, args: {name: b}}, {id: c, tool: look, args: {name: c}}]", "inner")
	w.define("steps: [{id: in, workflow: inner}]", "middle")
	r := w.flow("steps: [{id: both, parallel: {left: [{id: a, tool: write, args: {name: a}}], right: [{id: sub, workflow: middle}]}}]", "")
	begun, released, deep := make(chan struct{}), make(chan struct{}), last(r.Open())
	w.inCalls(func(ctx context.Context, _ string) error {
		close(begun)
		select {
		case <-released:
		case <-ctx.Done():
		}
		return ctx.Err()
	})
	w.ok(w.try(deep, approval))
	<-begun
	w.ok(w.try(cardOf(r, "a"), agents.Decision{Verdict: agents.Reject}))
	w.eventually("the stop arrives", func() bool {
		inner := must(w.Run(w.ctx, deep.RunID))
		return inner.Ended() || last(inner.Events).Type == agents.RunStopping
	})
	return r.ID, func() { close(released) }
}

func (w *world) innermost(r *agents.Run) *agents.Run {
	for last(r.Steps).ChildID != "" {
		r = must(w.Run(w.ctx, last(r.Steps).ChildID))
	}
	return r
}

func TestARejectionCutsNoCallShortInASubWorkflow(t *testing.T) {
	w := newWorld(t)
	id, release := w.rejectBesideACall()
	release()
	r := w.ended(id)
	w.equal(r.Error, "ada rejected step a")
	w.wantStates(w.innermost(r), "cancelled: succeeded")
	w.wantRan("write b")
}

func TestCancelReachesACallThatARejectionWaitsFor(t *testing.T) {
	w := newWorld(t)
	id, _ := w.rejectBesideACall()
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	w.wantStates(w.innermost(must(w.Cancel(ctx, id, "ada"))), "cancelled: unknown")
}

func TestAModelsValueStaysMarkedHoweverItIsPassedOn(t *testing.T) {
	const ask, use = "{id: ask, agent: poet, message: Name one}", `, {id: use, tool: add, args: {name: Grace, note: "${{ %s }}"}}`
	for name, steps := range map[string]string{
		"a branch":       "{id: x, parallel: {left: [" + ask + "]}}" + fmt.Sprintf(use, "steps.x.output.left"),
		"a loop":         "{id: x, for_each: [1], steps: [" + ask + "]}" + fmt.Sprintf(use, "steps.x.output[0]"),
		"a child output": "{id: x, workflow: gives}" + fmt.Sprintf(use, "steps.x.output"),
		"a child input":  ask + `, {id: x, workflow: takes, input: {name: Grace, note: "${{ steps.ask.output }}"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.defineAgent("poet", "prompt: Make things up.")
			w.define("steps: ["+ask+"]", "gives")
			w.define("input: {name: {type: string}, note: {type: string}}\n"+`steps: [{id: use, tool: add, args: {name: "${{ input.name }}", note: "${{ input.note }}"}}]`, "takes")
			w.queue(llmtest.Turn{Text: "made up"})
			r := w.flow("steps: ["+steps+"]", "")
			w.equal(w.card(r).Unsourced(), "[note]")

			from := last(w.answer(w.card(r), agents.Reject).Steps).ID
			again := must(w.RunAgain(w.ctx, r.ID, from, "ada", "api"))
			w.equal(w.card(w.settle(again.ID)).Unsourced(), "[note]")
		})
	}
}
