package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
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
				return say(`{"verdict":"right", "feedback": ""}`), nil
			}
			return llm.Reply{}, errUnscripted
		},
	}
	return s
}

// small is newSession for a model that gets every repair.
func small(request string, replies script) *session {
	s := newSession(request, replies)
	s.Small, s.Repairs = true, plan.Repairs()
	return s
}

// ran adds a reply's calls to the session, as the engine does once they have succeeded with these results.
func (s *session) ran(reply llm.Reply, results ...string) *session {
	if s.Succeeded == nil {
		s.Succeeded = map[string]bool{}
	}
	said := len(s.Messages)
	s.Messages = append(s.Messages, llm.Message{Role: llm.Assistant, Calls: reply.Calls})
	for i, result := range results {
		call := &s.Messages[said].Calls[i]
		call.ID = fmt.Sprint("call", len(s.Messages))
		s.Succeeded[call.ID] = true
		s.Messages = append(s.Messages, llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: result})
		s.Evidence = append(s.Evidence, plan.Evidence{Source: plan.FromResult, Text: result})
	}
	s.Since += len(s.Messages) - said
	return s
}

// afterReads is the plan that follows the rounds of reads, each of which gives result. It also returns every step.
func (s *session) afterReads(t *testing.T, result string) (made plan.Plan, all []plan.Call) {
	t.Helper()
	for made = s.plan(t); made.Reading; made = s.plan(t) {
		var reply llm.Reply
		for _, step := range made.Steps {
			reply.Calls = append(reply.Calls, llm.Call{Name: step.Tool, Args: step.Args})
		}
		s.ran(reply, slices.Repeat([]string{result}, len(made.Steps))...)
		all = append(all, made.Steps...)
		s.Read, s.Held = len(all), made.Held
	}
	return made, append(all, made.Steps...)
}

// refusing gives every tool a look ahead that refuses the calls which hold a text.
func (s *session) refusing(text string) *session {
	for _, t := range s.Tools {
		t.Prepare = func(context.Context, json.RawMessage) (tool.Prepared, error) { panic("only the engine prepares") }
	}
	s.Try = func(_ context.Context, _ string, args json.RawMessage) error {
		if strings.Contains(string(args), text) {
			return errors.New("that is no good")
		}
		return nil
	}
	return s
}

// changes shows a call's as BY PATH WAS.
func changes(call plan.Call) (lines []string) {
	for _, change := range call.Changes {
		lines = append(lines, fmt.Sprint(change.By, " ", change.Path, " ", change.Was))
	}
	return lines
}

func say(text string) llm.Reply { return llm.Reply{Text: text} }

func done() llm.Reply { return say("That is all.") }

func objection(feedback string) llm.Reply {
	return say(`{"verdict":"part_missing", "feedback": "` + feedback + `"}`)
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
