package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

type person struct {
	Name    string `json:"name" tool:"quoted"`
	Company string `json:"company,omitempty" tool:"quoted"`
	City    string `json:"city,omitempty" tool:"quoted"`
	Note    string `json:"note,omitempty"`
}

type filter struct {
	Names   []string `json:"names,omitempty" tool:"quoted"`
	Company string   `json:"company,omitempty" tool:"quoted,filter"`
	City    string   `json:"city,omitempty" tool:"quoted,filter"`
	IDs     []string `json:"ids,omitempty" tool:"hidden"`
}

type (
	batch struct {
		People []person `json:"people"`
	}
	location struct {
		Path string `json:"path"`
	}
	file struct {
		Path    string `json:"path"`
		Content string `json:"content"`
	}
	scaling struct {
		Replicas int64 `json:"replicas"`
		Wait     bool  `json:"wait,omitempty"`
	}
)

// never is the body of every tool here, since this package runs none.
func never[In any](context.Context, In) (string, error) { panic("a tool was run") }

func tools() []*tool.Tool {
	return []*tool.Tool{
		tool.Func("add", "Add people.", never[batch]),
		tool.Func("delete", "Delete people.", never[filter]),
		tool.Func("find", "Find people.", never[filter], tool.ReadOnly()),
		tool.Func("read", "Read a file.", never[location], tool.ReadOnly()),
		tool.Func("write", "Write a file.", never[file]),
		tool.Func("scale", "Scale.", never[scaling]),
	}
}

// script gives each role its replies in order. Past them the planner has
// nothing to add, the reviewer approves, and any other request fails.
type script map[plan.Role][]llm.Reply

type session struct {
	*plan.Session
	roles    []plan.Role
	requests []llm.Request
	reviews  []plan.Review
}

var errUnscripted = errors.New("a request that the test did not expect")

func newSession(request string, replies script) *session {
	s := &session{}
	s.Session = &plan.Session{
		Messages:    []llm.Message{{Role: llm.System, Text: "Be useful."}, {Role: llm.User, Text: request}},
		Request:     request,
		Tools:       tools(),
		NativeTools: true,
		Evidence:    []plan.Evidence{{Source: plan.FromPerson, Text: request}},
		Reviewed:    func(r plan.Review) { s.reviews = append(s.reviews, r) },
		Ask: func(_ context.Context, role plan.Role, req llm.Request) (llm.Reply, error) {
			s.roles, s.requests = append(s.roles, role), append(s.requests, req)
			switch queue := replies[role]; {
			case len(queue) > 0:
				replies[role] = queue[1:]
				return queue[0], nil
			case role == plan.Planner:
				return done(), nil
			case role == plan.Reviewer:
				return say(`{"part_missing": false, "step_unwanted": false, "feedback": ""}`), nil
			}
			return llm.Reply{}, errUnscripted
		},
	}
	return s
}

func say(text string) llm.Reply { return llm.Reply{Text: text} }

func done() llm.Reply { return say("That is all.") }

func objection(feedback string) llm.Reply {
	return say(`{"part_missing": true, "step_unwanted": false, "feedback": "` + feedback + `"}`)
}

// calls takes names and arguments in turn.
func calls(pairs ...string) (reply llm.Reply) {
	for i := 0; i < len(pairs); i += 2 {
		reply.Calls = append(reply.Calls, llmtest.Call(pairs[i], pairs[i+1]))
	}
	return reply
}

// brief shows each call as its tool and arguments, with ! for a problem and ? for a question.
func brief(list []plan.Call) (lines []string) {
	for _, call := range list {
		line := call.Tool + string(call.Args)
		if call.Problem != "" {
			line += "!"
		}
		if call.Question != "" {
			line += "?"
		}
		lines = append(lines, line)
	}
	return lines
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func (s *session) plan(t *testing.T) plan.Plan {
	t.Helper()
	made, err := s.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func (s *session) turn(t *testing.T) plan.Turn {
	t.Helper()
	turn, err := s.Turn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return turn
}

func toolWith(t *testing.T, name, schema string) *tool.Tool {
	t.Helper()
	params := new(tool.Schema)
	if err := json.Unmarshal([]byte(schema), params); err != nil {
		t.Fatal(err)
	}
	return &tool.Tool{Name: name, Params: params}
}
