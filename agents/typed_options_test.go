package agents_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
	"signoff/agents/tool"
)

func itself(n named) named { return n }

func TestATypedRunHasItsOwnerAndKeyAndItsToolsUndo(t *testing.T) {
	w := newWorld(t)
	book := tool.Func("book", "Book a room.", func(_ context.Context, in named) (string, error) { return "key of " + in.Name, nil },
		tool.WithUndo(func(ctx context.Context, in named, key string) error { return w.act(ctx, "free "+in.Name+" with "+key) }))
	flow := must(agents.NewWorkflow("stay", itself, itself, agents.Call[named, named, string]("book", book, itself, nil)))
	w.add(flow)
	start := func() agents.Result[named] {
		return must(flow.Run(w.ctx, w.Engine, named{"hall"}, agents.As("bo"), agents.WithKey("one")))
	}
	result := start()
	w.equal([]string{result.Owner, start().ID}, []string{"bo", result.ID})
	must(result.Decide(w.ctx, result.Open()[0], approval))

	w.decide(w.card(w.settle(must(w.Undo(w.ctx, result.ID, "book", "bo")).ID)), agents.Approve)
	w.wantRan("free hall with key of hall")
}

func TestATypedStepEndsWithinItsLimit(t *testing.T) {
	w := newWorld(t)
	endless := agents.Do("wait", func(ctx context.Context, _ *named) error { <-ctx.Done(); return ctx.Err() })
	flow := must(agents.NewWorkflow("slow", itself, itself, endless.Within(time.Millisecond)))
	w.add(flow)
	_, err := flow.Run(w.ctx, w.Engine, named{"a"})
	failed, _ := errors.AsType[*agents.RunError](err)
	w.wantIn(failed.Run.Error, "time limit of 1ms")
}

func TestATypedAgentAsksAnotherInTheModeGiven(t *testing.T) {
	w := newWorld(t)
	expert := must(agents.NewAgent[agents.None, string]("expert", "prompt: You know sizes."))
	lead := must(agents.NewAgent[agents.None, string]("lead", "prompt: You lead.\nmode: plan")).Asking(expert)
	w.add(lead)
	w.queue(calls(`ask_expert {"message":"How large?"}`), llmtest.Turn{Text: "Three."}, llmtest.Turn{Text: "It is three."})
	result := must(lead.Ask(w.ctx, w.Engine, "How large?", agents.None{}, agents.InMode(agents.ModeChat)))
	w.equal([]string{result.Kind, tool.Text(result.Steps[0].Output), result.Value}, []string{"chat", "Three.", "It is three."})
}
