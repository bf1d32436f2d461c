package agents_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
	"signoff/agents/policy"
	"signoff/store"
)

var allowAll = policy.Rule{Tool: "*", Action: policy.Allow}

// wantSummary holds a run's result, in its row too, and its summary against lines of "fate: sentence".
func (w *world) wantSummary(r *agents.Run, result, text string, lines ...string) {
	w.t.Helper()
	summary := must(w.Summary(w.ctx, r))
	var got []string
	for _, call := range summary.Calls {
		got = append(got, fmt.Sprint(call.Fate, ": ", call.Sentence))
	}
	w.equal([]any{r.Result, summary.Text, got}, []any{result, text, lines})
	w.equal(must(w.db.Run(w.ctx, r.ID)).Result, result)
}

func (w *world) breakCall(named string) {
	w.inCalls(func(_ context.Context, call string) error {
		if call == named {
			return errors.New("out of order")
		}
		return nil
	})
}

func TestAClaimAfterOnlyReadingIsAnsweredByCode(t *testing.T) {
	w := newWorld(t)
	r := w.chat("Ajoute du lait", calls(`look {"name":"liste"}`), llmtest.Turn{Text: "C'est ajouté !"})
	w.wantSummary(r, agents.ResultUnchanged, "Nothing was changed.")
}

func TestAFailureStandsUnlessALaterCallDidItsJob(t *testing.T) {
	const (
		badEdit    = `edit_file {"path":"list.txt","old":"absent","new":"tea"}`
		edit       = `edit_file {"path":"list.txt","old":"milk","new":"tea"}`
		editOther  = `edit_file {"path":"other.txt","old":"milk","new":"tea"}`
		overwrite  = `write_file {"path":"list.txt","content":"tea"}`
		read       = `read_file {"path":"list.txt"}`
		readSlip   = `read_file {"path":"liste.md"}`
		readAbsent = `read_file {"path":"new.txt"}`
		create     = `write_file {"path":"new.txt","content":"tea"}`
		remove     = `delete_file {"path":"list.txt"}`
		denied     = `delete_file {"path":"other.txt"}`
	)
	const good, unchanged, incomplete = agents.ResultChanged, agents.ResultUnchanged, agents.ResultIncomplete
	for name, c := range map[string]struct {
		rounds [][]string
		want   string
	}{
		"never tried again":                {[][]string{{badEdit}}, incomplete},
		"made again":                       {[][]string{{badEdit}, {edit}}, good},
		"made again at the third try":      {[][]string{{badEdit}, {badEdit, read}, {edit}}, good},
		"done by another tool":             {[][]string{{badEdit}, {overwrite}}, good},
		"followed by a read":               {[][]string{{badEdit}, {read}}, incomplete},
		"followed by another file's edit":  {[][]string{{badEdit}, {editOther}}, incomplete},
		"followed by another file's write": {[][]string{{badEdit}, {create}}, incomplete},
		"beside a success in one round":    {[][]string{{readSlip, read}}, incomplete},
		"a slip that is corrected":         {[][]string{{readSlip}, {read}}, unchanged},
		"two slips and one correction":     {[][]string{{readSlip, `read_file {"path":"x.md"}`}, {read}}, incomplete},
		"a named file that is passed over": {[][]string{{readAbsent}, {read}}, incomplete},
		"a look before making the file":    {[][]string{{readAbsent}, {create}}, good},
		"a made-up tool":                   {[][]string{{`conjure {"file":"new.txt"}`}, {create}}, good},
		"a made-up tool for another job":   {[][]string{{`conjure {"file":"list.txt"}`}, {create}}, incomplete},
		"a needless repeat":                {[][]string{{remove}, {remove}}, good},
		"a way around a rule":              {[][]string{{denied}, {editOther}}, incomplete},
	} {
		t.Run(name, func(t *testing.T) {
			w, _, put := withFiles(t)
			w.rule(policy.Rule{Tool: "delete_file", When: `args.path == "other.txt"`, Action: policy.Deny}, allowAll)
			put("list.txt", "milk")
			put("other.txt", "milk")
			for _, round := range c.rounds {
				w.queue(calls(round...))
			}
			r := w.chat("Kümmere dich um list.txt, other.txt und new.txt")
			for len(r.Open()) > 0 {
				r = w.decide(r.Open()[0], agents.Approve)
			}
			w.equal(r.Result, c.want)
		})
	}
}

func TestAnEffectThatFailedIsNotMadeGoodByItsRollback(t *testing.T) {
	w := newWorld(t)
	w.rule(allowAll)
	w.breakCall("write web")
	r := w.chat("write web", calls(`write {"name":"web"}`))
	w.wantSummary(r, agents.ResultIncomplete, "No change is confirmed. 1 call failed.",
		"failed: Run write with name “web”")
	r = w.chat("write web", calls(`write {"name":"web"}`), calls(`add {"name":"web"}`))
	w.equal(r.Result, agents.ResultIncomplete)
}

func TestEachWayThatACallEndsIsTold(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "add", Action: policy.Deny}, asking("scale", policy.Terms{Expires: time.Millisecond}))
	r := w.chat("write a and b", calls(`write {"name":"a"}`, `write {"name":"b"}`))
	w.decide(cardOf(r, "1"), agents.Reject)
	r = w.decide(cardOf(r, "2"), agents.Skip)
	w.wantSummary(r, agents.ResultUnchanged, "Nothing was changed. 1 call was rejected. 1 call was skipped.",
		"rejected: Run write with name “a”", "skipped: Run write with name “b”")

	r = w.ended(w.chat("add Ada, scale to 2", calls(`add {"name":"Ada"}`, `scale {"replicas":2}`)).ID)
	w.wantSummary(r, agents.ResultIncomplete,
		"Nothing was changed. 1 call was denied by a rule. 1 call expired undecided.",
		"denied: Run add with name “Ada”", "expired: Run scale with replicas 2")

	r = w.chat("write c", calls(`write {"name":"c"}`))
	begun := w.hang()
	w.ok(w.try(w.card(r), approval))
	<-begun
	w.wantSummary(must(w.Cancel(w.ctx, r.ID, "ada")), "", "No change is confirmed. 1 call has an unknown outcome.",
		"unknown: Run write with name “c”")
}

func TestAHaltedPlanSaysHowFarItCame(t *testing.T) {
	w := newWorld(t)
	w.rule(allowAll)
	w.breakCall("write b")
	r := w.plan("write a, b and c", calls(`write {"name":"a"}`, `write {"name":"b"}`, `write {"name":"c"}`))
	w.wantSummary(r, "", "1 change was made. 1 call failed. 1 call was skipped.",
		"done: Run write with name “a”", "failed: Run write with name “b”", "skipped: Run write with name “c”")
}

func TestASubAgentsChangesFailuresAndUndosAreItsRoots(t *testing.T) {
	w, _, _ := withFiles(t)
	w.rule(allowAll)
	w.defineAgent("clerk", "prompt: File.\ntools: [write_file, delete_file]")
	w.defineAgent("boss", "prompt: Delegate.\ntools: [ask_clerk]")
	w.queue(calls(`ask_clerk {"message":"Tidy up"}`),
		calls(`write_file {"path":"a","content":"x"}`, `delete_file {"path":"b"}`))
	r := w.settle(w.post(agents.Request{Agent: "boss", Text: "Tidy up"}).ID)
	w.wantSummary(r, agents.ResultIncomplete, "1 change was made. 1 call failed.", "done: Create a", "failed: Delete b")
	w.wantSummary(w.undo(r, ""), agents.ResultChanged, "1 change was made.", "done: Delete a")
	w.restart()
	w.wantSummary(w.settle(r.ID), agents.ResultIncomplete, "No change remains. 1 change was undone. 1 call failed.",
		"undone: Create a", "failed: Delete b")
	w.followUp(r.ThreadID, "And now?")
	w.wantIn(w.told(), undoneNote+"Create a]")
}

func TestAWorkflowIsIncompleteOnlyByAFailureThatItDidNotHandle(t *testing.T) {
	w, _, _ := withFiles(t)
	w.rule(allowAll)
	w.define(`
steps:
  - id: gone
    tool: delete_file
    args: {path: a}
    on_failure: [{id: make, tool: write_file, args: {path: a, content: x}}]
  - {id: never, if: "${{ false }}", tool: delete_file, args: {path: a}}`, "handled")
	w.defineAgent("clerk", "prompt: File.\ntools: [read_file]")
	r := w.settle(must(w.StartWorkflow(w.ctx, agents.Start{Workflow: "handled", By: "ada", Origin: "api"})).ID)
	w.wantSummary(r, agents.ResultChanged, "1 change was made. 1 call failed.", "failed: Delete a", "done: Create a")

	w.queue(calls(`read_file {"path":"b"}`))
	r = w.flow("steps: [{id: ask, agent: clerk, message: Read b}]", "")
	w.wantSummary(r, agents.ResultIncomplete, "Nothing was changed. 1 call failed.", "failed: Read b")
}

func TestARunStoredWithoutAResultIsListedAndGetsOneFromItsJournal(t *testing.T) {
	w := newWorld(t)
	w.breakCall("look a")
	r := w.chat("look at a", calls(`look {"name":"a"}`))
	w.ok(w.db.Write(w.ctx, func(tx *store.Tx) error {
		_, err := tx.Exec("UPDATE runs SET result = ''")
		return err
	}))
	w.restart()
	succeeded := store.RunFilter{Status: string(agents.Succeeded), NotResult: agents.ResultIncomplete}
	w.equal(len(must(w.Runs(w.ctx, succeeded, store.Page{})).Items), 1)
	w.equal(w.settle(r.ID).Result, agents.ResultIncomplete)
}
