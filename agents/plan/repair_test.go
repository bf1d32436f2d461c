package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
)

func TestEachRepairSaysWhatTheModelWroteAndCanBeTurnedOff(t *testing.T) {
	raw := func(text string) llm.Reply { return llm.Reply{End: llm.End{Raw: text}} }
	for _, c := range []struct {
		repair            plan.Repair
		request           string
		planner           []llm.Reply
		executor          string
		want, firstChange string
	}{
		{plan.Shape, "scale to 3", []llm.Reply{calls("scale", `{"replicas":"3"}`)}, "", `scale{"replicas":3}`, "replicas 3"},
		{plan.Shape, "scale to 3", []llm.Reply{calls("scale", `{"count":3}`)}, "", `scale{"replicas":3}`, "count 3"},
		{plan.Malformed, "scale to 3", []llm.Reply{raw(`{"name": "scale", "arguments": {"replicas": three}}`)}, `{"replicas":3}`,
			`scale{"replicas":3}`, ` {"name": "scale", "arguments": {"replicas": three}}`},
		{plan.Spelling, "delete Jon Haddad", []llm.Reply{calls("delete", `{"names":["Jon Hadad"]}`)}, "", `delete{"names":["Jon Haddad"]}`, "names[0] Jon Hadad"},
		{plan.Accents, "Schreib Käse in a", []llm.Reply{calls("write", `{"path":"a","content":"Küse"}`)}, "", `write{"content":"Käse","path":"a"}`, "content Küse"},
		{plan.Twins, "add Ann of Acme", []llm.Reply{calls("add", `{"people":[{"name":"Ann","company":"Acme","city":"Acme"}]}`)}, `{"it_is":"company"}`,
			`add{"people":[{"company":"Acme","name":"Ann"}]}`, "people[0].city Acme"},
		{plan.Wish, "What is in a.csv?", []llm.Reply{raw(`{"name": "open_csv", "arguments": {"path": "a.csv", "lines": null}}`)}, "", `head{"path":"a.csv"}`,
			` open_csv {"lines":null,"path":"a.csv"}`},
		{plan.Wish, "tidy", []llm.Reply{raw(`{"name": "tidy_up", "arguments": {}}`)}, "", `read{"path":"tidy"}`, " tidy_up {}"},
		{plan.Folder, "read b.tmp in q3", []llm.Reply{calls("read", `{"path":"/home/tmp/q3/b.tmp"}`)}, "", `read{"path":"q3/b.tmp"}`, "path /home/tmp/q3/b.tmp"},
		{plan.UnaskedNumber, "show a.txt", []llm.Reply{calls("head", `{"path":"a.txt","lines":2}`)}, "", `head{"path":"a.txt"}`, "lines 2"},
		{plan.PassedOver, "Delete those of Acme in Rome", []llm.Reply{calls("delete", `{"company":"Acme"}`)}, `{"city":"Rome","names":["Acme"],"company":"Rome"}`,
			`delete{"city":"Rome","company":"Acme"}`, "city <nil>"},
		{plan.Clause, job, []llm.Reply{calls("delete", deleteAnn), done(), calls("add", addBob)}, "", "add" + addBob, " <nil>"},
		{plan.Repeat, "delete Ann Lee", []llm.Reply{calls("delete", deleteAnn), calls("delete", deleteAnn)}, "", "delete" + deleteAnn, " delete " + deleteAnn},
		{plan.Guess, "copy a to b", []llm.Reply{calls("read", `{"path":"a"}`, "write", `{"path":"b","content":"Cats"}`)}, "", `write{"path":"b"}`, "content Cats"},
	} {
		t.Run(string(c.repair), func(t *testing.T) {
			open := func() *session {
				s := withMoreTools(small(c.request, script{plan.Planner: c.planner, plan.Executor: {say(c.executor)}})).refusing("/home")
				s.Shorthands = map[string]llm.Call{"tidy-up": calls("read", `{"path":"tidy"}`).Calls[0]}
				return s
			}
			_, steps := open().afterReads(t, "foo")
			last := steps[len(steps)-1]
			equal(t, brief([]plan.Call{last}), []string{c.want})
			equal(t, slices.Contains(changes(last), string(c.repair)+" "+c.firstChange), true)

			off := open()
			off.Repairs = slices.DeleteFunc(off.Repairs, func(r plan.Repair) bool { return r == c.repair })
			made, _ := off.Plan(t.Context())
			for _, step := range made.Steps {
				equal(t, slices.ContainsFunc(step.Changes, func(change plan.Change) bool { return change.By == c.repair }), false)
			}
		})
	}
}

func TestAFlagThatTheRequestMentionsIsAskedFor(t *testing.T) {
	for request, want := range map[string]string{
		"Scale it to 3, waiting for it":  `scale{"replicas":3,"wait":true}`,
		"Scale it to 3":                  `scale{"replicas":3}`,
		"Scale it to 3 without any wait": `scale{"replicas":3}`,
	} {
		s := small(request, script{plan.Planner: {calls("scale", `{"replicas":3}`)}, plan.Executor: {say(`{"wait":true,"replicas":9}`)}})
		equal(t, brief(s.plan(t).Steps), []string{want})
	}
}

func TestNoRepairEverDropsAFilter(t *testing.T) {
	const args = `{"company":"Acme","country":"Peru"}`
	_, err := small("delete Acme in Peru", script{plan.Planner: {calls("delete", args)}, plan.Executor: {say(`{}`)}}).Plan(t.Context())
	if !errors.Is(err, plan.ErrNoPlan) || !strings.Contains(err.Error(), "no parameter named country") {
		t.Errorf("got %v", err)
	}
}

// askedAlone lists the clauses that the planner was asked for.
func askedAlone(s *session) (clauses []string) {
	for i, req := range s.requests {
		if last := req.Messages[len(req.Messages)-1]; i > 0 && s.roles[i] == plan.Planner && last.Role == llm.User {
			clauses = append(clauses, last.Text)
		}
	}
	return clauses
}

func TestOnlyTheClauseThatWentWrongIsAskedForAgain(t *testing.T) {
	const wrong = `{"people":[{"name":"Bob Ray","city":"Rome"}]}`
	s := small("Add Cy Orr from Rome, and add Bob Ray", script{plan.Planner: {
		calls("add", `{"people":[{"name":"Cy Orr","city":"Rome"}]}`, "add", wrong), done(), calls("add", wrong),
	}})
	equal(t, brief(s.plan(t).Steps), []string{`add{"people":[{"city":"Rome","name":"Cy Orr"}]}`, "add" + addBob})
	equal(t, askedAlone(s), []string{"Add Bob Ray."})
}

func TestAClauseTakesNoStepThatNothingPointsTo(t *testing.T) {
	for _, nonsense := range []llm.Reply{say("Bananas."), calls("shell", `{}`), calls("scale", `{"replicas":7}`), calls("delete", `{}`)} {
		made := small(job, script{plan.Planner: {calls("add", addBob), done(), nonsense}}).plan(t)
		equal(t, brief(made.Steps), []string{"add" + addBob})
		hasObjection(t, made, "Ann Lee")
	}
}

func TestListsQuotationsProvisosAndScenesAreNotAskedForAlone(t *testing.T) {
	for _, request := range []string{
		"Delete Ann Lee, Cy Orr, and Di Fox of the old team", `Delete Ann Lee with the note "go and add more"`,
		"Delete Ann Lee and add Cy unless he is there", "Delete Ann Lee, and do not add Cy", "Delete Ann Lee, note: call her and find out",
		"About Ann Lee to delete, can you delete Ann Lee?",
	} {
		s := small(request, script{plan.Planner: {calls("delete", deleteAnn)}})
		s.plan(t)
		equal(t, askedAlone(s), nil)
	}
}

func TestAToolThatTheModelOnlyWishesForIsNoStep(t *testing.T) {
	wish := llm.Reply{End: llm.End{Raw: `<tool_call>[{"name": "get_capital", "arguments": {"path": "Peru"}}]</tool_call>`}}
	equal(t, small("capital of Peru?", script{plan.Planner: {wish, say("Lima.")}}).plan(t), plan.Plan{Text: "Lima."})
}

func TestANumberThatNobodyGaveIsAskedFor(t *testing.T) {
	for answer, steps := range map[string]int{
		`{"number":"not given"}`: 0, `{"number":"10"}`: 0, `{"number":"n"}`: 0, `{"number":"3"}`: 1, `{"number":null}`: 1, "Bananas.": 1, `{}`: 1,
	} {
		made := small("scale it up to n", script{plan.Planner: {calls("scale", `{"replicas":3}`)}, plan.Executor: {say(answer)}}).plan(t)
		equal(t, len(made.Steps), steps)
		equal(t, strings.Contains(made.Text, "Which replicas"), steps == 0)
	}
}

func TestClosingWordsThatOnlyReportAreAskedForAgainOverPlainResults(t *testing.T) {
	for first, want := range map[string]string{"It has 7.": "It has 7.", "Das hat geklappt.": "Seven.", "I used read and got 7.": "Seven."} {
		s := small("What is in b?", script{plan.Assistant: {say(first)}, plan.Executor: {say("Seven.")}})
		equal(t, s.ran(calls("read", `{"path":"b"}`), "7 apples").turn(t), plan.Turn{Text: want})
		last := s.requests[len(s.requests)-1]
		equal(t, last.Tools == nil, want != first)
		equal(t, strings.Contains(last.Messages[len(last.Messages)-1].Text, "7 apples"), true)
	}
}

func TestOnlyInstructionsThatWereReadFirstStandAmongThePersonsWords(t *testing.T) {
	for first, want := range map[string]string{"read": "Scale to 1.\n\ntidy", "find": "tidy"} {
		s := small("tidy", script{plan.Assistant: {calls("scale", `{"replicas":1}`)}})
		s.Instructor = "read"
		s.ran(calls(first, `{"path":"a"}`), "Scale to 1.").turn(t)
		equal(t, s.requests[0].Messages[1].Text, want)
	}
}

func TestAGuessThatItsToolRefusesGivesWayToTheResults(t *testing.T) {
	const right = `{"content":"x","path":"real"}`
	guess := func() llm.Reply { return calls("find", `{}`, "write", `{"path":"guessed","content":"x"}`) }
	made, _ := small("go", script{plan.Planner: {guess(), calls("write", right)}}).refusing("guessed").afterReads(t, "real")
	equal(t, brief(made.Steps), []string{"write" + right})
	equal(t, []any{made.Steps[0].AfterRead, made.Steps[0].Changes[0].By}, []any{true, plan.Guess})
	equal(t, brief(small("go", script{plan.Assistant: {guess()}}).refusing("guessed").turn(t).Calls), []string{"find{}"})
}

func TestASmallModelMayPollOnceMoreForTheSameResult(t *testing.T) {
	poll := func() llm.Reply { return calls("read", `{"path":"a"}`) }
	for results, want := range map[string]int{"x": 1, "x y": 1, "x y y": 0} {
		s := small("go", script{plan.Assistant: {poll()}, plan.Executor: {say("Still y.")}})
		for result := range strings.SplitSeq(results, " ") {
			s.ran(poll(), result)
		}
		equal(t, len(s.turn(t).Calls), want)
	}
}

func TestAChatThatStopsHalfWayIsAskedForTheRest(t *testing.T) {
	s := small(job, script{plan.Assistant: {say("All done.")}, plan.Planner: {calls("add", addBob)}}).ran(calls("delete", deleteAnn), "ok")
	turn := s.turn(t)
	equal(t, append(brief(turn.Calls), turn.Text), []string{"add" + addBob, ""})

	s = small(job, script{plan.Assistant: {say("Left as it is.")}}).ran(calls("delete", deleteAnn), "Not run.")
	s.Declined = s.Succeeded
	equal(t, s.turn(t), plan.Turn{Text: "Left as it is."})
}

func TestAClauseIsNotAskedForWhereTheModelHasChosenAnOrderOfItsOwn(t *testing.T) {
	s := small("Delete Ann, and write Ann to gone.txt beforehand, then scale to 3", script{plan.Planner: {
		calls("write", `{"path":"gone.txt","content":"Ann"}`, "delete", `{"names":["Ann"]}`), done(), calls("scale", `{"replicas":3}`),
	}})
	equal(t, s.plan(t).Steps[0].Tool, "write")
}

func TestASmallModelDoesNotMakeOneEffectRoundAfterRound(t *testing.T) {
	s := small("Lösche Ann Lee", script{plan.Assistant: {calls("delete", deleteAnn)}, plan.Executor: {say("Erledigt.")}})
	equal(t, s.ran(calls("delete", deleteAnn), "ok").turn(t), plan.Turn{Text: "Erledigt."})
}
