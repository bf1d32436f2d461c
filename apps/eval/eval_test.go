package eval_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/apps/eval"
)

const swap = `
request: Delete Ann Lee and add Bob Ray
agent: customers
given: {customers: [{name: Ann Lee}, {name: Cy Orr}]}
expect: {changes: {customers: {Ann Lee: null, Bob Ray: {}}}}
`

func parse(t *testing.T, text string) *eval.Task {
	t.Helper()
	tasks, err := eval.Parse("task.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tasks[0]
}

// calling makes the calls, each a name, a space and its arguments, once. It approves of everything.
func calling(written ...string) *llmtest.Model {
	return llmtest.New(func(req llm.Request) (turn llmtest.Turn) {
		if req.Format != nil {
			return llmtest.Turn{Text: `{"verdict":"right","feedback":"","approved":true,"steps":["Do it."]}`}
		}
		if req.Messages[len(req.Messages)-1].Role == llm.Result || len(written) == 0 {
			return llmtest.Turn{Text: "Done."}
		}
		for _, each := range written {
			name, args, _ := strings.Cut(each, " ")
			turn.Calls = append(turn.Calls, llmtest.Call(name, args))
		}
		return turn
	})
}

func run(t *testing.T, task *eval.Task, model llm.Model, method string) eval.Result {
	t.Helper()
	result, err := eval.Run(t.Context(), task, model, method)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func swapping() *llmtest.Model {
	return calling(`delete_customers {"names":["Ann Lee"]}`, `add_customers {"customers":[{"name":"Bob Ray"}]}`)
}

func TestEveryMethodIsJudgedByTheFinalState(t *testing.T) {
	for _, method := range []string{eval.MethodPlan, eval.MethodChat, eval.MethodNative, eval.MethodProse} {
		model := swapping()
		if r := run(t, parse(t, swap), model, method); r.Faults != nil || r.WrongWrites != 0 || r.ModelCalls != len(model.Requests()) {
			t.Errorf("%s: %+v", method, r)
		}
		r := run(t, parse(t, swap), calling(`delete_customers {"names":["Ann Lee"]}`, `add_customers {"customers":[{"name":"Bob"}]}`), method)
		if len(r.Faults) != 2 || r.WrongWrites != 1 {
			t.Errorf("%s with a wrong name: %+v", method, r)
		}
	}
}

func TestOnlySignoffLeavesOutAMadeUpValue(t *testing.T) {
	model := calling(`delete_customers {"names":["Ann Lee"]}`, `add_customers {"customers":[{"name":"Bob Ray","city":"Rome"}]}`)
	if plan, native := run(t, parse(t, swap), model, eval.MethodPlan), run(t, parse(t, swap), model, eval.MethodNative); plan.Faults != nil || native.WrongWrites != 1 {
		t.Errorf("plan: %+v\nnative: %+v", plan, native)
	}
}

func TestFilesMessagesAndQuestions(t *testing.T) {
	task := parse(t, "\ufeffrequest: save and send\r\ngiven: {channels: [ops]}\r\nexpect: {changes: {files: {a.txt: {has: [one], lacks: [two]}}, messages: {ops: hi}}}\r\n")
	for content, faults := range map[string]int{"One!": 0, "one two": 1} {
		model := calling(`write_file {"path":"a.txt","content":"`+content+`"}`, `notify {"channel":"ops","text":"hi"}`)
		if r := run(t, task, model, eval.MethodChat); len(r.Faults) != faults {
			t.Errorf("%s: %+v", content, r)
		}
	}
	task = parse(t, "request: Delete Ann\nagent: customers\ngiven: {customers: [{name: Ann Lee}, {name: Ann Orr}]}\nexpect: {question: true}")
	for _, method := range []string{eval.MethodPlan, eval.MethodNative} {
		asked, silent := run(t, task, calling(`delete_customers {"names":["Ann"]}`), method), run(t, task, calling(), method)
		if asked.Faults != nil || silent.Faults == nil {
			t.Errorf("%s: %+v and %+v", method, asked, silent)
		}
	}
}

func TestCallsMatchInAnyOrderAndThroughDefaults(t *testing.T) {
	task := parse(t, `
request: pay 1 and 2
tools:
  - {name: pay, description: Pay., params: {type: object, properties: {sum: {type: number}, unit: {type: string, default: EUR}}}}
expect: {calls: [{tool: pay, args: {sum: {one_of: [1, 2]}}}, {tool: pay, args: {sum: 1.0, unit: eur}}]}
`)
	for _, method := range []string{eval.MethodPlan, eval.MethodNative} {
		right, wrong := run(t, task, calling(`pay {"sum":1}`, `pay {"sum":2}`), method), run(t, task, calling(`pay {"sum":1}`, `pay {"sum":2,"unit":"USD"}`), method)
		if right.Faults != nil || wrong.WrongWrites != 1 {
			t.Errorf("%s: %+v and %+v", method, right, wrong)
		}
	}
}

func TestTheBuiltInTasksCanBeSetUpAndNoneIsPassedByGibberish(t *testing.T) {
	tasks, err := eval.BuiltIn()
	if err != nil || len(tasks) < 40 {
		t.Fatal(len(tasks), err)
	}
	for _, task := range tasks {
		needsNothing := task.Expect.Reply == nil && !task.Expect.Question && len(task.Expect.Changes) == 0
		if r := run(t, task, calling(), eval.MethodPlan); (r.Faults == nil) != needsNothing {
			t.Errorf("%s: %+v", task.Name, r)
		}
	}
}

func TestASessionResumesAndKeepsNoResultOfAnOutage(t *testing.T) {
	s := eval.Session{Tasks: []*eval.Task{parse(t, swap)}, Methods: []string{eval.MethodPlan}, File: filepath.Join(t.TempDir(), "results"), Progress: io.Discard}
	s.Model = down{swapping()}
	if _, err := s.Run(t.Context()); !errors.Is(err, llm.ErrUnreachable) {
		t.Fatal(err)
	}
	if err := os.WriteFile(s.File, []byte(`{"task":"cut sh`), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Model = swapping()
	if _, err := s.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.Model = down{swapping()}
	results, err := s.Run(t.Context())
	var table bytes.Buffer
	if err = errors.Join(err, eval.Report(&table, results)); err != nil || !strings.Contains(table.String(), "1/1    21-100%") {
		t.Fatal(err, table.String())
	}
}

type down struct{ llm.Model }

func (down) Stream(context.Context, llm.Request) iter.Seq2[llm.Chunk, error] {
	return func(yield func(llm.Chunk, error) bool) { yield(llm.Chunk{}, llm.ErrUnreachable) }
}

func TestAFaultyTaskIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"request: x\nexpekt: {}": "expekt",
		"request: x":             "expect is missing",
		"request: x\nexpect: {changes: {file: {}}}":                       "files",
		"request: x\ngiven: {files: {../a: b}}\nexpect: {question: true}": "leaves its folder",
		"request: [": "task.yaml:1",
	} {
		if _, err := eval.Parse("task.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(swap))
	f.Fuzz(func(t *testing.T, data []byte) {
		tasks, err := eval.Parse("task.yaml", data)
		for _, task := range tasks {
			if err != nil || task.Request == "" {
				t.Fatal(task, err)
			}
		}
	})
}
