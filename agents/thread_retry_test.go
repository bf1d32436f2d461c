package agents_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
	"signoff/agents/policy"
)

var serverFault = llmtest.Turn{Status: http.StatusInternalServerError, Error: "out of memory"}

func TestACutOffReplyIsMarkedAndCanBeRetried(t *testing.T) {
	w := newWorld(t)
	turn := calls(`look {"name":"x"}`)
	turn.Text, turn.CutOff = "Let me", true
	r := w.chat("go", turn)
	w.wantStates(r, "failed:")
	w.wantIn(r.Error+fmt.Sprintln(r.Reply()), "cut off", "127.0.0.1", "Let me false")

	w.wantStates(w.retry(r), "succeeded:")
	w.equal(w.told(), "system: "+systemPrompt+"\nuser: go")
	turns := must(w.Turns(w.ctx, r.ThreadID, 0, 9))
	w.equal([]int{len(turns), len(turns[0].Runs)}, "[1 1]")
	w.wantRan()
}

func TestAFailureAfterAWriteNeverRepeatsIt(t *testing.T) {
	w := newWorld(t)
	r := w.decide(w.card(w.chat("go", calls(`write {"name":"a"}`), serverFault)), agents.Approve)
	w.wantStates(r, "failed: succeeded")
	const history = "system: " + systemPrompt + "\nuser: go\nassistant: \ntool: wrote a"
	w.wantStates(w.retry(r, llmtest.Turn{Text: "I wro", CutOff: true}), "failed:")
	w.wantStates(w.retry(r), "succeeded:")
	w.equal(w.told(), history)

	w.followUp(r.ThreadID, "thanks")
	w.equal(w.told(), history+"\nassistant: Finished.\nuser: thanks")
	w.wantRan("write a")
}

func TestARetryKeepsTheNoteThatSentAPlanBack(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	w.queue(serverFault)
	r = w.decideWith(w.card(r), agents.Decision{Verdict: agents.Reject, Note: "only d"})
	w.wantStates(r, "failed: rejected skipped skipped")
	r = w.retry(w.retry(r, serverFault), calls(`write {"name":"d"}`))
	w.wantIn(w.told(), "user: only d")
	w.wantStates(r, "waiting: waiting")
	w.equal(w.card(r).Args, `{"name":"d"}`)
}

func TestRetriesAtOnceRepeatNothing(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
	w.failCalls(errors.New("not yet"))
	r := w.plan("write a, b and c", threeWrites())
	w.inCalls(nil)
	var clicks sync.WaitGroup
	for range 16 {
		clicks.Go(func() {
			if row, err := w.Retry(w.ctx, r.ThreadID, "", "ada", "chat"); err == nil {
				must(w.Wait(w.ctx, row.ID))
			} else if !errors.Is(err, agents.ErrConflict) {
				t.Error(err)
			}
		})
	}
	clicks.Wait()
	w.wantRan("write a", "write a", "write b", "write c")
}

func TestEditAndResendDropsTheLaterTurns(t *testing.T) {
	w := newWorld(t)
	id := w.chat("first").ThreadID
	w.settle(w.post(agents.Request{ThreadID: id, Text: "second", Files: []agents.File{{Name: "a.txt", Text: "attached"}}}).ID)
	card := w.card(w.followUp(id, "third", calls(`write {"name":"a"}`)))
	_, err := w.Send(w.ctx, agents.Request{ThreadID: id, Text: "x", Replace: 9})
	w.wantRefused(err, agents.ErrInvalid, "no turn 9")

	w.settle(w.post(agents.Request{ThreadID: id, Text: "better", Replace: 2}).ID)
	told := w.told()
	if w.wantIn(told, "first", "better", "attached"); strings.Contains(told, "second") || strings.Contains(told, "third") {
		t.Errorf("the model was told:\n%s", told)
	}
	w.equal(len(must(w.Turns(w.ctx, id, 0, 9))), 2)
	w.equal(must(w.Approval(w.ctx, card.ID)).Status, agents.CardWithdrawn)
	w.equal(w.threadsWith("third"), 0)
	w.wantStates(w.retry(must(w.Run(w.ctx, card.RunID))), "succeeded:")
}

func TestAPlanThatStoppedAtAnInvalidStepIsPlannedAgain(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "scale", Action: policy.Deny})
	both := calls(`write {"name":"a"}`, `scale {"replicas":2}`)
	r := w.decide(w.card(w.plan("write a and scale to 2", both)), agents.Approve)
	w.wantStates(r, "failed: succeeded failed")
	w.rule()
	w.decide(w.card(w.retry(r, both)), agents.Approve)
	w.wantRan("write a", "scale 2")
}
