package agents_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/policy"
	"signoff/agents/tool/files"
	"signoff/store"
)

func (w *world) vote(card *agents.Approval, by string, d agents.Decision) error {
	d.Digest, d.By = card.Digest, by
	_, err := w.Decide(w.ctx, card.ID, d)
	return err
}

var approval = agents.Decision{Verdict: agents.Approve}

func asking(tool string, terms policy.Terms) policy.Rule {
	return policy.Rule{Tool: tool, Action: policy.Ask, Terms: terms}
}

func TestAQuorumIsOfDifferentPeopleAndAnEditClearsIt(t *testing.T) {
	w := newWorld(t)
	w.rule(asking("scale", policy.Terms{Approvers: 2}))
	r := w.chat("scale to 10", calls(`scale {"replicas":10}`))
	card := w.card(r)
	w.ok(w.vote(card, "bo", approval))
	w.wantRefused(w.vote(card, "bo", approval), agents.ErrConflict, "already")
	w.restart()
	w.equal(w.card(w.settle(r.ID)).ID, card.ID)

	w.ok(w.vote(card, "cy", withArgs(agents.Approve, `{"replicas":3}`)))
	card = w.card(w.settle(r.ID))
	w.equal(card.Approvers(), "cy")
	w.wantRan()
	w.ok(w.vote(card, "bo", approval))
	r = w.settle(r.ID)
	w.wantRan("scale 3")
	w.wantIn(string(must(json.Marshal(r.Events))), "approved by cy and bo; policy rule 1 (scale)")

	card = w.card(w.chat("scale to 5", calls(`scale {"replicas":5}`)))
	w.ok(w.vote(card, "bo", approval))
	w.ok(w.vote(card, "cy", agents.Decision{Verdict: agents.Reject}))
	w.wantRefused(w.vote(card, "di", approval), agents.ErrConflict, "cy")
}

func TestWhoeverAsksOrEditsMayNotApprove(t *testing.T) {
	w := newWorld(t)
	w.rule(asking("scale", policy.Terms{NoSelfApproval: true}))
	r := w.chat("scale to 10", calls(`scale {"replicas":10}`))
	w.wantRefused(w.vote(w.card(r), "ada", approval), agents.ErrForbidden, "self-approval")
	w.ok(w.vote(w.card(r), "bo", withArgs(agents.Approve, `{"replicas":3}`)))
	w.ok(w.vote(w.card(w.settle(r.ID)), "cy", withArgs(agents.Edit, `{"replicas":4}`)))
	card := w.card(w.settle(r.ID))
	for _, asker := range []string{"ada", "bo", "cy"} {
		w.wantRefused(w.vote(card, asker, approval), agents.ErrForbidden, "self-approval")
	}
	w.ok(w.vote(card, "di", approval))
	w.settle(r.ID)
	w.wantRan("scale 4")
}

func TestARuleMadeStricterReachesOpenCards(t *testing.T) {
	w := newWorld(t)
	r := w.chat("scale to 10", calls(`scale {"replicas":10}`))
	w.rule(asking("scale", policy.Terms{Approvers: 2}))
	r = w.decide(w.card(r), agents.Approve)
	w.equal(w.card(r).Terms.Quorum(), 2)
	w.wantRan()
}

func TestExpiryIsToldAsExpiryAndSurvivesARestart(t *testing.T) {
	w := newWorld(t)
	w.rule(asking("write", policy.Terms{Expires: 300 * time.Millisecond}))
	r := w.chat("write a", calls(`write {"name":"a"}`))
	w.restart()
	r = w.ended(r.ID)
	w.equal([]any{r.Approvals[0].Status, r.Steps[0].Status}, "[expired failed]")
	w.wantIn(w.told(), "expired, since nobody decided")
	w.wantRefused(w.try(r.Approvals[0], approval), agents.ErrConflict, "expired")
	w.wantRan()
}

func TestAGrantIsForOneThreadAndNeverBeatsARule(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "write", When: `args.name == "ruled"`, Action: policy.Ask})
	r := w.chat("write a", calls(`write {"name":"a"}`))
	w.decideWith(w.card(r), agents.Decision{Verdict: agents.Approve, Grant: true})
	w.wantStates(w.followUp(r.ThreadID, "write b", calls(`write {"name":"b"}`)), "succeeded: succeeded")
	w.card(w.followUp(r.ThreadID, "scale to 2", calls(`scale {"replicas":2}`)))
	w.card(w.chat("write c", calls(`write {"name":"c"}`)))
	ruled := w.card(w.followUp(r.ThreadID, "write ruled", calls(`write {"name":"ruled"}`)))
	w.wantRefused(w.try(ruled, agents.Decision{Verdict: agents.Approve, Grant: true}), agents.ErrInvalid, "no rule covers")

	grants := must(w.Grants(w.ctx, store.GrantFilter{ThreadOwner: "ada"}, store.Page{})).Items
	w.ok(w.Revoke(w.ctx, grants[0].ID))
	w.card(w.followUp(r.ThreadID, "write d", calls(`write {"name":"d"}`)))
	w.wantRan("write a", "write b")
}

// withFiles gives the world the real file tools, and returns a way to read and to change a file.
func withFiles(t *testing.T) (w *world, read func(string) string, put func(name, content string)) {
	dir := t.TempDir()
	workspace := must(files.Open(dir))
	t.Cleanup(func() { _ = workspace.Close() })
	w = newWorld(t, func(w *world) { w.setup.Tools = append(w.setup.Tools, workspace.Tools()...) })
	return w, func(name string) string {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			return string(content)
		}, func(name, content string) {
			w.ok(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
}

func (w *world) undo(r *agents.Run, stepID string) *agents.Run {
	w.t.Helper()
	row, err := w.Undo(w.ctx, r.ID, stepID, "ada")
	w.ok(err)
	return w.settle(row.ID)
}

func TestUndoPassesTheGateOnceAndOverwritesNothing(t *testing.T) {
	w, read, put := withFiles(t)
	put("a", "old")
	r := w.chat("write new", calls(`write_file {"path":"a","content":"new"}`, `write {"name":"x"}`))
	w.equal([]bool{cardOf(r, "1").Irreversible, cardOf(r, "2").Irreversible}, "[false true]")
	w.decide(cardOf(r, "1"), agents.Approve)
	r = w.decide(cardOf(r, "2"), agents.Approve)
	_, err := w.Undo(w.ctx, r.ID, "2", "ada")
	w.wantRefused(err, agents.ErrInvalid, "cannot be undone")

	w.decide(w.card(w.undo(r, "1")), agents.Reject)
	undo := w.undo(r, "1")
	_, err = w.Undo(w.ctx, r.ID, "1", "bo")
	w.wantRefused(err, agents.ErrConflict, undo.ID)
	w.wantRefused(w.try(w.card(undo), withArgs(agents.Approve, `{"path":"b","content":"x"}`)), agents.ErrInvalid, "cannot be edited")
	put("a", "later")
	w.equal([]string{w.decide(w.card(undo), agents.Approve).Status, read("a")}, "[failed later]")

	put("a", "new")
	w.rule(asking("write_file", policy.Terms{Approvers: 2}))
	w.restart()
	undo = w.undo(r, "1")
	w.ok(w.vote(w.card(undo), "bo", approval))
	w.equal(read("a"), "new")
	w.equal([]string{w.decide(w.card(undo), agents.Approve).Status, read("a")}, "[succeeded old]")
	_, err = w.Undo(w.ctx, r.ID, "", "ada")
	w.wantRefused(err, agents.ErrConflict, "undone already")
}

func TestAWholeRunIsUndoneInReverseWithItsChildren(t *testing.T) {
	w, read, put := withFiles(t)
	put("a", "0")
	w.rule(policy.Rule{Tool: "write_file", Action: policy.Allow})
	w.define("steps: [{id: b, tool: write_file, args: {path: a, content: '2'}}]", "inner")
	r := w.flow(`
steps:
  - {id: a, tool: write_file, args: {path: a, content: '1'}}
  - {id: sub, workflow: inner}
  - {id: c, tool: write_file, args: {path: a, content: '3'}}`, "")
	w.wantStates(w.undo(r, ""), "succeeded: succeeded succeeded succeeded")
	w.equal(read("a"), "0")
}

func TestAPlansOwnChangesKeepItsApprovalsAndOthersDoNot(t *testing.T) {
	w, read, put := withFiles(t)
	steps := calls(`write_file {"path":"a","content":"one"}`, `write {"name":"x"}`, `write_file {"path":"a","content":"two"}`, `write_file {"path":"a","content":"three"}`)
	approveAll := func() *agents.Run {
		r := w.plan("write one, x, two and three", steps)
		for i := len(r.Steps) - 1; i >= 0; i-- {
			w.ok(w.try(r.Steps[i].Card, approval))
		}
		return w.settle(r.ID)
	}
	w.equal([]string{approveAll().Status, read("a")}, "[succeeded three]")

	w.inCalls(func(context.Context, string) error { put("a", "somebody else's\n"); return nil })
	card := w.card(approveAll())
	w.equal([]any{card.Renewed, read("a")}, "[true somebody else's\n]")
	w.wantIn(card.Change, "+-somebody else's")
}

func TestRunAgainRepeatsAStepThatWasUndone(t *testing.T) {
	w, read, _ := withFiles(t)
	w.rule(policy.Rule{Tool: "write_file", Action: policy.Allow})
	r := w.flow("steps: [{id: a, tool: write_file, args: {path: a, content: x}}, {id: b, value: done}]", "")
	w.undo(r, "")
	w.settle(must(w.RunAgain(w.ctx, r.ID, "b", "ada", "api")).ID)
	w.equal(read("a"), "x")
}
