package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

var (
	randomClauses = []string{
		"delete Ann Lee", "add Bob Ray of Acme in Rome", "find who is in Oslo", "scale to 3, waiting for it", "read a.txt", "write it to b.txt",
		"how is the weather today", "tag the colour with Acme", "scale up", "leave Cy Fox alone", "é", "",
	}
	randomJoints = []string{", and ", ", then ", ". ", " and ", "; ", "\n"}
	randomCalls  = [][2]string{
		{"delete", `{"names":["Ann Lee"]}`}, {"delete", `{"company":"Acme","city":"Paris"}`}, {"delete", `{}`}, {"delete", `{"ids":["7"]}`},
		{"add", `{"people":[{"name":"Bob Ray","city":"Acme","company":"Acme"}]}`}, {"add", `{"people":[{"city":"Rome"}]}`}, {"add", `{"name":"Bob Ray"}`},
		{"find", `{"city":"Oslo"}`}, {"find", `{"town":"Oslo"}`}, {"read", `{"path":"a.txt"}`}, {"read_file", `{"path":"a.txt","lines":2}`},
		{"write", `{"path":"b.txt","content":"RESULT_OF_STEP_1"}`}, {"write", `{"path":"b.txt","content":"Dear all"}`}, {"write", `[]`},
		{"scale", `{"replicas":3}`}, {"scale", `{"replicas":3,"wait":true}`}, {"scale", `{"replicas":70}`}, {"scale", `{"replicas":"many"}`},
		{"tag", `{"colour":null}`}, {"tag", `{"label":"Acme","colour":{"a":[null]}}`}, {"outlook", `{}`}, {"wish", `{}`},
	}
	randomTexts = []string{
		"", "That is all.", `{"wait":true}`, `{"colour":"Acme","label":null}`, `{"city":"Rome","names":["Ann Lee"]}`, `{"replicas":3}`, `{"name":"Bob Ray"}`,
		`{"it_is":"city"}`, `{"number":"not given"}`, `{"name": "scale", "arguments": {"replicas": `, `{"calls":[{"name":"scale","arguments":{"replicas":3}},7],"reply":""}`,
		`{"verdict":"part_missing","feedback":"More."}`,
	}
)

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func randomSession(t *testing.T, random *rand.Rand) *session {
	t.Helper()
	request := pick(random, randomClauses)
	for range random.IntN(4) {
		request += pick(random, randomJoints) + pick(random, randomClauses)
	}
	s := pick(random, []func(string, script) *session{newSession, small})(request, nil)
	s.Tools = append(s.Tools, tool.Func("outlook", "Show the weather.", never[struct{}], tool.ReadOnly()),
		toolWith(t, "tag", `{"type":"object","properties":{"label":{"type":"string"}}}`))
	s.refusing(pick(random, []string{"Acme", "a.txt", "nothing"})).NativeTools = random.IntN(8) > 0
	denied := pick(random, randomCalls)[0]
	s.Denied = func(name string, _ json.RawMessage) string { return map[string]string{denied: "Denied."}[name] }
	s.Ask = func(_ context.Context, role plan.Role, req llm.Request) (llm.Reply, error) {
		if random.IntN(40) == 0 {
			return llm.Reply{}, errUnscripted
		}
		reply := say(pick(random, randomTexts))
		reply.Truncated = random.IntN(30) == 0
		if role == plan.Planner && req.Format == nil {
			for range pick(random, []int{0, 1, 1, 1, 1, 2, 2, 3, 30}) {
				call := pick(random, randomCalls)
				reply.Calls = append(reply.Calls, calls(call[0], call[1]).Calls...)
			}
		}
		return reply, nil
	}
	return s
}

func TestWhateverTheModelSaysAPlanIsWellFormed(t *testing.T) {
	const seeds, mostSteps = 300, 200
	planned := 0
	for seed := range uint64(seeds) {
		s := randomSession(t, rand.New(rand.NewPCG(seed, 0)))
		before := slices.Clone(s.Messages)
		made, err := s.Plan(t.Context())
		check := func(holds bool, fault string) {
			if !holds {
				t.Errorf("seed %d: %s: %q gave %v, %v", seed, fault, s.Request, brief(made.Steps), err)
			}
		}
		equal(t, s.Messages, before)
		if err != nil {
			check(errors.Is(err, errUnscripted) || errors.Is(err, plan.ErrEmptyReply) || errors.Is(err, llm.ErrCutOff) ||
				errors.Is(err, plan.ErrNoPlan), "an error of its own")
			continue
		}
		planned += min(len(made.Steps), 1)
		check((made.Text == "") != (len(made.Steps) == 0), "it needs text or steps")
		check(len(made.Steps) <= mostSteps, "too many steps")
		for i, step := range made.Steps {
			at := slices.IndexFunc(s.Tools, func(t *tool.Tool) bool { return t.Name == step.Tool })
			check(at >= 0, "an unknown tool")
			check(step.Problem == "" || strings.Contains(strings.Join(made.Objections, " "), step.Problem), "a problem is no objection")
			check(!slices.ContainsFunc(step.Open, func(o plan.Open) bool { return o.Step > i }), "a step refers to no earlier one")
			if at < 0 || step.Problem != "" || step.Question != "" || len(step.Open) > 0 {
				continue
			}
			_, misfit := s.Tools[at].Params.Check(step.Args)
			check(misfit == nil && s.Denied(step.Tool, step.Args) == "", "a call that cannot run")
		}
	}
	if planned < seeds/10 {
		t.Errorf("only %d of %d sessions gave steps", planned, seeds)
	}
}
