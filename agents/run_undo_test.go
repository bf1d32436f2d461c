package agents_test

import (
	"testing"

	"signoff/agents"
	"signoff/agents/audit"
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

func TestATrialSeesAnUndoAsTheGateDoes(t *testing.T) {
	w, _, _ := withFiles(t)
	w.rule(policy.Rule{Tool: "write_file", Action: policy.Allow})
	w.define("steps: [{id: a, tool: write_file, args: {path: a, content: x}}]", "inner")
	w.undo(w.flow("steps: [{id: sub, workflow: inner}]", ""), "")
	rule := policy.Rule{Tool: "write_file", When: `workflow == "inner"`, Origin: agents.OriginUndo, Action: policy.Deny}
	w.equal(must(audit.Log{DB: w.db, Engine: w.Engine}.Try(w.ctx, rule, 0)).Changed, 1)
}

func TestAnUndoTakesNoEffectPastARule(t *testing.T) {
	w, read, put := withFiles(t)
	put("old", "draft")
	allowed := policy.Rule{Tool: "write_file", Action: policy.Allow}
	w.rule(policy.Rule{Tool: "delete_file", Action: policy.Deny}, policy.Rule{Tool: "write_file", When: `args.content == "draft"`, Action: policy.Deny}, allowed)
	r := w.flow("steps: [{id: new, tool: write_file, args: {path: new, content: x}}, {id: old, tool: write_file, args: {path: old, content: x}}]", "")
	w.wantIn(w.undo(r, "new").Error, "denied by policy", "delete_file")
	w.wantIn(w.undo(r, "old").Error, "denied by policy", "rule 2")
	w.equal(read("new")+read("old"), "xx")

	w.rule(asking("delete_file", policy.Terms{Approvers: 2}), allowed)
	w.equal(w.card(w.undo(r, "new")).Terms.Quorum(), 2)
}
