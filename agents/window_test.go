package agents_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/tool"
)

func offered(req llm.Request, name string) bool {
	return slices.ContainsFunc(req.Tools, func(t llm.Tool) bool { return t.Name == name })
}

func TestALongResultCanBeSearchedAndPaged(t *testing.T) {
	var log strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&log, "request %d took long\n", i)
	}
	w := newWorld(t, func(w *world) {
		w.setup.Tools = append(w.setup.Tools, tool.Func("logs", "Logs.", func(context.Context, struct{}) (map[string]string, error) {
			return map[string]string{"stdout": log.String()}, nil
		}, tool.ReadOnly()))
	})
	r := w.chat("find it", calls(`logs {}`), calls(`read_result {"search":"REQUEST 15000 "}`))
	requests := w.model.Requests()
	w.equal([]bool{offered(requests[0], agents.ReadResultTool), offered(requests[1], agents.ReadResultTool)}, "[false true]")
	w.equal(r.Steps[1].Output, `"15001: request 15000 took long\n"`)
	id := requests[1].Messages[3].CallID
	w.wantIn(w.told(), "read_result", id)

	r = w.followUp(r.ThreadID, "and from 100?", calls(`read_result {"line":100,"id":"`+id+`"}`))
	w.wantIn(tool.Text(r.Steps[0].Output), "100: request 99 ", "There is more from line")
	w.wantStates(w.chat("another thread", calls(`read_result {"id":"`+id+`"}`)), "succeeded: failed")
}

func TestOldTurnsAreSummarisedAndThePrefixSeldomChanges(t *testing.T) {
	w := newWorld(t, func(w *world) { w.model.Window = 4096 })
	r, changes := w.chat("the task is to count sheep"), 0
	const turns = 40
	for i := range turns {
		before := last(w.model.Requests()).Messages
		r = w.followUp(r.ThreadID, fmt.Sprint("sheep ", i, " is called Dolly.", strings.Repeat(" baaa", 80)))
		if now := last(w.model.Requests()).Messages; len(now) < len(before) || fmt.Sprint(now[:len(before)]) != fmt.Sprint(before) {
			changes++
		}
	}
	w.wantIn(w.told(), "count sheep", fmt.Sprint("- User: sheep ", r.Trimmed.Turns-2, " is called Dolly."))
	if r.Trimmed.Summarised == 0 || changes > turns/5 {
		t.Errorf("trimmed %+v, and the prefix changed %d times", r.Trimmed, changes)
	}
}

func TestDenseTextIsCountedByItsTokens(t *testing.T) {
	w := newWorld(t, func(w *world) { w.model.Window = 2048 })
	w.chat(strings.Repeat("1,", 20_000))
	if sent := strings.Count(w.told(), "1,") * 2; sent > 2048 || sent < 200 {
		t.Errorf("%d bytes, a token each, were sent to a window of 2,048", sent)
	}
}

func TestEachRoleMayHaveItsOwnModel(t *testing.T) {
	critic := llmtest.New(func(llm.Request) llmtest.Turn { return llmtest.Turn{Text: `{"name":"filled"}`} })
	w := newWorld(t)
	w.setup.Servers = map[string]llm.Server{"ollama": w.setup.Servers["ollama"], "other": critic}
	w.defineAgent("split", "prompt: Work.\ntools: [look, write]\nroles: {executor: 'other:big'}")
	w.queue(calls(`look {"name":"a"}`), calls(`write {"name":"about RESULT_OF_STEP_1"}`))
	r := w.settle(w.post(agents.Request{Agent: "split", Text: "look at a, and write about it", Mode: agents.ModePlan}).ID)
	w.equal([]any{string(w.card(r).Args), len(critic.Requests()), last(r.Exchanges).Model, r.Exchanges[0].Model}, `[{"name":"filled"} 1 other:big ollama:scripted]`)
}
