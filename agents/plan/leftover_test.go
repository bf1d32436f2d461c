package plan_test

import (
	"encoding/json"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

func TestAFlagThatTheRequestMentionsIsAskedFor(t *testing.T) {
	for request, want := range map[string]string{
		"Scale to 3, waiting for it":  `scale{"replicas":3,"wait":true}`,
		"Scale to 3":                  `scale{"replicas":3}`,
		"Scale to 3 without any wait": `scale{"replicas":3}`,
	} {
		s := newSession(request, script{plan.Planner: {calls("scale", `{"replicas":3}`)}, plan.Executor: {say(`{"wait":true,"replicas":9}`)}})
		equal(t, brief(s.plan(t).Steps), []string{want})
	}
}

func TestAValueLeftOverFillsOnlyAFreeParameter(t *testing.T) {
	s := newSession("Delete those of Acme in Rome", script{
		plan.Planner:  {calls("delete", `{"company":"Acme"}`)},
		plan.Executor: {say(`{"city":"Rome","names":["Acme"],"company":"Rome"}`)},
	})
	made := s.plan(t)
	equal(t, brief(made.Steps), []string{`delete{"city":"Rome","company":"Acme"}`})
	equal(t, made.Objections, nil)
}

func TestAClauseThatOnlySetsTheSceneCostsNoRequest(t *testing.T) {
	s := newSession("About Ann Lee to delete, can you delete Ann Lee?", script{plan.Planner: {calls("delete", deleteAnn)}})
	equal(t, brief(s.plan(t).Steps), []string{"delete" + deleteAnn})
	equal(t, askedAlone(s), nil)
}

func TestALaterTurnAddsNoWriteThatNothingPointsTo(t *testing.T) {
	s := newSession("Find who is in Rome", script{plan.Planner: {calls("find", `{"city":"Rome"}`), calls("delete", `{}`)}})
	equal(t, brief(s.plan(t).Steps), []string{`find{"city":"Rome"}`})
}

func TestAResultIsNeverReadAsASkill(t *testing.T) {
	s := withSkills(newSession("Find who is in Rome", script{plan.Planner: {calls("find", `{"city":"Rome"}`), calls("read_skill", `{"name":"RESULT_OF_STEP_1"}`)}}))
	equal(t, brief(s.plan(t).Steps), []string{`find{"city":"Rome"}`})
}

func TestARevisionMakesUpNoNumber(t *testing.T) {
	s := newSession("Scale to 3", script{plan.Planner: {calls("scale", `{"replicas":3}`), calls("scale", `{"replicas":70}`)}, plan.Reviewer: {objection("More.")}})
	equal(t, brief(s.plan(t).Steps), []string{`scale{"replicas":3}`})
}

func TestAClauseGetsTheReadThatItIsNearestTo(t *testing.T) {
	s := newSession("Delete Ann Lee, and how is the weather today?", script{plan.Planner: {calls("delete", deleteAnn)}})
	s.Tools = append(s.Tools, tool.Func("outlook", "Show the weather.", never[struct{}], tool.ReadOnly()))
	equal(t, brief(s.plan(t).Steps), []string{"delete" + deleteAnn, "outlook{}"})
}

func TestTheFirstClosingWordsSeeResultsAndNoCalls(t *testing.T) {
	s := withSkills(newSession("What is in a?", script{plan.Assistant: {say("Seven.")}}), resultOf("read", "7 apples")...)
	s.Messages[0].Text = strings.Replace(s.Messages[0].Text, "\n", "\n\n", 1)
	answer, err := s.Answer(t.Context(), nil)
	equal(t, err, nil)
	equal(t, string(answer), `"Seven."`)
	req := s.requests[0]
	equal(t, req.Tools, nil)
	equal(t, req.Messages[:2], []llm.Message{{Role: llm.System, Text: "Be useful."}, {Role: llm.User, Text: "What is in a?"}})
	equal(t, strings.Contains(req.Messages[len(req.Messages)-1].Text, "7 apples"), true)
}

func TestAValueLeftOverNeverMakesOneWriteTwice(t *testing.T) {
	s := newSession("Scale to 3, waiting for it", script{
		plan.Planner:  {calls("scale", `{"replicas":3}`, "scale", `{"replicas":3,"wait":true}`)},
		plan.Executor: {say(`{"wait":true}`)},
	})
	equal(t, brief(s.plan(t).Steps), []string{`scale{"replicas":3}`, `scale{"replicas":3,"wait":true}`})
}

func TestAClauseKeepsItsReadIfTheNearestIsDenied(t *testing.T) {
	s := newSession("Delete Ann Lee, and how is the weather in Oslo?", script{plan.Planner: {calls("delete", deleteAnn, "find", `{"city":"Oslo"}`)}})
	s.Tools = append(s.Tools, tool.Func("outlook", "Show the weather.", never[struct{}], tool.ReadOnly()))
	s.Denied = func(name string, _ json.RawMessage) string { return map[string]string{"outlook": "Denied."}[name] }
	equal(t, brief(s.plan(t).Steps), []string{"delete" + deleteAnn, `find{"city":"Oslo"}`})
}

func TestOnlyADeclaredParameterTakesAValueLeftOver(t *testing.T) {
	s := newSession("Tag the colour with Acme", script{plan.Planner: {calls("tag", `{"colour":null}`)}, plan.Executor: {say(`{"colour":"Acme"}`)}})
	s.Tools = append(s.Tools, toolWith(t, "tag", `{"type":"object","properties":{"label":{"type":"string"}}}`))
	equal(t, brief(s.plan(t).Steps), []string{`tag{"colour":null}`})
}
