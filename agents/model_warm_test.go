package agents_test

import (
	"slices"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
)

func TestALocalModelReadsAheadExactlyWhatTheMessageWillFollow(t *testing.T) {
	w := newWorld(t)
	thread := ""
	for turn, mode := range []string{agents.ModePlan, agents.ModeChat, agents.ModePlan} {
		req := agents.Request{ThreadID: thread, Mode: mode, Text: "hello", By: "ada"}
		w.ok(w.Warm(w.ctx, req))
		w.eventually("the model has read ahead", func() bool { return len(w.model.ReadAhead()) == turn+1 })
		w.queue(llmtest.Turn{Text: "Hello."})
		thread = w.settle(w.post(req).ID).ThreadID

		ahead, asked := w.model.ReadAhead()[turn], w.model.Requests()[turn]
		w.equal(ahead.Tools, asked.Tools)
		w.equal(ahead.Messages[:len(ahead.Messages)-1], asked.Messages[:len(asked.Messages)-1])
	}
}

func TestAHostedModelIsNotAskedToReadAhead(t *testing.T) {
	w := newWorld(t, func(w *world) { w.setup.Servers = map[string]llm.Server{"ollama": w.model} })
	w.ok(w.Warm(w.ctx, agents.Request{By: "ada"}))
	w.chat("hello")
	w.restart() // which waits for the background
	w.equal(len(w.model.ReadAhead()), 0)
}

func TestAPromptKnowsWhoAsks(t *testing.T) {
	w := newWorld(t, func(w *world) { w.setup.Agents[0].Prompt = "{{@user}} asks on {{@today}}." })
	r := w.chat("hello")
	w.wantIn(w.told(), "ada asks on "+r.CreatedAt.Local().Format("Monday, 2006-01-02"))
}

func TestNoMoreToolsAreOfferedThanTheModelTakes(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.model.MaxTools, w.setup.Servers = 3, map[string]llm.Server{"ollama": w.model}
	})
	w.chat("remove grace")
	w.equal(len(last(w.model.Requests()).Tools), 2)
	w.equal(slices.Contains(w.offered(), "remove"), true)
}
