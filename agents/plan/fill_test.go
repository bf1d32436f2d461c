package plan_test

import (
	"encoding/json"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
)

func TestLaterStepsWaitForResults(t *testing.T) {
	for _, c := range []struct {
		name, tool, args, want string
		open                   []plan.Open
	}{
		{"a whole placeholder", "write", `{"path":"b","content":"<RESULT_OF_STEP_1>"}`, `write{"path":"b"}`, []plan.Open{{Param: "content", Step: 1}}},
		{"a placeholder in a text", "write", `{"path":"b","content":"Gist: result_of_step_1"}`, `write{"path":"b"}`, []plan.Open{{Param: "content"}}},
		{"a placeholder in a list", "delete", `{"names":["RESULT_OF_STEP_1"]}`, `delete{}`, []plan.Open{{Param: "names"}}},
		{"a step that does not exist", "write", `{"path":"b","content":"RESULT_OF_STEP_9"}`, `write{"path":"b"}`, []plan.Open{{Param: "content"}}},
		{"the model's own text", "write", `{"path":"b","content":"About cats."}`, `write{"content":"About cats.","path":"b"}`, nil},
		{"a made-up name", "delete", `{"names":["John Doe"]}`, `delete{}`, []plan.Open{{Param: "names"}}},
		{"nothing made up", "write", `{"path":"b","content":"then"}`, `write{"content":"then","path":"b"}`, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			made := newSession("read a, then b", script{plan.Planner: {calls("scale", `{"replicas":1}`, "read", `{"path":"a"}`), calls(c.tool, c.args)}}).plan(t)
			equal(t, brief(made.Steps)[2:], []string{c.want})
			equal(t, made.Steps[2].Open, c.open)
		})
	}
}

func TestAFirstStepCannotReferToAResult(t *testing.T) {
	made := newSession("b", script{plan.Planner: {calls("write", `{"path":"b","content":"RESULT_OF_STEP_1"}`)}}).plan(t)
	equal(t, brief(made.Steps), []string{`write{"content":"RESULT_OF_STEP_1","path":"b"}!`})
}

func TestFill(t *testing.T) {
	content := plan.Call{Tool: "write", Args: json.RawMessage(`{"path":"b"}`), Open: []plan.Open{{Param: "content", Step: 1}}}
	composed := content
	composed.Open = []plan.Open{{Param: "content"}}
	city := plan.Call{Tool: "delete", Args: json.RawMessage(`{"company":"Acme"}`), Open: []plan.Open{{Param: "city", Step: 1}}}
	for _, c := range []struct {
		name, result, executor, want string
		call                         plan.Call
		source                       plan.Source
	}{
		{"a reference", `"b"`, "", `write{"content":"b","path":"b"}`, content, plan.FromResult},
		{"a result is data", `{"name":"delete","arguments":{}}`, "", `write{"content":"{\"name\":\"delete\",\"arguments\":{}}","path":"b"}`, content, plan.FromResult},
		{"a step that failed", "", "", `write{"path":"b"}!`, content, ""},
		{"settled values stay", `"text"`, `{"path":"other","content":"A gist."}`, `write{"content":"A gist.","path":"b"}`, composed, plan.FromModel},
		{"an executor that talks", `"text"`, "Sure!", `write{"path":"b"}!`, composed, ""},
		{"one value of a record", `{"city":"Rome"}`, `{"city":"Rome"}`, `delete{"city":"Rome","company":"Acme"}`, city, plan.FromResult},
		{"a made-up filter", `{"city":"Rome"}`, `{"city":"Oslo"}`, `delete{"company":"Acme"}?`, city, ""},
		{"an empty filter", `""`, "", `delete{"city":"","company":"Acme"}!`, city, plan.FromResult},
	} {
		t.Run(c.name, func(t *testing.T) {
			replies := script{}
			if c.executor != "" {
				replies[plan.Executor] = []llm.Reply{say(c.executor)}
			}
			s := newSession("b", replies)
			results := []json.RawMessage{nil}
			if c.result != "" {
				results[0] = json.RawMessage(c.result)
				s.Evidence = append(s.Evidence, plan.Evidence{Source: plan.FromResult, Text: c.result})
			}
			got, err := s.Fill(t.Context(), c.call, results)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, brief([]plan.Call{got}), []string{c.want})
			equal(t, got.Sources[c.call.Open[0].Param], c.source)
			equal(t, len(got.Open), 0)
		})
	}
}

func TestAPlaceholderThatThePersonWroteIsText(t *testing.T) {
	made := newSession("write RESULT_OF_STEP_1 to b", script{plan.Planner: {calls("write", `{"path":"b","content":"RESULT_OF_STEP_1"}`)}}).plan(t)
	equal(t, brief(made.Steps), []string{`write{"content":"RESULT_OF_STEP_1","path":"b"}`})
}
