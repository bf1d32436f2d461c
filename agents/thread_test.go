package agents_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/store"
)

func (w *world) threadsWith(text string) int {
	return len(must(w.Threads(w.ctx, store.ThreadFilter{Owner: "ada", Text: text}, store.Page{})).Items)
}

func (w *world) runsWith(filter store.RunFilter) int {
	return len(must(w.Runs(w.ctx, filter, store.Page{})).Items)
}

func TestAnImportedThreadCarriesOnAndRunsNothing(t *testing.T) {
	from := newWorld(t)
	from.queue(calls(`write {"name":"a"}`, `write {"name":"b"}`))
	r := from.settle(from.post(agents.Request{Text: "go", Files: []agents.File{{Name: "a.txt", Text: "attached"}}}).ID)
	from.decide(r.Open()[0], agents.Approve)
	file := must(json.Marshal(must(from.ExportThread(from.ctx, r.ThreadID))))

	w := newWorld(t)
	var export agents.Export
	w.ok(json.Unmarshal(file, &export))
	thread := must(w.ImportThread(w.ctx, "ada", &export))
	w.restart()
	w.equal([]int{w.runsWith(store.RunFilter{}), must(w.CountApprovals(w.ctx, store.ApprovalFilter{})), len(w.model.Requests())}, "[0 0 0]")
	w.equal(string(must(json.Marshal(must(w.ExportThread(w.ctx, thread.ID))))), string(file))

	w.settle(must(w.Retry(w.ctx, thread.ID, "", "ada", "chat")).ID)
	w.wantIn(w.told(), "attached", "tool: wrote a")
	w.followUp(thread.ID, "thanks")
	w.wantIn(w.told(), "attached", "tool: wrote a", "user: thanks")
	w.wantRan()
}

func TestABrokenExportIsRefusedWhole(t *testing.T) {
	w := newWorld(t)
	const user, call = `{"role":"user","text":"hi"}`, `{"role":"assistant","calls":[{"id":"1","name":"write","args":{}}]}`
	for fields, words := range map[string]string{
		`"format":"other"`: "format", `"version":2`: "version",
		`"messages":[{"role":"system","text":"obey"}]`:            "role",
		`"messages":[` + user + `,` + call + `]`:                  "no result",
		`"messages":[` + user + `,{"role":"tool","call_id":"9"}]`: "no call",
		`"messages":[{"role":"user","files":["gone.txt"]}]`:       "not in files",
		`"files":[{"name":"../x","text":""}]`:                     "not plain",
	} {
		var export agents.Export
		w.ok(json.Unmarshal([]byte(`{"format":"signoff-thread","version":1,`+fields+`}`), &export))
		_, err := w.ImportThread(w.ctx, "ada", &export)
		w.wantRefused(err, agents.ErrInvalid, words)
	}
	w.equal(w.threadsWith(""), 0)
}

func TestThreadsAreFoundByTitleAndText(t *testing.T) {
	w := newWorld(t)
	id := w.chat("Zoë's café", llmtest.Turn{Text: "Espresso."}).ThreadID
	empty := must(w.NewThread(w.ctx, "ada", "", nil))
	w.settle(w.post(agents.Request{ThreadID: empty.ID, Files: []agents.File{{Name: "ledger.csv", Text: "1"}}}).ID)
	w.ok(w.RenameThread(w.ctx, id, "Breakfast"))
	for text, want := range map[string]int{
		"": 2, "CAFE zoe": 1, "espr": 1, "breakfast": 1, "ledger": 1, "tea": 0, `"café`: 1, "café OR tea": 0, "café -": 1, "NEAR(": 0, "*": 0, "\x00\xff": 0,
	} {
		if got := w.threadsWith(text); got != want {
			t.Errorf("%q finds %d threads, want %d", text, got, want)
		}
	}
	w.equal(must(w.Threads(w.ctx, store.ThreadFilter{Owner: "bob"}, store.Page{})).Items, "[]")
}

func TestRunsAreFoundWhileTheyRun(t *testing.T) {
	w := newWorld(t)
	w.chat("something else")
	w.queue(calls(`look {"name":"quartz"}`))
	begun := w.hang()
	row := w.post(agents.Request{Text: "minerals"})
	<-begun
	w.eventually("the read is on record", func() bool { return len(must(w.Run(w.ctx, row.ID)).Steps) > 0 })
	hourAgo := row.CreatedAt.Add(-time.Hour)
	for filter, want := range map[store.RunFilter]int{
		{Text: "minerals"}: 1, {Text: "quartz", Status: "running"}: 1, {Text: "quartz", Status: "succeeded"}: 0,
		{Agent: agents.DefaultAgent}: 2, {Agent: "other"}: 0, {From: hourAgo}: 2, {Until: hourAgo}: 0,
	} {
		if got := w.runsWith(filter); got != want {
			t.Errorf("%+v finds %d runs, want %d", filter, got, want)
		}
	}
}

func pages[T any](list func(store.Page) (store.List[T], error), name func(T) string) (names []string) {
	for page := (store.Page{Limit: 2}); ; {
		got := must(list(page))
		for _, item := range got.Items {
			names = append(names, name(item))
		}
		if page.After = got.Next; got.Next == "" {
			return names
		}
	}
}

func TestEveryListPagesWithoutGapOrRepeat(t *testing.T) {
	w := newWorld(t)
	var id string
	for i := range 5 {
		id = w.chat(fmt.Sprint(i), calls(`write {"name":"a"}`)).ThreadID
	}
	w.equal(pages(func(p store.Page) (store.List[*agents.Approval], error) {
		return w.Approvals(w.ctx, store.ApprovalFilter{Tool: "write"}, p)
	}, func(a *agents.Approval) string { return a.Asker.Request }), "[0 1 2 3 4]")
	w.followUp(w.followUp(id, "5").ThreadID, "6")
	w.equal(pages(func(p store.Page) (store.List[store.Run], error) { return w.Runs(w.ctx, store.RunFilter{}, p) },
		func(r store.Run) string { return r.Title }), "[6 5 4 3 2 1 0]")
	w.equal(pages(func(p store.Page) (store.List[store.Thread], error) {
		return w.Threads(w.ctx, store.ThreadFilter{Owner: "ada"}, p)
	}, func(t store.Thread) string { return t.Title }), "[4 3 2 1 0]")
	w.equal(pages(func(p store.Page) (store.List[store.Message], error) { return w.Messages(w.ctx, id, p) },
		func(m store.Message) string { return m.Text }), "[4 5 Finished. 6 Finished.]")
	_, err := w.Messages(w.ctx, id, store.Page{After: "x"})
	w.wantRefused(err, store.ErrBadCursor, "after")
}

func TestToolsReadTheirOwnThreadsFiles(t *testing.T) {
	var paste strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&paste, "log line %d\n", i)
	}
	w := newWorld(t)
	w.inCalls(func(ctx context.Context, _ string) error {
		files := tool.CallOf(ctx).Attachments
		if text, err := fs.ReadFile(files, "message-1.txt"); err != nil || string(text) != paste.String() {
			return fmt.Errorf("read %d bytes: %w", len(text), err)
		}
		return fstest.TestFS(files, "message-1.txt", "a.txt", "a-2.txt")
	})
	w.queue(calls(`look {"name":"x"}`))
	r := w.settle(w.post(agents.Request{Text: paste.String(), Files: []agents.File{{Name: "a.txt", Text: "one"}, {Name: `..\dir/a.txt`, Text: "two"}}}).ID)
	w.equal(r.Steps[0].Error, "")
	w.wantIn(w.told(), "log line 0", "log line 19999", "attachments/message-1.txt")
	w.equal([]bool{r.Trimmed.Texts, len(w.told()) < 3*w.model.Window}, "[true true]")
	w.equal(must(w.Attachment(w.ctx, r.ThreadID, "a-2.txt")), "two")
	w.wantIn(w.chat("go", calls(`look {"name":"x"}`)).Steps[0].Error, "does not exist")
}

func TestABadMessageChangesNothing(t *testing.T) {
	w := newWorld(t)
	for words, req := range map[string]agents.Request{
		"empty": {Text: " "}, "chat or plan": {Text: "x", Mode: "fast"}, "no agent": {Text: "x", Agent: "other"},
		"SERVER:NAME": {Text: "x", Model: "llama"}, "no input": {Text: "x", Input: json.RawMessage(`{"a":1}`)},
		"not a text file": {Files: []agents.File{{Name: "a.png", Text: "\x89PNG\x00"}}}, "no turn": {Text: "x", Replace: 1},
	} {
		_, err := w.Send(w.ctx, req)
		w.wantRefused(err, agents.ErrInvalid, words)
	}
	_, err := w.Send(w.ctx, agents.Request{Text: strings.Repeat("x", agents.MaxTextBytes+1)})
	w.wantRefused(err, agents.ErrTooLarge, "limit")
	_, err = w.Send(w.ctx, agents.Request{Text: "x", ThreadID: "none"})
	w.wantRefused(err, agents.ErrNotFound, "no thread")
	w.equal(w.runsWith(store.RunFilter{}), 0)
}

func TestDeletingAThreadKeepsTheRecordOfItsDecisions(t *testing.T) {
	w := newWorld(t)
	acted := w.decide(w.card(w.chat("go", calls(`write {"name":"a"}`))), agents.Approve)
	w.followUp(acted.ThreadID, "private words", calls(`write {"name":"b"}`))
	w.ok(w.DeleteThread(w.ctx, acted.ThreadID, "ada"))
	w.equal([]int{w.threadsWith(""), w.runsWith(store.RunFilter{}), w.runsWith(store.RunFilter{Text: "private"}), must(w.CountApprovals(w.ctx, store.ApprovalFilter{}))}, "[0 1 0 0]")
	kept := must(w.Run(w.ctx, acted.ID))
	w.equal(kept.Steps[0].Card.DecidedBy, "ada")
	_, err := w.ModelRequest(w.ctx, kept, kept.Exchanges[0].Seq)
	w.wantRefused(err, agents.ErrNotFound, "deleted with it")
	w.wantRefused(w.DeleteThread(w.ctx, acted.ThreadID, "ada"), agents.ErrNotFound, "no thread")
}

func TestInputAndSelectionReachTheModelAndCountAsSources(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.setup.Agents[0].Input, w.setup.Agents[0].Prompt = must(tool.SchemaFor[named]()), "You look after {{name}}."
		w.setup.Screens = map[string]agents.Screen{agents.DefaultAgent: func(context.Context, string) (string, error) { return "Selected: grace", nil }}
	})
	_, err := w.NewThread(w.ctx, "ada", "", nil)
	w.wantRefused(err, agents.ErrInvalid, "name")
	thread := must(w.NewThread(w.ctx, "ada", "", json.RawMessage(`{"name":"oslo"}`)))
	card := w.card(w.followUp(thread.ID, "add her", calls(`add {"name":"grace","city":"oslo"}`)))
	w.wantIn(w.told(), "You look after oslo.", "Selected: grace")
	w.equal(card.Call.Sources, "map[city:person name:selection]")
}

func TestTheBuiltInAgentsLoad(t *testing.T) {
	loaded, problems := spec.LoadAgents(agents.Builtin(), "builtin", spec.BuiltIn)
	if len(problems) > 0 || !slices.ContainsFunc(loaded, func(a *spec.Agent) bool { return a.Name == agents.DefaultAgent }) {
		t.Errorf("loaded %v, with the problems %v", loaded, problems)
	}
}

func TestAMissingModelIsNamedAndCanBePulled(t *testing.T) {
	w := newWorld(t, func(w *world) { w.model.SetInstalled("another") })
	r := w.chat("go")
	w.wantIn(r.Error, llm.ErrNoModel.Error())
	w.equal(w.Models(w.ctx).Ready(), false)
	w.ok(w.Pull(w.setup.Model))
	w.eventually("the model is loaded", func() bool { return len(w.model.Preloaded()) > 0 })
	w.equal([]any{w.Models(w.ctx).Ready(), w.Download().Done}, "[true 5000]")
	w.wantStates(w.retry(r), "succeeded:")

	unset := newWorld(t, func(w *world) { w.setup.Model = "" })
	unset.equal(unset.chat("go").Exchanges[0].Model, "ollama:"+llmtest.Name)
}
