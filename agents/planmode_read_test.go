package agents_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/files"
)

func TestEightRightCallsAllRunInAnyLanguageAndAnyGrouping(t *testing.T) {
	names := []string{"a.go", "b.go", "c.go"}
	var reads, edits []string
	for _, name := range names {
		reads = append(reads, `read_file {"path":"svc/`+name+`"}`)
		edits = append(edits, `edit_file {"new":"Fetch","old":"Get","path":"svc/`+name+`"}`)
	}
	all := slices.Concat(reads, edits, []string{`run_tests {}`, `commit {"name":"Rename Get to Fetch"}`})
	for _, request := range []string{
		"In a.go, b.go and c.go rename the getter to Fetch, then run the tests and commit.",
		"Benenne in a.go, b.go und c.go den Getter in Fetch um, führe die Tests aus und committe.",
		"把a.go、b.go和c.go里的取值函数改名为Fetch，然后运行测试并提交。",
	} {
		for _, perTurn := range []int{1, 3, 8} {
			dir := t.TempDir()
			workspace := must(files.Open(dir))
			w := newWorld(t, func(w *world) {
				w.setup.Tools = append(workspace.Tools(),
					tool.Func("run_tests", "Run the tests.", func(context.Context, struct{}) (string, error) { return "ok", nil }),
					tool.Func("commit", "Commit.", func(context.Context, named) (string, error) { return "committed", nil }))
			})
			t.Cleanup(func() { w.ok(workspace.Close()) })
			w.ok(os.Mkdir(filepath.Join(dir, "svc"), 0o700))
			for _, name := range names {
				w.ok(os.WriteFile(filepath.Join(dir, "svc", name), []byte("func Get()\n"), 0o600))
			}
			for turn := range slices.Chunk(all, perTurn) {
				w.queue(calls(turn...))
			}
			r := w.plan(request)
			w.wantStates(r, "waiting: succeeded succeeded succeeded waiting pending pending pending pending")
			w.equal(fmt.Sprint(w.card(r).Asker.Position, w.card(r).Asker.Of, w.card(r).Call.Changes, w.card(r).Asker.Objections), "4 8 [] []")
			for len(r.Open()) > 0 {
				r = w.decide(w.card(r), agents.Approve)
			}
			var ran []string
			for _, s := range r.Steps {
				ran = append(ran, s.Call.Tool+" "+string(s.Args))
			}
			w.wantStates(r, "succeeded:"+strings.Repeat(" succeeded", 8))
			w.equal(ran, all)
			w.equal(string(must(os.ReadFile(filepath.Join(dir, "svc", "c.go")))), "func Fetch()\n")
		}
	}
}

func TestAnEffectThatFollowsAResultAsksWhateverAllowsIt(t *testing.T) {
	const look, write = `look {"name":"x"}`, `write {"name":"a"}`
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
	w.wantStates(w.plan("go", calls(look, write)), "succeeded: succeeded succeeded")
	w.wantStates(w.chat("go", calls(look), calls(write)), "succeeded: succeeded succeeded")

	r := w.plan("go", calls(look), calls(write))
	w.restart()
	card := w.card(w.settle(r.ID))
	w.wantIn(card.Why, "after a read")
	w.failCalls(errors.New("the disk is full"))
	r = w.decide(card, agents.Approve)
	w.wantIn(r.Error, "step 2 failed")
	w.inCalls(nil)
	w.wantStates(w.retry(r), "waiting: waiting")
}

func TestAGrantDoesNotCoverAnEffectThatFollowsAResult(t *testing.T) {
	w := newWorld(t)
	r := w.decideWith(w.card(w.chat("go", calls(`write {"name":"a"}`))), agents.Decision{Verdict: agents.Approve, Grant: true})
	w.queue(calls(`look {"name":"x"}`), calls(`write {"name":"b"}`))
	r = w.settle(w.post(agents.Request{ThreadID: r.ThreadID, Text: "more", Mode: agents.ModePlan}).ID)
	w.equal(w.card(r).Grantable, "")
	w.wantRan("write a", "look x")
}

func TestASubAgentThatIsAskedAfterAReadAsksToo(t *testing.T) {
	w := newWorld(t)
	clerk := &spec.Agent{Name: "clerk", Prompt: "File it.", Tools: []string{"write"}}
	w.setup.Agents[0].Tools = append(w.setup.Agents[0].Tools, clerk.ToolName())
	w.setup.Agents = append(w.setup.Agents, clerk)
	w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
	r := w.plan("go", calls(`look {"name":"x"}`), calls(clerk.ToolName()+` {"message":"write a"}`), calls(`write {"name":"a"}`))
	w.wantIn(w.card(r).Why, "after a read")
	asText := llmtest.Turn{Text: `{"name":"ask_clerk","arguments":{"message":"write a"}}`}
	w.wantIn(w.card(w.chat("go", asText, calls(`write {"name":"a"}`))).Why, "as text")
}

func TestAPlanThatFallsShortDoesNotEndAsDone(t *testing.T) {
	refuse := func(context.Context, named) (tool.Prepared, error) {
		return tool.Prepared{}, errors.New("it is locked")
	}
	open := func() *world {
		w := newWorld(t, func(w *world) {
			w.setup.Agents[0].MaxRounds = 4
			w.setup.Tools = append(w.setup.Tools, tool.Func("drop", "Drop.", func(context.Context, named) (bool, error) { return true, nil }, tool.WithPrepare(refuse)))
		})
		w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
		return w
	}
	write, look := calls(`write {"name":"a"}`), calls(`look {"name":"x"}`)
	for want, turns := range map[string][]llmtest.Turn{
		"stopped after 4 steps": slices.Repeat([]llmtest.Turn{write}, 5),
		"length limit":          {write, {Text: "And then", Truncated: true}},
		"it is locked":          {calls(`drop {"name":"x"}`), look, {Text: "I dropped it."}},
		"after 4 rounds":        slices.Repeat([]llmtest.Turn{calls(`look {"name":"x"}`, `drop {"name":"x"}`)}, 40),
	} {
		w := open()
		r := w.plan("go", turns...)
		w.wantIn(r.Status+r.Error, "failed", want)
	}
	w := open()
	w.wantIn(string(w.plan("write and mail it", write, llmtest.Turn{Text: "I cannot send mail."}).Output), "Done.", "cannot send mail")
}

func TestACallInTheTextAsksWhateverAllowsIt(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
	card := w.card(w.chat("go", llmtest.Turn{Text: "<function=write>\n<parameter=name>\na\n</parameter>\n</function>"}))
	w.equal(card.Args, `{"name":"a"}`)
	w.equal(card.Call.Changes[0].By, plan.TextCall)
	w.wantStates(w.chat("go", llmtest.Turn{Text: `{"name":"look","arguments":{"name":"x"}}`}), "succeeded: succeeded")
}

func TestAReadThatFailsGoesBackToThePlannerAndHoldsUpWhatCountedOnIt(t *testing.T) {
	w := newWorld(t)
	w.inCalls(func(_ context.Context, call string) error {
		return map[string]error{"look x": errors.New("no x here")}[call]
	})
	r := w.plan("go", calls(`look {"name":"x"}`, `write {"name":"a"}`), llmtest.Turn{Text: "There is no x."})
	w.wantStates(r, "failed: failed")
	w.wantIn(r.Error+string(r.Output)+w.told(), "step 1 failed: no x here", "There is no x.", "Failed: no x here")

	r = w.plan("go", calls(`look {"name":"x"}`), calls(`look {"name":"y"}`), calls(`write {"name":"a"}`))
	w.wantStates(w.decide(w.card(r), agents.Approve), "succeeded: failed succeeded succeeded")
}

func TestPollingIsNoLoopAndRoundsCanBeRaised(t *testing.T) {
	for _, mode := range []string{agents.ModeChat, agents.ModePlan} {
		for _, c := range []struct {
			rounds, polls int
			changes       bool
			failure       string
		}{{0, 8, false, ""}, {0, 15, true, ""}, {0, 15, false, "nothing new"}, {0, 30, true, "after 20 rounds"}, {70, 30, false, ""}} {
			asked := 0
			status := func(context.Context, struct{}) (string, error) {
				return map[bool]string{true: fmt.Sprint(asked, "%"), false: "pending"}[c.changes], nil
			}
			w := newWorld(t, func(w *world) {
				w.setup.Tools = []*tool.Tool{tool.Func("status", "Tell the status.", status, tool.ReadOnly())}
				w.setup.Agents[0].MaxRounds = c.rounds
				w.script = func(llm.Request) llmtest.Turn {
					if asked++; asked > c.polls {
						return llmtest.Turn{Text: "It is up."}
					}
					return calls("status {}")
				}
			})
			r := w.settle(w.post(agents.Request{Text: "wait for it", Mode: mode}).ID)
			w.wantIn(r.Error, c.failure)
			w.equal(r.Error == "", c.failure == "")
			w.equal(strings.Contains(r.Error, "stronger"), false)
		}
	}
}

func TestAFailedWriteIsNotMadeGoodByOneToAnotherFile(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "write", Action: policy.Allow})
	w.inCalls(func(_ context.Context, call string) error {
		return map[string]error{"write svc/a": errors.New("disk full")}[call]
	})
	w.equal(w.chat("fix both", calls(`write {"name":"svc/a"}`), calls(`write {"name":"svc/b"}`)).Result, "incomplete")
}
