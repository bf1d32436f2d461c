package agents_test

import (
	"context"
	"errors"
	"testing"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
)

func (w *world) add(parts ...agents.Part) {
	w.t.Helper()
	w.setup = w.setup.With(parts...)
	w.ok(w.Configure(w.setup))
}

func TestTypedAgentWaitsResumesAndGoesOnInARestoredThread(t *testing.T) {
	w := newWorld(t)
	sizer := must(agents.NewAgent[named, sized]("sizer", "prompt: You size {{name}}.", w.toolNamed("scale")))
	w.add(sizer)
	w.queue(calls(`scale {"replicas":3}`), llmtest.Turn{Text: "Done."}, llmtest.Turn{Text: `{"replicas":3}`})
	result := must(sizer.Ask(w.ctx, w.Engine, "Make it 3", named{"web"}))
	w.equal(result.Waiting(), true)
	w.restart()
	result = must(agents.Resume[sized](w.ctx, w.Engine, result.ID))
	result = must(result.Decide(w.ctx, result.Open()[0], approval))
	w.equal(result.Value, sized{3})

	restored := must(w.ImportThread(w.ctx, "ada", must(w.ExportThread(w.ctx, result.ThreadID))))
	w.queue(llmtest.Turn{Text: "Prose."}, llmtest.Turn{Text: "Prose."}, llmtest.Turn{Text: `{"replicas":"many"}`})
	_, err := sizer.Ask(w.ctx, w.Engine, "How many?", named{"web"}, agents.InThread(restored.ID))
	failed, _ := errors.AsType[*agents.RunError](err)
	w.wantIn(failed.Run.Error, "missed the agent's output schema")
	w.wantIn(w.told(), "system: You size web.", "user: Make it 3")
}

func TestFaultyAgentsAndWorkflowsFailWhenBuilt(t *testing.T) {
	w := newWorld(t)
	_, err := agents.NewAgent[named, string]("a", "prompt: You size {{nmae}}.")
	w.wantIn(err.Error(), "a.yaml:1", `"name"`)
	_, err = agents.NewAgent[int, string]("a", "prompt: x")
	w.wantIn(err.Error(), "int must be a struct")

	same := func(n named) named { return n }
	step := agents.Call[named, named, string]("a", w.toolNamed("write"), same, nil)
	_, err = agents.NewWorkflow("twice", same, same, step, step)
	w.wantIn(err.Error(), "an id of its own")
	_, err = agents.NewWorkflow("unsafe", same, same, step.Retrying(2, 1))
	w.wantIn(err.Error(), "not safe")
}

func TestTypedWorkflowPassesStateAndWaitsForAFunctionThatIsGone(t *testing.T) {
	w := newWorld(t)
	type state struct {
		Name string
		Size int64
	}
	sizer := must(agents.NewAgent[named, sized]("sizer", "prompt: Size it."))
	flow := must(agents.NewWorkflow("resize", func(in named) state { return state{Name: in.Name} }, func(s state) state { return s },
		agents.Consult("size", sizer, func(s state) named { return named{s.Name} }, func(s *state, out sized) { s.Size = out.Replicas }),
		agents.Call("apply", w.toolNamed("scale"), func(s state) sized { return sized{s.Size} }, func(s *state, n int64) { s.Size = n }),
		agents.Do("fail", func(context.Context, *state) error { return errors.New("no") }).
			OnFailure(agents.Do("mark", func(_ context.Context, s *state) error { s.Name += "!"; return nil })),
		agents.Do("never", func(context.Context, *state) error { panic("skipped") }).If(func(s state) bool { return s.Size == 0 }),
	))
	without := w.setup
	w.add(flow)
	w.queue(llmtest.Turn{Text: `{"replicas":9007199254740993}`})
	result := must(flow.Run(w.ctx, w.Engine, named{"web"}))

	w.ok(w.Configure(without))
	result = must(result.Decide(w.ctx, result.Open()[0], approval))
	w.wantIn(result.Parked, "needs the Go function")
	w.wantRan()
	w.restart()
	w.ended(result.ID)
	w.equal(must(agents.Resume[state](w.ctx, w.Engine, result.ID)).Value, state{"web!", 9007199254740993})
}
