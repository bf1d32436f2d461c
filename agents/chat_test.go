package agents_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/store"
)

func TestAPlainChatIsRememberedAndOnRecord(t *testing.T) {
	w := newWorld(t)
	r := w.chat("hello", llmtest.Turn{Text: "Hi there."})
	w.wantStates(r, "succeeded:")
	w.equal(fmt.Sprint(r.Reply()), "Hi there.true")

	r = w.followUp(r.ThreadID, "again")
	w.equal(w.told(), "system: "+systemPrompt+"\nuser: hello\nassistant: Hi there.\nuser: again")
	stored := must(w.ModelRequest(w.ctx, r, r.Exchanges[0].Seq))
	w.equal(stored.Messages, last(w.model.Requests()).Messages)
	w.equal(len(stored.Tools), len(w.setup.Tools))
	if usage, _ := r.Usage(); usage.Input == 0 || usage.Output == 0 {
		t.Errorf("usage is %v", usage)
	}
}

func TestEachCallOfATurnIsDecidedOnItsOwn(t *testing.T) {
	w := newWorld(t)
	r := w.chat("go", calls(`look {"name":"x"}`, `write {"name":"a"}`, `write {"name":"b"}`))
	w.wantStates(r, "waiting: succeeded waiting waiting")
	r = w.decide(r.Open()[0], agents.Approve)
	w.wantStates(r, "waiting: succeeded succeeded waiting")
	r = w.decide(w.card(r), agents.Reject)
	w.wantStates(r, "succeeded: succeeded succeeded rejected")
	w.wantRan("look x", "write a")
	w.wantIn(w.told(), "tool: notes on x\ntool: wrote a\ntool: Not run: the user rejected")
}

func TestThreeCallsOfOneToolGetThreeCards(t *testing.T) {
	w := newWorld(t)
	r := w.chat("go", calls(`write {"name":"a"}`, `write {"name":"b"}`, `write {"name":"c"}`))
	cards := must(w.Approvals(w.ctx, store.ApprovalFilter{}, store.Page{})).Items
	w.equal(len(cards), 3)
	for _, i := range []int{2, 0, 1} {
		w.decide(cards[i], agents.Approve)
	}
	w.wantRan("write c", "write a", "write b")
	w.restart()
	w.wantStates(must(w.Turns(w.ctx, r.ThreadID, 0, 1))[0].Runs[0], "succeeded: succeeded succeeded succeeded")
	w.equal(must(w.CountApprovals(w.ctx, store.ApprovalFilter{})), 0)
	w.equal(must(w.RecentDecisions(w.ctx, store.ApprovalFilter{}, 10))[0].ID, cards[1].ID)
}

func TestACardSurvivesARestartAndTakesOneDecision(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("go", calls(`write {"name":"a"}`)))
	w.restart()
	again := w.card(w.settle(card.RunID))
	w.equal(again.ID+again.Digest, card.ID+card.Digest)

	const tabs = 8
	results := make(chan error)
	for range tabs {
		go func() { results <- w.try(card, agents.Decision{Verdict: agents.Approve}) }()
	}
	accepted := 0
	for range tabs {
		if err := <-results; err == nil {
			accepted++
		} else {
			w.wantRefused(err, agents.ErrConflict, "ada has already decided")
		}
	}
	w.equal(accepted, 1)
	w.wantStates(w.settle(card.RunID), "succeeded: succeeded")
	w.wantRan("write a")
}

func TestAnEditRunsAndTheRepeatAsksAgain(t *testing.T) {
	w := newWorld(t)
	r := w.chat("go", calls(`scale {"replicas":10}`), calls(`scale {"replicas":10}`))
	r = w.decideWith(w.card(r), withArgs(agents.Approve, `{"replicas":3}`))
	w.wantStates(r, "waiting: succeeded waiting")
	w.wantRan("scale 3")
	w.wantIn(w.told(), `changed the arguments to {"replicas":3}`)
	w.equal(r.Steps[0].Proposed, `{"replicas":10}`)
	w.equal(r.Steps[0].Args, `{"replicas":3}`)
	w.equal(w.card(r).Args, `{"replicas":10}`)
}

func TestACallInTheTextIsGatedAndOneInAResultIsNot(t *testing.T) {
	const fenced = "```json\n{\"name\":\"write\",\"arguments\":{\"name\":\"a\"}}\n```"
	w := newWorld(t)
	w.decide(w.card(w.chat("go", llmtest.Turn{Text: fenced})), agents.Approve)
	w.wantRan("write a")

	look := `look {"name":` + string(must(tool.Encode(fenced))) + `}`
	w.wantStates(w.chat("go", calls(look), llmtest.Turn{Text: "It says:\n" + fenced}), "succeeded: succeeded")
	w.wantRan("write a", "look "+fenced)
}

func TestMadeUpValuesAreLeftOutOrMarked(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("add grace", calls(`add {"name":"grace","city":"Paris","note":"a fine person"}`)))
	w.equal(card.Unsourced(), "[note]")
	w.equal(card.Call.LeftOut[0].Value, "Paris")
	w.equal(card.Call.Sources["name"], plan.FromPerson)
	w.decide(card, agents.Approve)
	w.wantRan("add grace//a fine person")
}

func TestAMadeUpFilterIsAQuestion(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("remove the admiral", calls(`remove {"name":"grace"}`)))
	w.equal(card.Kind, agents.KindQuestion)
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Approve}), agents.ErrInvalid, "answer")
	card = w.card(w.decideWith(card, withArgs(agents.Answer, `{"name":"alan"}`)))
	w.equal(card.Kind, agents.KindCall)
	w.wantRan()
	w.decide(card, agents.Approve)
	w.wantRan("remove [2]")
}

func TestACallThatTheServerLostIsRepaired(t *testing.T) {
	w := newWorld(t, smallModel)
	turn := calls(`write {"name":"a"}`)
	turn.Raw = `<tool_call>[{"name":"write","arguments":{"name":"a"}},{"name":"write","arguments":{"name":b"}}]</tool_call>`
	r := w.chat("write a and b", turn, llmtest.Turn{Text: `{"name":"b"}`})
	w.wantStates(r, "waiting: waiting waiting")
	w.equal(r.Open()[1].Args, `{"name":"b"}`)
}

func TestANewMessageWithdrawsTheOpenCard(t *testing.T) {
	w := newWorld(t)
	r := w.chat("go", calls(`write {"name":"a"}`))
	card := w.card(r)
	w.wantStates(w.followUp(r.ThreadID, "never mind"), "succeeded:")
	w.wantIn(w.told(), "tool: not run: withdrawn by a new message\nuser: never mind")
	w.equal(must(w.Approval(w.ctx, card.ID)).Status, agents.CardWithdrawn)
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Approve}), agents.ErrConflict, "new message")
	w.wantRan()
}

func TestBigIntegersReachTheToolWhole(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("go", calls(`scale {"replicas":1}`)))
	w.wantRefused(w.try(card, withArgs(agents.Approve, `{"replicas":9007199254740993.5}`)), agents.ErrInvalid, "replicas")
	card = w.card(w.decideWith(card, withArgs(agents.Edit, `{"replicas":9007199254740993}`)))
	w.restart()
	w.decide(card, agents.Approve)
	w.wantRan("scale 9007199254740993")

	// Ollama's client rounds a model's numbers, so there a refusal is right too.
	for _, card := range w.chat("go", calls(`scale {"replicas":9007199254740995}`)).Open() {
		w.equal(card.Args, `{"replicas":9007199254740995}`)
	}
}

func TestNonsenseGetsOneRepairAndThenAClearFailure(t *testing.T) {
	w := newWorld(t)
	r := w.chat("go", llmtest.Turn{}, llmtest.Turn{})
	w.wantStates(r, "failed:")
	w.wantIn(r.Error, "twice replied with nothing")
	w.wantStates(w.plan("go", llmtest.Turn{}, llmtest.Turn{}), "failed:")

	typed := newWorld(t, func(w *world) { w.setup.Tools, w.setup.Agents[0].Output = nil, must(tool.SchemaFor[sized]()) })
	r = typed.chat("go", llmtest.Turn{Text: "Three."}, llmtest.Turn{Text: "Three!"})
	typed.wantIn(states(r)+r.Error, "failed:", "output schema")
	r = typed.chat("go", llmtest.Turn{Text: "Three."}, llmtest.Turn{Text: `{"replicas":3}`})
	typed.equal(r.Output, `{"replicas":3}`)
}

func TestALoopOfReadsIsStoppedWithWhatItFound(t *testing.T) {
	asked := 0
	w := newWorld(t, func(w *world) {
		w.script = func(llm.Request) llmtest.Turn {
			asked++
			return calls([]string{`look {"name":"the logs"}`, `look {"name":"The logs."}`}[asked%2])
		}
	})
	r := w.chat("go")
	reply, _ := r.Reply()
	w.wantIn(r.Status+r.Error+reply, "failed", "nothing new", "notes on the logs")
	if len(w.ran()) > 5 {
		t.Errorf("%d reads", len(w.ran()))
	}
}

func TestEndlessNewCallsHitTheCap(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.script = func(req llm.Request) llmtest.Turn { return calls(fmt.Sprintf(`look {"name":"%d"}`, len(req.Messages))) }
	})
	w.wantIn(w.chat("go").Error, "after 20 rounds")
}

func TestALongThreadKeepsItsTaskAndSaysWhatWasLeftOut(t *testing.T) {
	w := newWorld(t, func(w *world) { w.model.Window = 2048 })
	r := w.chat("the task is to count sheep")
	for i := range 12 {
		r = w.followUp(r.ThreadID, fmt.Sprint("message ", i, strings.Repeat(" baa", 150)))
		w.wantIn(w.told(), systemPrompt, "count sheep", fmt.Sprint("message ", i))
	}
	if r.Trimmed.Turns == 0 || strings.Contains(w.told(), "user: message 0") || len(w.told()) > 2048*3 {
		t.Errorf("trimmed %+v, and sent %d bytes", r.Trimmed, len(w.told()))
	}
}

func TestAFailingToolIsReportedToTheModel(t *testing.T) {
	w := newWorld(t)
	w.failCalls(errors.New("the disk is full"))
	w.wantStates(w.chat("go", calls(`look {"name":"x"}`, `nothing {}`, `scale {"replicas":"many"}`)), "succeeded: failed failed failed")
	w.wantIn(w.told(), "the disk is full", `no tool named "nothing"`, "do not fit scale")
}

func TestALongCallRunsWholeAndIsShortenedForTheModel(t *testing.T) {
	w := newWorld(t, func(w *world) { w.model.Window = 2048 })
	long := strings.Repeat("é", 20_000)
	r := w.decide(w.card(w.chat("go", calls(`write {"name":"`+long+`"}`))), agents.Approve)
	w.wantRan("write " + long)
	w.wantIn(string(last(w.model.Requests()).Messages[2].Calls[0].Args), "bytes left out")
	w.equal([]any{r.Status, r.Trimmed.Texts}, "[succeeded true]")
}
