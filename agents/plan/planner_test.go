package plan_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
)

const (
	job       = "Delete Ann Lee and add Bob Ray"
	deleteAnn = `{"names":["Ann Lee"]}`
	addBob    = `{"people":[{"name":"Bob Ray"}]}`
)

func whole() llm.Reply { return calls("delete", deleteAnn, "add", addBob) }

func wholeSteps() []string { return []string{"delete" + deleteAnn, "add" + addBob} }

func hasObjection(t *testing.T, made plan.Plan, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(made.Objections, "\n"), part) {
		t.Errorf("no objection holds %q: %q", part, made.Objections)
	}
}

func TestASoundPlanIsReviewedOnceOnOnePrefix(t *testing.T) {
	s := newSession(job, script{plan.Planner: {whole()}})
	made := s.plan(t)
	equal(t, brief(made.Steps), wholeSteps())
	equal(t, made.Objections, nil)
	equal(t, s.roles, []plan.Role{plan.Planner, plan.Planner, plan.Reviewer})
	equal(t, s.reviews, []plan.Review{{Round: 1, Kept: true, Draft: []string{"Run delete with names[0] Ann Lee", "Run add with people[0].name Bob Ray"}}})
	for _, req := range s.requests {
		equal(t, req.Messages[:2], s.Messages)
		equal(t, req.Tools, s.requests[0].Tools)
	}
}

func TestAPlanInWords(t *testing.T) {
	equal(t, newSession("hi", script{plan.Planner: {say("Hello.")}}).plan(t), plan.Plan{Text: "Hello."})
	equal(t, newSession("hi", script{plan.Planner: {say(""), say("Hello.")}}).plan(t), plan.Plan{Text: "Hello."})
	refusal := say("The query cannot be answered with the provided tools.")
	equal(t, small("hi", script{plan.Planner: {refusal, say("Hello.")}}).plan(t), plan.Plan{Text: "Hello."})
	if _, err := newSession("hi", script{plan.Planner: {say(""), say("")}}).Plan(t.Context()); !errors.Is(err, plan.ErrEmptyReply) {
		t.Errorf("got %v", err)
	}
}

func TestTheReviewerSeesEveryValueAndASmallOneGivesOnlyItsVerdict(t *testing.T) {
	s := small(job, script{plan.Planner: {whole()}, plan.Reviewer: {say(`{"verdict":"value_wrong"}`)}})
	equal(t, s.plan(t).Objections, []string{"The reviewer: A value may be wrong."})
	asked := s.requests[slices.Index(s.roles, plan.Reviewer)]
	equal(t, strings.Contains(asked.Messages[len(asked.Messages)-1].Text, "2. add "+addBob), true)
	equal(t, strings.Contains(string(asked.Format), "feedback"), false)
}

func TestNamesToLeaveAloneAndCountsAreNotMissed(t *testing.T) {
	for _, request := range []string{"Delete Ann Lee, but not Bob Ray.", "Don't touch Bob Ray. Delete Ann Lee", "Do these 2 things:\n1. Delete Ann Lee\n2. Relax"} {
		equal(t, newSession(request, script{plan.Planner: {calls("delete", deleteAnn)}}).plan(t).Objections, nil)
	}
}

func TestAWorseRevisionNeverReplacesAValidPlan(t *testing.T) {
	for name, revision := range map[string]llm.Reply{
		"invalid":    calls("delete", deleteAnn, "add", addBob, "shell", `{}`),
		"refused":    calls("delete", deleteAnn, "add", `{"people":[{"name":"Bob Ray","note":"bad"}]}`),
		"empty":      say("Sorry."),
		"half":       calls("delete", deleteAnn),
		"inventions": calls("delete", deleteAnn, "add", addBob, "delete", `{"city":"Rome"}`),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(job, script{plan.Planner: {whole(), done(), revision}, plan.Reviewer: {objection("Add first.")}}).refusing("bad")
			made := s.plan(t)
			equal(t, brief(made.Steps), wholeSteps())
			hasObjection(t, made, "Add first.")
			equal(t, []bool{s.reviews[0].Kept, s.reviews[1].Kept}, []bool{true, false})
		})
	}
}

func TestRefiningEndsAfterThreeRounds(t *testing.T) {
	turned := calls("add", addBob, "delete", deleteAnn)
	s := newSession(job, script{
		plan.Planner:  {whole(), done(), turned, done(), whole(), done(), turned},
		plan.Reviewer: {objection("One."), objection("Two."), objection("Three.")},
	})
	made := s.plan(t)
	equal(t, brief(made.Steps), wholeSteps())
	equal(t, made.Objections, []string{"The reviewer: A part of the request may be missing. Three."})
	equal(t, len(s.reviews), 3)
}

func TestAReviewerThatFailsNeverLosesThePlan(t *testing.T) {
	for _, failure := range []error{nil, llm.ErrUnreachable} {
		s := newSession(job, script{plan.Planner: {whole()}})
		ask := s.Ask
		s.Ask = func(ctx context.Context, role plan.Role, req llm.Request) (llm.Reply, error) {
			if role == plan.Reviewer {
				return say("Bananas."), failure
			}
			return ask(ctx, role, req)
		}
		made := s.plan(t)
		equal(t, brief(made.Steps), wholeSteps())
		hasObjection(t, made, "no verdict")
	}
}

func TestAModelThatNeverStopsIsCapped(t *testing.T) {
	for _, perTurn := range []int{1, 50, 500} {
		s := newSession("scale", nil)
		n := 0
		s.Ask = func(context.Context, plan.Role, llm.Request) (reply llm.Reply, _ error) {
			for range perTurn {
				n++
				reply.Calls = append(reply.Calls, calls("scale", fmt.Sprintf(`{"replicas":%d}`, n)).Calls...)
			}
			return reply, nil
		}
		made := s.plan(t)
		equal(t, len(made.Steps), min(plan.DefaultRounds*perTurn, 200))
		hasObjection(t, made, "may not be complete")
	}
}

func TestAModelWithoutToolsPlansUnderAGrammar(t *testing.T) {
	s := newSession("copy a to b", script{plan.Planner: {say(`{"calls":[` + readA + `,
		{"name":"write","arguments":{"path":"b","content":"RESULT_OF_STEP_1"}}],"reply":""}`)}})
	s.NativeTools = false
	_, steps := s.afterReads(t, "text")
	equal(t, brief(steps), []string{`read{"path":"a"}`, `write{"path":"b"}`})
	equal(t, steps[1].Open, []plan.Open{{Param: "content", Step: 1}})
	for _, req := range s.requests {
		equal(t, []bool{req.Format != nil, req.Tools == nil}, []bool{true, true})
	}
}

func TestANameThatNoStepUsesIsAnObjectionInEnglishOnly(t *testing.T) {
	for request, want := range map[string][]string{
		"Delete Ann Lee, in with Bob Ray": {"No step uses “Bob Ray” from the request."},
		"Lösche die Kundin Ann Lee":       nil,
	} {
		equal(t, newSession(request, script{plan.Planner: {calls("delete", deleteAnn)}}).plan(t).Objections, want)
	}
}

func TestAfterANoteOnlyTheEffectsThatRanLastAreNotProposedAgain(t *testing.T) {
	const stop, start, other = `{"replicas":0}`, `{"replicas":1}`, `{"replicas":2}`
	for _, c := range []struct {
		revision llm.Reply
		want     []string
		repeats  []bool
	}{
		{calls("scale", stop, "scale", start, "scale", other), []string{"scale" + other}, []bool{false}},
		{calls("scale", start, "scale", other), []string{"scale" + other}, []bool{false}},
		{calls("scale", stop, "scale", other, "scale", start), []string{"scale" + stop, "scale" + other, "scale" + start}, []bool{true, false, true}},
		{calls("scale", start), nil, nil},
		{calls("scale", stop), []string{"scale" + stop}, []bool{true}},
	} {
		s := newSession("go", script{plan.Planner: {c.revision}}).ran(calls("scale", stop, "scale", start), "ok", "ok")
		made := s.plan(t)
		var repeats []bool
		for _, step := range made.Steps {
			repeats = append(repeats, step.WhyAsk() != "")
		}
		equal(t, brief(made.Steps), c.want)
		equal(t, repeats, c.repeats)
	}
}

func TestReadsRunFirstAndWhatFollowsTheirResultsAsks(t *testing.T) {
	s := newSession("fix a", script{plan.Planner: {
		calls("read", `{"path":"a"}`, "scale", `{"replicas":0}`), calls("write", `{"path":"a","content":"fixed"}`),
	}})
	made, all := s.afterReads(t, "brokn")
	equal(t, brief(all), []string{`read{"path":"a"}`, `scale{"replicas":0}`, `write{"content":"fixed","path":"a"}`})
	equal(t, []bool{made.Steps[0].AfterRead, made.Steps[1].AfterRead}, []bool{false, true})
	var results []string
	for _, message := range s.requests[1].Messages {
		if message.Role == llm.Result {
			results = append(results, message.Text)
		}
	}
	equal(t, results, []string{"brokn", "RESULT_OF_STEP_2"})
}

func TestThePlannerHearsOfItsErrorsAndTriesAgain(t *testing.T) {
	const bad, good, other = `{"path":"a","content":"bad"}`, `{"content":"good","path":"a"}`, `{"content":"x","path":"z"}`
	for name, c := range map[string]struct {
		turns     []llm.Reply
		want      []string
		objection string
	}{
		"a misfit":      {[]llm.Reply{calls("scale", `{"replicas":"x"}`, "write", other), calls("scale", `{"replicas":1}`)}, []string{`scale{"replicas":1}`, "write" + other}, ""},
		"a wrong name":  {[]llm.Reply{calls("resize", `{}`), calls("scale", `{"replicas":1}`)}, []string{`scale{"replicas":1}`}, ""},
		"a refusal":     {[]llm.Reply{calls("write", other, "write", bad), calls("write", good)}, []string{"write" + other, "write" + good}, ""},
		"a look first":  {[]llm.Reply{calls("write", bad), calls("read", `{"path":"a"}`)}, []string{`read{"path":"a"}`}, ""},
		"no better try": {[]llm.Reply{calls("write", bad), calls("write", bad)}, []string{`write{"content":"bad","path":"a"}`}, ""},
		"another job":   {[]llm.Reply{calls("write", bad), calls("scale", `{"replicas":1}`)}, []string{`write{"content":"bad","path":"a"}`, `scale{"replicas":1}`}, ""},
		"after a look": {[]llm.Reply{calls("write", other, "write", bad), calls("read", `{"path":"a"}`), calls("write", good)},
			[]string{"write" + other, "write" + good, `read{"path":"a"}`}, ""},
		"a refusal that may not last": {[]llm.Reply{calls("scale", `{"replicas":1}`, "write", bad), calls("write", other)},
			[]string{`scale{"replicas":1}`, `write{"content":"bad","path":"a"}`, "write" + other}, ""},
		"another target": {[]llm.Reply{calls("write", bad), calls("write", other)}, []string{"write" + other}, "no good"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession("go", script{plan.Planner: c.turns}).refusing("bad")
			made := s.plan(t)
			equal(t, brief(made.Steps), c.want)
			if c.objection != "" {
				hasObjection(t, made, c.objection)
			}
			equal(t, slices.ContainsFunc(s.requests[1].Messages, func(m llm.Message) bool { return strings.HasPrefix(m.Text, "Failed: ") }), true)
		})
	}
}

func TestOnlyASmallModelIsToldToBeStronger(t *testing.T) {
	for _, isSmall := range []bool{true, false} {
		s := newSession("go", script{plan.Planner: {calls("scale", `{"replicas":"x"}`)}})
		s.Small = isSmall
		_, err := s.Plan(t.Context())
		equal(t, errors.Is(err, plan.ErrNoPlan), true)
		equal(t, strings.Contains(err.Error(), "stronger"), isSmall)
	}
}

func TestEachTurnOfADraftGetsItsThinkingBack(t *testing.T) {
	first := calls("delete", deleteAnn)
	first.Thinking, first.Echo = "Ann first.", []byte(`"signed"`)
	s := newSession(job, script{plan.Planner: {first, calls("add", addBob)}})
	s.plan(t)
	said := s.requests[2].Messages[2]
	equal(t, []string{said.Thinking, string(said.Echo)}, []string{"Ann first.", `"signed"`})
}
