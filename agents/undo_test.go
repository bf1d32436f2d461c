package agents_test

import (
	"testing"

	"signoff/agents/policy"
)

func TestAResultKeptTwiceIsDroppedOnceItsEffectIsUndone(t *testing.T) {
	w, read, _ := withFiles(t)
	w.rule(policy.Rule{Tool: "write_file", Action: policy.Allow})
	first := w.flow("steps: [{id: a, tool: write_file, args: {path: a, content: x}}, {id: b, value: done}]", "")
	latest := first
	for range 2 {
		latest = w.settle(must(w.RunAgain(w.ctx, latest.ID, "b", "ada", "api")).ID)
		w.equal(latest.Step("a").Kept, true)
	}
	w.undo(first, "")
	w.settle(must(w.RunAgain(w.ctx, latest.ID, "b", "ada", "api")).ID)
	w.equal(read("a"), "x")
}

func TestARuleAboutASubWorkflowHoldsForItsUndo(t *testing.T) {
	w, read, _ := withFiles(t)
	w.rule(policy.Rule{Tool: "write_file", When: `workflow == "inner"`, Action: policy.Ask}, policy.Rule{Tool: "write_file", Action: policy.Allow})
	w.define("steps: [{id: a, tool: write_file, args: {path: a, content: x}}]", "inner")
	r := w.flow("steps: [{id: sub, workflow: inner}]", "")
	r = w.answer(w.card(r), approval.Verdict)
	w.wantStates(w.undo(r, ""), "waiting: waiting")
	w.equal(read("a"), "x")
}
