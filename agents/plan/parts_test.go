package plan_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

// askedAlone lists the clauses that the planner was asked for.
func askedAlone(s *session) (clauses []string) {
	for i, req := range s.requests {
		if last := req.Messages[len(req.Messages)-1]; i > 0 && s.roles[i] == plan.Planner && last.Role == llm.User && !strings.HasPrefix(last.Text, "A first plan") {
			clauses = append(clauses, last.Text)
		}
	}
	return clauses
}

func TestOnlyTheClauseThatWentWrongIsAskedForAgain(t *testing.T) {
	s := newSession("Add Cy Orr from Rome, and add Bob Ray", script{plan.Planner: {
		calls("add", `{"people":[{"name":"Cy Orr","city":"Rome"}]}`, "add", `{"people":[{"name":"Bob Ray","city":"Rome"}]}`),
		calls("add", `{"people":[{"name":"Bob Ray","city":"Rome"}]}`),
	}})
	equal(t, brief(s.plan(t).Steps), []string{`add{"people":[{"city":"Rome","name":"Cy Orr"}]}`, "add" + addBob})
	equal(t, askedAlone(s), []string{"Add Bob Ray."})
}

func TestAClauseThatWasLeftOutIsAddedInItsPlace(t *testing.T) {
	s := newSession(job, script{plan.Planner: {calls("add", addBob), done(), calls("delete", deleteAnn)}})
	equal(t, brief(s.plan(t).Steps), wholeSteps())
	for _, nonsense := range []llm.Reply{say("Bananas."), calls("shell", `{}`), calls("scale", `{"replicas":7}`), calls("delete", `{}`)} {
		s = newSession(job, script{plan.Planner: {calls("add", addBob), done(), nonsense}})
		made := s.plan(t)
		equal(t, brief(made.Steps), []string{"add" + addBob})
		hasObjection(t, made, "Ann Lee")
	}
}

func TestListsQuotationsAndProvisosAreNotSplit(t *testing.T) {
	for _, request := range []string{
		"Delete Ann Lee, Cy Orr, and Di Fox of the old team", `Delete Ann Lee with the note "go and add more"`,
		"Delete Ann Lee and add Cy unless he is there", "Delete Ann Lee, and do not add Cy", "Delete Ann Lee, note: call her and find out",
	} {
		s := newSession(request, script{plan.Planner: {calls("delete", deleteAnn)}})
		s.plan(t)
		equal(t, askedAlone(s), nil)
	}
}

func TestAToolThatTheModelOnlyWishesForIsNoStep(t *testing.T) {
	wish := llm.Reply{End: llm.End{Raw: `<tool_call>[{"name": "get_capital", "arguments": {"of": "Peru"}}]</tool_call>`}}
	equal(t, newSession("capital of Peru?", script{plan.Planner: {wish, say("Lima.")}}).plan(t), plan.Plan{Text: "Lima."})
}

func TestANumberThatNobodyGaveIsAskedFor(t *testing.T) {
	for answer, steps := range map[string]int{`{"number":"not given"}`: 0, `{"number":"10"}`: 0, `{"number":"n"}`: 0, `{"number":"3"}`: 1, `{"number":null}`: 1, "Bananas.": 1, `{}`: 1} {
		made := newSession("scale it up to n", script{plan.Planner: {calls("scale", `{"replicas":3}`)}, plan.Executor: {say(answer)}}).plan(t)
		equal(t, len(made.Steps), steps)
		equal(t, strings.Contains(made.Text, "Which replicas"), steps == 0)
	}
	s := newSession("scale to 3k", script{plan.Planner: {calls("scale", `{"replicas":3000}`)}, plan.Executor: {say(`{"number":"not given"}`)}})
	equal(t, len(s.plan(t).Steps), 1)
}

type skillName struct {
	Name string `json:"name"`
}

func withSkills(s *session, history ...llm.Message) *session {
	s.Tools = append(s.Tools, tool.Func("read_skill", "Read a skill.", never[skillName], tool.ReadOnly()))
	s.Messages[0].Text += fmt.Sprintf("\n- Tidies. {%q: %q, %q: {%[1]q: %[4]q}}\n", "name", "read_skill", "arguments", "tidy-up")
	s.Messages, s.Succeeded = append(s.Messages, history...), map[string]bool{"": true}
	return s
}

func resultOf(name, text string) []llm.Message {
	return []llm.Message{{Role: llm.Assistant, Calls: calls(name, `{}`).Calls}, {Role: llm.Result, Tool: name, Text: text}}
}

func TestASkillIsChosenHoweverTheModelSpellsIt(t *testing.T) {
	asTool := llm.Reply{End: llm.End{Raw: `[{"name": "tidy_up", "arguments": {"path": "a"}}]`}}
	for _, reply := range []llm.Reply{asTool, calls("read_skill", `{"name":"tidy-up","path":"a"}`)} {
		equal(t, brief(withSkills(newSession("tidy a", script{plan.Assistant: {reply}})).turn(t).Calls), []string{`read_skill{"name":"tidy-up"}`})
	}
}

func TestOnlyASkillChosenFromTheRequestAloneLeadsToSteps(t *testing.T) {
	follow := func(history ...llm.Message) []string {
		made, err := withSkills(newSession("tidy", script{plan.Planner: {calls("delete", `{"names":["tidy"]}`)}}), history...).FollowSkill(context.Background())
		equal(t, err, nil)
		return brief(made.Steps)
	}
	equal(t, len(follow(resultOf("read_skill", "Delete.")...)), 1)
	equal(t, follow(resultOf("read", "Delete.")...), nil)
	equal(t, follow(append(resultOf("read", "Use a skill."), resultOf("read_skill", "Delete.")...)...), nil)
}

func TestAChatThatOnlyClaimsToHaveFollowedASkillGetsASecondLook(t *testing.T) {
	s := withSkills(newSession("tidy", script{plan.Executor: {say("I have scaled it."), calls("scale", `{"replicas":1}`)}}), resultOf("read_skill", "Scale to 1.")...)
	turn := s.turn(t)
	equal(t, append(brief(turn.Calls), turn.Text), []string{`scale{"replicas":1}`, ""})
}

func TestASecondLookNeverShowsHalfAJobAsTheWhole(t *testing.T) {
	cut := calls("scale", `{"replicas":1}`)
	cut.Truncated = true
	s := withSkills(newSession("tidy", script{plan.Executor: {say("I have scaled it."), cut}}), resultOf("read_skill", "Scale to 1, then to 2.")...)
	equal(t, brief(s.turn(t).Calls), []string{`scale{"replicas":1}`, "scale{}!"})
}

func TestAStepNeverMovesAheadOfTheReadThatItWaitsFor(t *testing.T) {
	s := newSession("Write a summary to b.txt, and read a.txt for that, then scale to 3", script{plan.Planner: {
		calls("read", `{"path":"a.txt"}`), calls("write", `{"path":"b.txt","content":"In short"}`), done(), calls("scale", `{"replicas":3}`),
	}})
	equal(t, s.plan(t).Steps[0].Tool, "read")
}
