package plan_test

import (
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

type (
	lines struct {
		Path  string `json:"path"`
		Lines int    `json:"lines,omitempty"`
	}
	skillScript struct {
		Path string   `json:"path"`
		Args []string `json:"args,omitempty"`
	}
)

func withFiles(request string, reply llm.Reply) *session {
	s := withSkills(newSession(request, script{plan.Planner: {reply}, plan.Assistant: {reply}, plan.Executor: {reply}}))
	s.Tools = append(s.Tools, tool.Func("read_file", "Read a file.", never[lines], tool.ReadOnly()), tool.Func("execute_skill_script", "Run.", never[skillScript]))
	return s
}

func TestSlipsAboutFilesAreMendedInBothModes(t *testing.T) {
	for _, c := range []struct {
		request    string
		instructed bool
		reply      llm.Reply
		want       []string
	}{
		{"show a.txt", false, calls("read_skill", `{"name":"a.txt"}`), []string{`read_file{"path":"a.txt"}`}},
		{"show a.txt", false, calls("read_file", `{"path":"a.txt","lines":2}`), []string{`read_file{"path":"a.txt"}`}},
		{"show 2 lines of a.txt", false, calls("read_file", `{"path":"a.txt","lines":2}`), []string{`read_file{"lines":2,"path":"a.txt"}`}},
		{"/tidy-up a.txt", true, calls("execute_skill_script", `{"path":"x.py"}`), []string{`execute_skill_script{"args":["a.txt"],"path":"x.py"}`}},
		{"/tidy-up a.txt notes/b.md for ann@example.com", true, say("## Template"), []string{`read_file{"path":"a.txt"}`, `read_file{"path":"notes/b.md"}`}},
		{"what is node.js?", false, say("A runtime."), nil},
	} {
		planning, chatting := withFiles(c.request, c.reply), withFiles(c.request, c.reply)
		planning.Instructed, chatting.Instructed = c.instructed, c.instructed
		equal(t, brief(planning.plan(t).Steps), c.want)
		equal(t, brief(chatting.turn(t).Calls), c.want)
	}
}

func TestOnlyAWholeNameThatIsAskedForCountsAsAFile(t *testing.T) {
	for _, request := range []string{"/tidy-up but leave a.txt alone", "/tidy-up https://example.com", "/tidy-up ../a.txt", `/tidy-up old\a.txt`, "/tidy-up v1.2/a.txt"} {
		s := withFiles(request, calls("execute_skill_script", `{"path":"x.py"}`))
		s.Instructed = true
		equal(t, brief(s.turn(t).Calls), []string{`execute_skill_script{"path":"x.py"}`})
	}
}

func TestARevisionInWordsNeverTurnsAJobIntoARead(t *testing.T) {
	s := withSkills(newSession("/tidy-up a.txt", script{plan.Planner: {calls("write", `{"path":"a.txt","content":"Tidy."}`)}, plan.Reviewer: {objection("More.")}}))
	s.Tools, s.Instructed = append(s.Tools, tool.Func("read_file", "Read a file.", never[lines], tool.ReadOnly())), true
	equal(t, brief(s.plan(t).Steps), []string{`write{"content":"Tidy.","path":"a.txt"}`})
}

func TestASkillsFilesAreReadBeforeAnythingIsMadeOfThem(t *testing.T) {
	const request = "/tidy-up a.txt and b.txt, and write it to c.txt"
	reads := []string{`read_file{"path":"a.txt"}`, `read_file{"path":"b.txt"}`}
	s := withFiles(request, calls("read_skill", `{"name":"tidy-up"}`, "write", `{"path":"/tidy-up/c.txt","content":"A template"}`))
	s.Instructed = true
	made := s.plan(t)
	equal(t, brief(made.Steps), append(reads[:2:2], `write{"path":"c.txt"}`))
	equal(t, made.Steps[2].Open, []plan.Open{{Param: "content"}})

	s = withFiles(request, calls("read_file", `{"path":"/tidy-up"}`, "tidy", `{}`))
	s.Instructed = true
	equal(t, brief(s.plan(t).Steps), reads)
}
