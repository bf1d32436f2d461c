package agents_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
)

// define puts a workflow in force, under the name "flow" unless another is given.
func (w *world) define(yaml string, name ...string) {
	w.t.Helper()
	d, problems := workflow.Parse(append(name, "flow")[0]+".yaml", []byte(yaml))
	w.ok(problems.Err())
	w.ok(d.Check(w.Catalogue()).Err())
	w.setup.Workflows = append(w.setup.Workflows[:len(w.setup.Workflows):len(w.setup.Workflows)], d)
	w.ok(w.Configure(w.setup))
}

func (w *world) defineAgent(name, yaml string) {
	w.t.Helper()
	w.setup.Agents = append(w.setup.Agents[:len(w.setup.Agents):len(w.setup.Agents)], must(spec.ParseAgent(name+".yaml", []byte(yaml))))
	w.ok(w.Configure(w.setup))
}

func (w *world) begin(input string) string {
	w.t.Helper()
	row, err := w.StartWorkflow(w.ctx, agents.Start{Workflow: "flow", Input: json.RawMessage(input), By: "ada", Origin: "api"})
	w.ok(err)
	return row.ID
}

func (w *world) flow(yaml, input string) *agents.Run {
	w.t.Helper()
	w.define(yaml)
	return w.settle(w.begin(input))
}

// answer is decide for a card that may be a child's.
func (w *world) answer(card *agents.Approval, verdict agents.Verdict) *agents.Run {
	w.t.Helper()
	w.ok(w.try(card, agents.Decision{Verdict: verdict}))
	return w.settle(card.Asker.Root)
}

func (w *world) ended(runID string) (r *agents.Run) {
	w.t.Helper()
	w.eventually("the run ends", func() bool { r = must(w.Run(w.ctx, runID)); return r.Ended() })
	return r
}

func cardOf(r *agents.Run, stepID string) *agents.Approval { return r.Step(stepID).Undecided() }

func TestWorkflowPassesValuesAndAsksForItsWrite(t *testing.T) {
	w := newWorld(t)
	w.defineAgent("summarizer", "input: {text: {type: string}}\nprompt: Sum up.")
	w.queue(llmtest.Turn{Text: "${{ input.n }}"})
	r := w.flow(`
input: {service: {type: string}, n: {type: integer}}
steps:
  - {id: notes, tool: look, args: {name: "${{ input.service }}.md"}}
  - {id: summary, agent: summarizer, input: {text: "${{ steps.notes.output }}"}}
  - {id: never, if: input.n < 0, tool: write, args: {name: x}}
  - {id: apply, if: "${{ input.n > 0 }}", tool: scale, args: {replicas: "${{ input.n }}"}}
  - {id: tell, tool: write, args: {name: "${{ steps.summary.output }}"}}
output: {said: "${{ steps.summary.output }}", n: "${{ steps.apply.output }}"}`, `{"service":"web","n":9007199254740993}`)
	w.wantStates(r, "waiting: succeeded succeeded skipped waiting")
	w.wantIn(w.told(), "user: text: notes on web.md")
	w.equal(w.card(r).Unsourced(), "[]")

	w.define("steps: [{id: other, tool: write, args: {name: edited}}]")
	w.restart()
	r = w.answer(w.card(r), agents.Approve)
	w.equal(w.card(r).Unsourced(), "[name]")
	r = w.answer(w.card(r), agents.Approve)
	w.wantRan("look web.md", "scale 9007199254740993", "write ${{ input.n }}")
	w.equal(r.Output, `{"n":9007199254740993,"said":"${{ input.n }}"}`)
	w.equal(len(w.model.Requests()), 1)
}

func TestWrongInputMakesNoRun(t *testing.T) {
	w := newWorld(t)
	w.define("input: {n: {type: integer}}\nsteps: [{id: a, value: 1}]")
	for input, words := range map[string]string{`{"n":"3"}`: "n: ", `{}`: `"n"`, `{"n":1,"m":2}`: `"m"`, `[]`: "object"} {
		_, err := w.StartWorkflow(w.ctx, agents.Start{Workflow: "flow", Input: json.RawMessage(input)})
		w.wantRefused(err, agents.ErrInvalid, words)
	}
	w.equal(w.runsWith(store.RunFilter{}), 0)
}

func TestOneKeyGivesOneRun(t *testing.T) {
	w := newWorld(t)
	w.define("input: {n: {type: integer}}\nsteps: [{id: a, tool: look, args: {name: x}}]")
	start := agents.Start{Workflow: "flow", Input: json.RawMessage(`{"n":1}`), Key: "k", By: "ada"}
	var ids sync.Map
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() { ids.Store(must(w.StartWorkflow(w.ctx, start)).ID, true) })
	}
	clients.Wait()
	for id := range ids.Range {
		w.settle(id.(string))
	}
	w.wantRan("look x")
	start.Input = json.RawMessage(`{"n":2}`)
	_, err := w.StartWorkflow(w.ctx, start)
	w.wantRefused(err, agents.ErrConflict, "other input")
}

const sideBySide = `
steps:
  - id: both
    parallel:
      left: [{id: a, tool: write, args: {name: a}}]
      right: [{id: b, tool: write, args: {name: b}}, {id: c, tool: look, args: {name: c}}]
output: ${{ steps.both.output }}`

func TestEachBranchHasItsOwnCard(t *testing.T) {
	w := newWorld(t)
	r := w.flow(sideBySide, "")
	w.equal(must(w.CountApprovals(w.ctx, store.ApprovalFilter{})), 2)
	begun, release := w.hold()
	w.ok(w.try(cardOf(r, "a"), agents.Decision{Verdict: agents.Approve}))
	<-begun
	w.ok(w.try(cardOf(r, "b"), agents.Decision{Verdict: agents.Approve}))
	w.eventually("the right branch ends while the left one works", func() bool { return len(w.ran()) == 3 })
	release()
	w.equal(w.settle(r.ID).Output, `{"left":"wrote a","right":"notes on c"}`)
}

func TestRejectionWithdrawsOtherBranchesAndCutsNoCallShort(t *testing.T) {
	w := newWorld(t)
	r := w.flow(sideBySide, "")
	w.wantStates(w.answer(cardOf(r, "a"), agents.Reject), "cancelled: rejected rejected skipped")

	r = w.settle(w.begin(""))
	begun, release := w.hold()
	w.ok(w.try(cardOf(r, "b"), agents.Decision{Verdict: agents.Approve}))
	<-begun
	w.ok(w.try(cardOf(r, "a"), agents.Decision{Verdict: agents.Reject}))
	release()
	r = w.settle(r.ID)
	w.wantStates(r, "cancelled: rejected rejected succeeded")
	w.equal(r.Error, "ada rejected step a")
	w.wantRan("write b")
}

func TestLoopsNameTheirRoundsAndKeepTheirOrder(t *testing.T) {
	w := newWorld(t)
	r := w.flow(`
input: {names: {type: array, items: {type: string}}}
steps:
  - {id: base, value: "-"}
  - id: each
    for_each: ${{ input.names }}
    concurrency: 2
    steps:
      - {id: apply, tool: write, args: {name: "${{ item }}${{ steps.base.output }}${{ index }}"}}
      - {id: inner, for_each: [1, 2], steps: [{id: sum, value: "${{ steps.apply.output }} ${{ item }}"}]}`, `{"names":["a","b","c"]}`)
	w.equal(len(r.Open()), 2)
	r = w.answer(cardOf(r, "each[1].apply"), agents.Approve)
	w.restart()
	r = w.answer(cardOf(r, "each[2].apply"), agents.Approve)
	r = w.answer(cardOf(r, "each[0].apply"), agents.Approve)
	w.equal(r.Output, `[["wrote a-0 1","wrote a-0 2"],["wrote b-1 1","wrote b-1 2"],["wrote c-2 1","wrote c-2 2"]]`)
	w.equal(w.settle(w.begin(`{"names":[]}`)).Output, "[]")
}

func TestRetryAndFailureBranch(t *testing.T) {
	w := newWorld(t)
	var tries atomic.Int32
	w.inCalls(func(_ context.Context, call string) error {
		if call == "look flaky" && tries.Add(1) < 3 || call == "look broken" {
			return errors.New("no answer")
		}
		return nil
	})
	r := w.flow(`
steps:
  - {id: flaky, tool: look, args: {name: flaky}, retry: {attempts: 3, backoff: 5ms}}
  - id: broken
    tool: look
    args: {name: broken}
    retry: {attempts: 2, backoff: 5ms}
    on_failure: [{id: tell, tool: look, args: {name: "${{ steps.broken.error }}"}}]
  - {id: ignored, tool: look, args: {name: broken}, on_failure: continue}
  - {id: last, tool: look, args: {name: broken}}
  - {id: never, tool: look, args: {name: never}}`, "")
	w.wantStates(r, "failed: succeeded failed succeeded failed failed")
	w.equal(r.Error, "step last failed: no answer")
	w.wantRan("look flaky", "look flaky", "look flaky", "look broken", "look broken", "look no answer", "look broken", "look broken")
}

func TestAStepThatHadAnEffectIsNotRetried(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
	w.define("steps: [{id: a, tool: write, args: {name: a}}, {id: b, for_each: '${{ steps.a.output }}', steps: [{id: c, value: 1}]}]", "inner")
	r := w.flow("steps: [{id: sub, workflow: inner, retry: {backoff: 1ms}}]", "")
	w.wantIn(r.Error, "step sub failed", "not a list")
	w.wantRan("write a")
}

func TestQuestionsTakeTypedAnswersAndTimeOut(t *testing.T) {
	w := newWorld(t)
	r := w.flow(`
steps:
  - {id: size, ask: How many, answer: {n: {type: integer}}}
  - {id: why, ask: "Why ${{ steps.size.output.n }}?", timeout: 30ms, on_failure: continue}
output: ${{ [steps.size.output.n, steps.why.status] }}`, "")
	w.wantRefused(w.try(w.card(r), withArgs(agents.Answer, `{"n":"x"}`)), agents.ErrInvalid, "n: ")
	w.ok(w.try(w.card(r), withArgs(agents.Answer, `{"n":4}`)))
	r = w.ended(r.ID)
	w.equal(r.Output, `[4,"failed"]`)
	w.equal([]any{r.Step("why").Card.Question.Text, r.Step("why").Card.Status}, "[Why 4? expired]")
}

func TestChildrensCardsShowOnTheRootAndCancelReachesThem(t *testing.T) {
	w := newWorld(t)
	w.defineAgent("writer", "prompt: Write.\ntools: [write]")
	w.define("steps: [{id: ask, agent: writer, message: Write a}]", "inner")
	w.queue(calls(`write {"name":"a"}`))
	r := w.flow("steps: [{id: sub, workflow: inner}]", "")
	w.wantStates(r, "waiting: waiting")
	w.equal(w.runsWith(store.RunFilter{Status: "waiting"}), 1)
	card := w.card(r)
	w.restart()
	w.equal(w.answer(card, agents.Approve).Output, `"Finished."`)

	w.queue(calls(`write {"name":"b"}`))
	r = w.settle(w.begin(""))
	card = w.card(r)
	w.equal(must(w.Cancel(w.ctx, r.ID, "ada")).Status, "cancelled")
	w.equal(must(w.Run(w.ctx, card.RunID)).Status, "cancelled")
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Approve}), agents.ErrConflict, "withdrawn")
	w.wantRan("write a")
}

func TestTimeLimitWithdrawsWhatIsInside(t *testing.T) {
	w := newWorld(t)
	w.define("steps: [{id: a, tool: write, args: {name: a}}]", "inner")
	for _, step := range []string{"workflow: inner", "for_each: [1], steps: [{id: a, workflow: inner}]", "parallel: {x: [{id: a, tool: write, args: {name: a}}]}"} {
		w.define("steps: [{id: slow, timeout: 40ms, " + step + "}]")
		r := w.ended(w.begin(""))
		w.equal(r.Status, "failed")
		w.wantIn(r.Error, "step slow did not end within")
		w.equal(must(w.CountApprovals(w.ctx, store.ApprovalFilter{})), 0)
	}
	w.wantRan()
}

func TestAnAgentAsksAnother(t *testing.T) {
	w := newWorld(t)
	w.defineAgent("clerk", "prompt: Keep records.\ntools: [add]")
	w.defineAgent("boss", "prompt: Delegate.\ntools: [ask_clerk, write]")
	w.queue(calls(`ask_clerk {"message":"Add Grace from Paris"}`, `write {"name":"log"}`), calls(`add {"name":"Grace","city":"Paris"}`))
	r := w.settle(w.post(agents.Request{Agent: "boss", Text: "Add Grace, and log it"}).ID)
	w.equal(len(r.Open()), 2)
	own, childs := r.Open()[0], r.Open()[1]
	w.equal(childs.Args, `{"name":"Grace"}`) // the city gained no source by being passed on
	w.answer(childs, agents.Approve)
	r = w.answer(own, agents.Reject)
	w.wantStates(r, "succeeded: succeeded rejected")
	w.wantRan("add Grace//")
	w.equal(r.HadEffect(), true)
}

func TestAgentsThatAskEachOtherAreStopped(t *testing.T) {
	w := newWorld(t)
	w.defineAgent("echo", "prompt: Ask.\ntools: [ask_echo]")
	for range agents.MaxDepth + 1 {
		w.queue(calls(`ask_echo {"message":"again"}`))
	}
	w.wantStates(w.settle(w.post(agents.Request{Agent: "echo", Text: "go"}).ID), "succeeded: succeeded")
	w.equal(len(w.model.Requests()), 2*(agents.MaxDepth+1))
}

func TestRunAgainKeepsEarlierResultsAndAsksAfresh(t *testing.T) {
	w := newWorld(t)
	r := w.flow(`
steps:
  - {id: a, tool: write, args: {name: a}}
  - {id: each, for_each: [x, y, z], steps: [{id: b, tool: look, args: {name: "${{ item }}"}}]}
  - {id: c, tool: write, args: {name: "${{ steps.a.output }}"}}`, "")
	r = w.answer(w.card(w.answer(w.card(r), agents.Approve)), agents.Approve)
	again := w.settle(must(w.RunAgain(w.ctx, r.ID, "each[1].b", "ada", "api")).ID)
	w.equal([]any{again.Step("a").Kept, w.card(again).StepID}, "[true c]")
	w.wantRan("write a", "look x", "look y", "look z", "write wrote a", "look y")
}

func TestInterruptedWorkflowStepIsUnknown(t *testing.T) {
	w := newWorld(t)
	r := w.flow(sideBySide, "")
	begun := w.hang()
	w.ok(w.try(cardOf(r, "a"), agents.Decision{Verdict: agents.Approve}))
	<-begun
	w.restart()
	r = w.answer(cardOf(r, "b"), agents.Approve)
	w.equal(w.card(r).Kind, agents.KindOutcome)
	w.equal(w.answer(w.card(r), agents.Done).Status, "succeeded")
	w.wantRan("write a", "write b", "look c")
}

func TestSchedulesFireOnceATickAndMakeUpOne(t *testing.T) {
	w := newWorld(t)
	tick := func(name string) string {
		return fmt.Sprintf("schedule: {cron: '0 9 * * *', timezone: Europe/Oslo}\nsteps: [{id: a, tool: write, args: {name: %s}}]", name)
	}
	serve := func() {
		ctx, stop := context.WithCancel(w.ctx)
		var schedulers sync.WaitGroup
		for range 2 {
			schedulers.Go(func() { w.RunSchedules(ctx) })
		}
		w.eventually("the schedule is up to date", func() bool {
			return must(w.db.Schedules(w.ctx))["flow"].LastTick.Year() > 2020
		})
		stop()
		schedulers.Wait()
	}
	for _, version := range []string{"first", "second", "third"} {
		w.define(tick(version))
		serve()
	}
	w.equal(w.runsWith(store.RunFilter{}), 0)

	stored := must(w.db.Schedules(w.ctx))["flow"]
	down := stored
	down.LastTick = stored.LastTick.AddDate(-20, 0, 0)
	w.ok(w.db.Write(w.ctx, func(tx *store.Tx) error { return tx.MoveSchedule(down, stored.LastTick) }))
	w.restart()
	serve()
	runs := must(w.Runs(w.ctx, store.RunFilter{}, store.Page{})).Items
	w.equal(len(runs), 1)
	card := w.card(w.settle(runs[0].ID))
	w.equal([]string{string(card.Args), card.Asker.Origin}, `[{"name":"third"} schedule]`)
}

func TestLongWorkflowsEnd(t *testing.T) {
	w := newWorld(t)
	var yaml strings.Builder
	yaml.WriteString("steps:\n- {id: s0, value: 0}\n")
	for i := 1; i < 1000; i++ {
		fmt.Fprintf(&yaml, "- {id: s%d, value: '${{ steps.s%d.output + 1 }}'}\n", i, i-1)
	}
	w.equal(w.flow(yaml.String(), "").Output, "999")
	w.wantIn(w.flow("steps: [{id: a, for_each: '${{ 0..10000 }}', steps: [{id: b, value: 1}]}]", "").Error, "up to 10000 items")
}

func TestARetriedCallIsNeverCalledFailedBecauseItsSiblingWasRejected(t *testing.T) {
	w := newWorld(t)
	r := w.flow(`steps: [{id: p, parallel: {x: [{id: a, tool: write, args: {name: a}}], y: [{id: b, tool: write, args: {name: b}}]}}]`, "{}")
	w.failCalls(tool.ErrOutcomeUnknown)
	r = w.answer(r.Step("a").Card, agents.Approve)
	r = w.answer(r.Step("b").Card, agents.Reject)
	w.wantStates(w.answer(r.Step("a").Outcome, agents.Retry), "waiting: running unknown rejected")
}
