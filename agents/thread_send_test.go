package agents_test

import (
	"testing"

	"signoff/agents"
	"signoff/agents/policy"
	"signoff/store"
)

func TestAFirstTurnThatCannotBeStoredHasNoEffectAndLeavesNothing(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.setup.Policy = must(policy.New([]policy.Rule{{Tool: "write", Action: policy.Allow}}))
	})
	rename := func(statement string) {
		w.ok(w.db.Write(w.ctx, func(tx *store.Tx) error {
			_, err := tx.Exec(statement)
			return err
		}))
	}
	rename("ALTER TABLE messages RENAME TO mislaid")
	w.queue(calls(`write {"name":"a"}`))
	if _, err := w.Send(w.ctx, agents.Request{Text: "write a", By: "ada"}); err == nil {
		t.Fatal("a message that was not stored was accepted")
	}
	rename("ALTER TABLE mislaid RENAME TO messages")
	w.Shutdown(w.ctx)
	w.wantRan()
	w.equal(w.runsWith(store.RunFilter{}), 0)
}
