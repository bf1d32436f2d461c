package eval_test

import (
	"context"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/apps/eval"
	"signoff/store"
)

func TestAPastRunBecomesATaskThatOnlyItsOwnCallsPass(t *testing.T) {
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	type order struct {
		ID int64 `json:"id"`
	}
	const call = `look {"id":7}`
	ctx, looked := t.Context(), 0
	look := tool.Func("look", "Look at an order.", func(context.Context, order) (string, error) { looked++; return "paid: yes", nil }, tool.ReadOnly())
	db, err := store.Open(ctx, t.TempDir())
	ok(err)
	engine, err := agents.Open(ctx, db, agents.Setup{
		Servers: map[string]llm.Server{"test": calling(call)}, Model: "test:model", Tools: []*tool.Tool{look},
		Agents: []*spec.Agent{{Name: agents.DefaultAgent, Prompt: "You check orders.", Tools: []string{"look"}}},
	})
	ok(err)
	defer func() { engine.Shutdown(ctx); ok(db.Close()) }()
	row, err := engine.Send(ctx, agents.Request{Text: "Is order 7 paid?", By: store.Owner})
	ok(err)
	_, err = engine.Wait(ctx, row.ID)
	ok(err)

	file, err := eval.FromRun(ctx, engine, row.ID)
	ok(err)
	task := parse(t, string(file))
	same, other := run(t, task, calling(call), eval.MethodChat), run(t, task, calling(`look {"id":8}`), eval.MethodChat)
	if same.Faults != nil || other.Faults == nil || looked != 1 {
		t.Errorf("%s\nsame: %+v\nother: %+v\nthe real tool ran %d times", file, same, other, looked)
	}
}
