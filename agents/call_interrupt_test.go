package agents_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// interrupted approves a write, and crashes once it has had its effect.
func (w *world) interrupted(call string) *agents.Run {
	w.t.Helper()
	card := w.card(w.chat("go on with grace", calls(call)))
	begun := w.hang()
	w.ok(w.try(card, agents.Decision{Verdict: agents.Approve}))
	<-begun
	w.restart()
	return w.settle(card.RunID)
}

// stalled is a reply that stops before its chunk number at, until it is resumed or dropped.
func stalled(at int, chunks ...string) (turn llmtest.Turn, reached, dropped, resume chan struct{}) {
	reached, dropped, resume = make(chan struct{}), make(chan struct{}), make(chan struct{})
	return llmtest.Turn{Chunks: chunks, Pause: func(ctx context.Context, chunk int) {
		if chunk != at {
			return
		}
		close(reached)
		select {
		case <-resume:
		case <-ctx.Done():
			close(dropped)
		}
	}}, reached, dropped, resume
}

func TestACrashDuringAWriteAsksAPerson(t *testing.T) {
	for verdict, want := range map[agents.Verdict]struct {
		states, told string
		calls        int
	}{
		agents.Done:  {"succeeded: succeeded", "confirmed that it had its effect", 1},
		agents.Fail:  {"succeeded: failed", "marked as failed by ada", 1},
		agents.Retry: {"succeeded: succeeded", "wrote a", 2},
	} {
		w := newWorld(t)
		r := w.interrupted(`write {"name":"a"}`)
		w.wantStates(r, "waiting: unknown")
		w.restart()
		w.wantRan("write a")
		w.equal(w.card(r).Kind, agents.KindOutcome)
		w.wantStates(w.decide(w.card(r), verdict), want.states)
		w.wantIn(w.told(), want.told)
		w.equal(len(w.ran()), want.calls)
	}
}

func TestAnInterruptedCallIsNeverReportedAsNotRun(t *testing.T) {
	w := newWorld(t)
	r := w.interrupted(`remove {"name":"grace"}`)
	w.changeTarget()
	w.decide(w.card(w.decide(w.card(r), agents.Retry)), agents.Skip)
	w.wantIn(w.told(), "Outcome unknown")
}

func TestAnIdempotentCallIsRepeatedWithItsKey(t *testing.T) {
	w := newWorld(t, func(w *world) { w.toolNamed("write").Idempotent = true })
	w.wantStates(w.interrupted(`write {"name":"a"}`), "succeeded: succeeded")
	w.wantRan("write a", "write a")
	w.equal(w.keys[0], w.keys[1])
}

func TestAReadThatKeepsCrashingIsGivenUp(t *testing.T) {
	w := newWorld(t)
	w.queue(calls(`look {"name":"x"}`))
	begun := w.hang()
	id := w.post(agents.Request{Text: "go"}).ID
	for attempt := 1; attempt <= 3; attempt++ {
		<-begun
		w.eventually("the read is on record", func() bool { return len(must(w.Run(w.ctx, id)).Steps) > 0 })
		w.crash()
		begun = w.hang()
		w.start()
	}
	w.wantStates(w.settle(id), "succeeded: failed")
	w.equal(len(w.ran()), 3)
}

func TestATimeOutIsUnknownUntilTheResultComes(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.toolNamed("write").Timeout, w.toolNamed("look").Timeout = time.Millisecond, time.Millisecond
	})
	_, release := w.hold()
	r := w.decide(w.card(w.chat("go", calls(`write {"name":"a"}`))), agents.Approve)
	w.wantStates(r, "waiting: unknown")
	card := w.card(r)
	release()
	w.eventually("the run ends", func() bool { return w.settle(r.ID).Ended() })
	w.wantStates(w.settle(r.ID), "succeeded: succeeded")
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Retry}), agents.ErrConflict, "finished after all")
	w.wantRan("write a")

	w.hang()
	w.wantStates(w.chat("go", calls(`look {"name":"x"}`)), "succeeded: failed")
	w.wantIn(w.told(), "time limit")
}

func TestAReloadSeesTheWordsSoFar(t *testing.T) {
	var words []string
	for i := range 200 {
		words = append(words, fmt.Sprintf("w%d ", i+1))
	}
	w := newWorld(t)
	turn, _, _, resume := stalled(50, words...)
	w.queue(turn)
	row := w.post(agents.Request{Text: "count"})
	w.eventually("fifty words", func() bool { return w.Partial(row.ID).Text == strings.Join(words[:50], "") })
	live := w.Subscribe(agents.TopicTokens(row.ThreadID))
	defer live.Close()
	_, err := w.Send(w.ctx, agents.Request{ThreadID: row.ThreadID, Text: "hurry"})
	w.wantRefused(err, agents.ErrConflict, "still working")
	close(resume)
	<-live.Ready
	reply, _ := w.settle(row.ID).Reply()
	w.equal(reply+" ", strings.Join(words, ""))
	w.equal(len(w.model.Requests()), 1)
}

func TestStopClosesTheStreamAndKeepsItsText(t *testing.T) {
	w := newWorld(t)
	turn, _, dropped, _ := stalled(1, "So far", " and never")
	w.queue(turn)
	row := w.post(agents.Request{Text: "go"})
	w.eventually("the first words", func() bool { return w.Partial(row.ID).Text != "" })
	r := must(w.Cancel(w.ctx, row.ID, "ada"))
	<-dropped
	w.wantStates(r, "cancelled:")
	w.equal(fmt.Sprintln(r.Reply()), "So far false\n")
	w.equal(last(must(w.ExportThread(w.ctx, row.ThreadID)).Messages).Partial, true)
}

func TestCancelWithdrawsCardsAndLeavesACutCallUnknown(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	w.decide(r.Steps[1].Card, agents.Approve)
	begun := w.hang()
	w.ok(w.try(w.card(r), agents.Decision{Verdict: agents.Approve}))
	<-begun
	w.wantStates(must(w.Cancel(w.ctx, r.ID, "ada")), "cancelled: unknown skipped skipped")
	w.wantRefused(w.try(r.Steps[2].Card, agents.Decision{Verdict: agents.Approve}), agents.ErrConflict, "stopped by ada")
	w.wantStates(must(w.Cancel(w.ctx, r.ID, "ada")), "cancelled: unknown skipped skipped")
	w.wantRan("write a")

	_, err := w.Cancel(w.ctx, w.chat("hello").ID, "ada")
	w.wantRefused(err, agents.ErrConflict, "succeeded")
}

func TestShutdownWaitsForACallAndStartsNoOther(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, b and c", threeWrites())
	w.decide(r.Steps[1].Card, agents.Approve)
	begun, release := w.hold()
	w.ok(w.try(w.card(r), agents.Decision{Verdict: agents.Approve}))
	<-begun
	go func() {
		_, _ = w.Wait(w.ctx, r.ID) // returns once the engine is stopping
		release()
	}()
	w.Shutdown(w.ctx)
	w.wantStates(must(w.Run(w.ctx, r.ID)), "running: succeeded pending pending")
	w.restart()
	w.wantStates(w.settle(r.ID), "waiting: succeeded succeeded waiting")
	w.wantRan("write a", "write b")
}

func TestAModelRequestIsMadeAgainAfterARestart(t *testing.T) {
	w := newWorld(t)
	turn, reached, _, _ := stalled(1, "Half", " more")
	w.queue(turn)
	id := w.post(agents.Request{Text: "go"}).ID
	<-reached
	w.eventually("the request is on record", func() bool { return len(must(w.Run(w.ctx, id)).Exchanges) > 0 })
	w.restart()
	r := w.settle(id)
	w.equal(r.Output, `"Finished."`)
	w.wantIn(r.Exchanges[0].Error, "stopped before")
}

func TestARejectionWhileTheExecutorWorksHaltsThePlan(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a, about it, and c", calls(`write {"name":"a"}`), calls(`write {"name":"about RESULT_OF_STEP_1"}`, `write {"name":"c"}`))
	turn, reached, _, resume := stalled(0, `{"name":`)
	turn.CutOff = true
	w.queue(turn)
	w.ok(w.try(w.card(r), agents.Decision{Verdict: agents.Approve}))
	<-reached
	w.ok(w.try(r.Steps[2].Card, agents.Decision{Verdict: agents.Reject}))
	close(resume)
	w.wantStates(w.settle(r.ID), "cancelled: succeeded skipped rejected")
}
