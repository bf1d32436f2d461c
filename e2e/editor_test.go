package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
	"signoff/views"
)

func paste(tab *rig.Tab, text string) {
	rig.Eval[bool](tab, fmt.Sprintf(`(e => { e.value = %q; return e.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById("yaml"))`, text))
}

func TestAWorkflowIsWrittenTestedSavedAndDeleted(t *testing.T) {
	s := rig.New(t, says("unused")).Start()
	tab := s.Open("/edit/workflows")
	tab.Type("[name=name]", "note")
	paste(tab, strings.Replace(note, "write_file", "write_fil", 1))
	tab.AwaitText("#findings", "Line 3")
	equal(t, "the marked line", tab.Text("#gutter .faulty"), "3")
	tab.Click("[value=save]")
	tab.AwaitText("#editor [role=alert]", "Correct line 3")
	tab.Audit()

	paste(tab, note)
	tab.AwaitCount("#test-form input, #test-form textarea", 1)
	tab.Type("[name='arg.text']", "tried\r")
	tab.Click("#run .card [value=approve]")
	tab.AwaitText("#run .facts", "Succeeded")
	equal(t, "after the test run", []string{s.Read("workspace/log.txt"), s.Read("workflows/note.yaml"), tab.Values("#yaml")[0]}, []string{"tried", "", note})
	tab.Audit()

	tab.Click("[value=save]")
	tab.Await("#run-form")
	equal(t, "the file", s.Read("workflows/note.yaml"), note)

	tab.Go("/edit/workflows?name=note")
	theirs, mine := "description: theirs\n"+note, "description: mine\n"+note
	paste(tab, mine)
	s.Write("workflows/note.yaml", theirs)
	tab.Click("[value=save]")
	tab.AwaitText("#editor [role=alert]", "changed since you opened it")
	tab.AwaitText("#newer .removed", "theirs")
	equal(t, "the file", s.Read("workflows/note.yaml"), theirs)
	tab.Click("#newer input")
	tab.Click("[value=save]")
	tab.AwaitText("#workflow", "mine")

	tab.Go("/edit/workflows?name=note")
	rig.Eval[bool](tab, "Boolean(window.confirm = () => true)")
	tab.Click(".heading .danger")
	tab.Await("#workflow-triage")
	tab.AwaitCount("#workflow-note", 0)
	tab.Go("/edit/workflows?name=triage").AwaitText(".source-text", "steps:")
}

func TestABuiltInAgentIsCopiedAndChattedWith(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	tab := s.Open("/agents")
	tab.Audit()
	tab.Click("#agent-assistant")
	tab.AwaitText(".source-text", "helpful assistant")
	tab.Audit()
	tab.Click(".heading .primary")
	tab.AwaitText("#preview", "read_file")
	tab.Audit()
	tab.Click("[value=chat]")
	tab.Await("#message[placeholder='Message assistant-copy']")
	contains(t, s.Read("agents/assistant-copy.yaml"), "helpful assistant")
}

func TestSavingIsInForceAtOnceAndOverwritesNothing(t *testing.T) {
	s := rig.New(t, says("unused")).Start()
	for _, kind := range []string{views.KindAgents, views.KindWorkflows} {
		for _, name := range views.Starters(kind) {
			equal(t, name, s.Post("/edit/"+kind, "name", name, "text", views.Starter(kind, name)).Status, 303)
			contains(t, s.Do("GET", "/"+kind, "").Body, name)
		}
	}
	s.Write("workflows/old.yml", note)
	for name, status := range map[string]int{"old": 409, "../config": 422, "": 422} {
		reply := s.Post("/edit/workflows", "name", name, "text", "description: typed\n"+note)
		equal(t, name, reply.Status, status)
		contains(t, reply.Body, "description: typed")
	}
	equal(t, "a stale delete", s.Post("/edit/workflows/delete", "name", "old", "version", "stale").Status, 409)
	equal(t, "the file", s.Read("workflows/old.yml"), note)
}

func TestAProjectsFileIsReadOnly(t *testing.T) {
	s := rig.New(t, says("unused"))
	folder := filepath.Join(s.Project, ".signoff", "workflows")
	equal(t, "the folder", os.MkdirAll(folder, 0o700), nil)
	equal(t, "the file", os.WriteFile(filepath.Join(folder, "note.yaml"), []byte(note), 0o600), nil)
	contains(t, s.Start().Do("GET", "/edit/workflows?name=note", "").Body, "read-only", "Copy to edit", "log.txt")
	equal(t, "saving over it", s.Post("/edit/workflows", "name", "note", "text", note).Status, 409)
	equal(t, "deleting it", s.Post("/edit/workflows/delete", "name", "note").Status, 404)
	contains(t, s.Do("GET", "/edit/workflows?copy=note", "").Body, `value="note-copy"`, "log.txt")
}

func TestARunIsSavedAsAWorkflowThatNeedsNoModel(t *testing.T) {
	s := rig.New(t, llmtest.Sequence(
		llmtest.Turn{Calls: []llm.Call{llmtest.Call("read_file", `{"path":"a.txt"}`)}},
		llmtest.Turn{Calls: []llm.Call{llmtest.Call("write_file", `{"path":"copy.txt","content":"first text"}`)}},
		llmtest.Turn{Text: "Copied."},
	)).Write("workspace/a.txt", "first text").Write("workspace/b.txt", "second ${{ 1 + 1 }}").Start()
	run := s.Decide(s.Ask("assistant", "chat", "Copy a.txt to copy.txt").Approvals[0], "approve")
	tab := s.Open("/?thread=" + run.ThreadID)
	tab.Click("a[href$='/save']")
	tab.AwaitText("#recipe", "steps.read_file.output")
	tab.Click("[value='read_file.path']")
	tab.Type("[name='input.read_file.path']", "no good\r")
	tab.AwaitText("#recipe [role=alert]", "cannot name an input")
	tab.Audit()
	tab.Type("[name=name]", "copy")
	tab.Type("[name='input.read_file.path']", "source\r")
	tab.Click("#editor [value=save]")

	asked := len(s.Model.Requests())
	tab.Type("#run-form [name='arg.source']", "b.txt\r")
	tab.Click(".card [value=approve]")
	tab.AwaitText(".facts", "Succeeded")
	equal(t, "the copy", s.Read("workspace/copy.txt"), "second ${{ 1 + 1 }}")
	equal(t, "model requests", len(s.Model.Requests()), asked)
}
