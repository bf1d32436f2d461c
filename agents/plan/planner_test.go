package plan_test

import (
	"context"
	"errors"
	"fmt"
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
	s := newSession(job, script{plan.Planner: {calls("delete", deleteAnn, "delete", `{"names":["Ann Lee"],"city":""}`, "add", addBob)}})
	made := s.plan(t)
	equal(t, brief(made.Steps), wholeSteps())
	equal(t, made.Objections, nil)
	equal(t, s.roles, []plan.Role{plan.Planner, plan.Reviewer})
	equal(t, s.reviews, []plan.Review{{Round: 1, Kept: true, Draft: []string{"Run delete with names[0] Ann Lee", "Run add with people[0].name Bob Ray"}}})
	for _, req := range s.requests {
		equal(t, req.Messages[:2], s.Messages)
		equal(t, req.Tools, s.requests[0].Tools)
	}
}

func TestALaterTurnAddsOnlyWhatIsNew(t *testing.T) {
	s := newSession(job+" and Cy", script{plan.Planner: {calls("delete", deleteAnn), calls("delete", deleteAnn, "add", addBob, "add", `{"people":[{"name":"Cy"}]}`)}})
	equal(t, brief(s.plan(t).Steps), append(wholeSteps(), `add{"people":[{"name":"Cy"}]}`))
}

func TestAPlanInWords(t *testing.T) {
	equal(t, newSession("hi", script{plan.Planner: {say("Hello.")}}).plan(t), plan.Plan{Text: "Hello."})
	equal(t, newSession("hi", script{plan.Planner: {say(""), say("Hello.")}}).plan(t), plan.Plan{Text: "Hello."})
	refusal := say("The query cannot be answered with the provided tools.")
	equal(t, newSession("hi", script{plan.Planner: {refusal, say("Hello.")}}).plan(t), plan.Plan{Text: "Hello."})
	if _, err := newSession("hi", script{plan.Planner: {say(""), say("")}}).Plan(t.Context()); !errors.Is(err, plan.ErrEmptyReply) {
		t.Errorf("got %v", err)
	}
}

func TestAFaultyCallIsFilledAgainWithItsGoodValuesFixed(t *testing.T) {
	s := newSession("scale to three and wait", script{
		plan.Planner:  {calls("scale", `{"replicas":"three","wait":true}`)},
		plan.Executor: {say(`{"replicas":3,"wait":false}`)},
	})
	equal(t, brief(s.plan(t).Steps), []string{`scale{"replicas":3,"wait":true}`})
}

func TestARecordIsAskedOnlyForWhatItLacks(t *testing.T) {
	s := newSession("add Ann of Acme", script{plan.Planner: {calls("add", `{"company":"Acme"}`)}, plan.Executor: {say(`{"name":"Ann"}`)}})
	equal(t, brief(s.plan(t).Steps), []string{`add{"people":[{"company":"Acme","name":"Ann"}]}`})
}

func TestAnObjectionNeedsAReason(t *testing.T) {
	equal(t, newSession(job, script{plan.Planner: {whole()}, plan.Reviewer: {objection("")}}).plan(t).Objections, nil)
}

func TestMendingNeverDropsAFilter(t *testing.T) {
	const args = `{"company":"Acme","country":"Peru"}`
	made := newSession("delete Acme in Peru", script{plan.Planner: {calls("delete", args)}, plan.Executor: {say(`{}`)}}).plan(t)
	if made.Steps != nil || !strings.Contains(made.Text, "no parameter named country") {
		t.Errorf("got %+v", made)
	}
}

func TestOneValueInTwoFieldsIsSettledByANarrowQuestion(t *testing.T) {
	s := newSession("add Ann of Acme", script{
		plan.Planner:  {calls("add", `{"people":[{"name":"Ann","company":"Acme","city":"Acme"}]}`)},
		plan.Executor: {say(`{"it_is":"company"}`)},
	})
	equal(t, brief(s.plan(t).Steps), []string{`add{"people":[{"company":"Acme","name":"Ann"}]}`})
}

func TestANameThatNoStepUsesSendsThePlanBack(t *testing.T) {
	s := newSession("out with Ann Lee, in with Bob Ray", script{plan.Planner: {calls("delete", deleteAnn), done(), whole()}})
	made := s.plan(t)
	equal(t, brief(made.Steps), wholeSteps())
	equal(t, made.Objections, nil)
	equal(t, s.reviews[0].Objections, []string{"No step uses “Bob Ray” from the request."})
}

func TestNamesToLeaveAloneAndCountsAreNotMissed(t *testing.T) {
	for _, request := range []string{"Delete Ann Lee, but not Bob Ray.", "Don't touch Bob Ray. Delete Ann Lee", "Do these 2 things:\n1. Delete Ann Lee\n2. Relax"} {
		equal(t, newSession(request, script{plan.Planner: {calls("delete", deleteAnn)}}).plan(t).Objections, nil)
	}
}

func TestAWorseRevisionNeverReplacesAValidPlan(t *testing.T) {
	for name, revision := range map[string]llm.Reply{
		"invalid":    calls("delete", deleteAnn, "add", addBob, "shell", `{}`),
		"empty":      say("Sorry."),
		"baseless":   calls("delete", deleteAnn, "add", addBob, "delete", `{}`),
		"doubled":    calls("delete", `{"names":["Ann Lee","Bob Ray"]}`, "add", addBob),
		"half":       calls("delete", deleteAnn),
		"inventions": calls("delete", deleteAnn, "add", addBob, "delete", `{"city":"Rome"}`),
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(job, script{plan.Planner: {whole(), revision}, plan.Reviewer: {objection("Add first.")}})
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
		plan.Planner:  {whole(), turned, whole(), turned},
		plan.Reviewer: {objection("One."), objection("Two."), objection("Three.")},
	})
	made := s.plan(t)
	equal(t, brief(made.Steps), wholeSteps())
	equal(t, made.Objections, []string{"The reviewer: Three."})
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
	for _, perTurn := range []int{1, 50} {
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
		equal(t, len(made.Steps), min(6*perTurn, 20))
		hasObjection(t, made, "may not be complete")
	}
}

func TestAModelWithoutToolsPlansUnderAGrammar(t *testing.T) {
	s := newSession("copy a to b", script{plan.Planner: {say(`{"calls":[` + readA + `,
		{"name":"write","arguments":{"path":"b","content":"RESULT_OF_STEP_1"}}],"reply":""}`)}})
	s.NativeTools = false
	made := s.plan(t)
	equal(t, brief(made.Steps), []string{`read{"path":"a"}`, `write{"path":"b"}`})
	equal(t, made.Steps[1].Open, []plan.Open{{Param: "content", Step: 1}})
	for _, req := range s.requests {
		equal(t, []bool{req.Format != nil, req.Tools == nil}, []bool{true, true})
	}
}

func TestANoteNeverRepeatsAWriteThatSucceeded(t *testing.T) {
	const note, addRob = "His name is Rob Ray", `{"people":[{"name":"Rob Ray"}]}`
	old := whole().Calls
	old[0].ID, old[1].ID = "1", "2"
	history := []llm.Message{
		{Role: llm.User, Text: job},
		{Role: llm.Assistant, Calls: old},
		{Role: llm.Result, CallID: "1", Text: `{"failed":0}`},
		{Role: llm.Result, CallID: "2", Text: "Not run: the user rejected this call."},
	}
	replan := func(request, last string, reply llm.Reply) plan.Plan {
		s := newSession(request, script{plan.Planner: {reply}})
		s.Succeeded = map[string]bool{"1": true}
		s.Messages = append(history[:4:4], llm.Message{Role: llm.User, Text: last})
		return s.plan(t)
	}
	made := replan(job+"\n"+note, note, calls("delete", deleteAnn, "add", addRob))
	equal(t, brief(made.Steps), []string{"add" + addRob})
	equal(t, made.Objections, nil)

	if made = replan(job+"\nnever mind", "never mind", calls("delete", deleteAnn)); made.Steps != nil || made.Text == "" {
		t.Errorf("got %+v", made)
	}
	// A new request may ask for the same again.
	equal(t, brief(replan(job, job, whole()).Steps), wholeSteps())
}
