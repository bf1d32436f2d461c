package e2e

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(10)))).Write("agents/typed.yaml", "input: {service: {type: string}}\nprompt: About {{service}}.\n").Start()
	run := s.Ask("ops", "chat", "Scale it")
	card, messages := "/approvals/"+run.Approvals[0].ID, "/threads/"+run.ThreadID+"/messages"
	decision := func(rest string) string {
		return `{"decision":"approve","digest":"` + run.Approvals[0].Digest + `"` + rest + `}`
	}
	for _, c := range []struct {
		method, path, body string
		status             int
		cause              string
	}{
		{"POST", "/threads", `{"agent":`, 422, "cannot be read"},
		{"POST", "/threads", `[]`, 422, "must be an object"},
		{"POST", "/threads", `{} {}`, 422, "more text"},
		{"POST", "/threads", `{"agent":7}`, 422, "agent"},
		{"POST", "/threads", `{"agnet":"ops"}`, 422, "agnet"},
		{"POST", "/threads", `{"agent":"nobody"}`, 422, "nobody"},
		{"POST", "/threads", `{"agent":"typed","input":{"service":4}}`, 422, "service"},
		{"POST", "/threads", `{"input":` + strings.Repeat("[", 100_000), 422, "64 levels"},
		{"POST", "/threads/import", `{"format":"other"}`, 422, "format"},
		{"POST", "/threads/none/messages", `{"text":"Hi"}`, 404, "none"},
		{"POST", messages, `{"text":" "}`, 422, "empty"},
		{"POST", messages, "{\"text\":\"\xff\"}", 422, "UTF-8"},
		{"POST", messages, `{"text":"Hi","mode":"fast"}`, 422, "fast"},
		{"POST", messages + "?wait=soon", `{"text":"Hi"}`, 422, "wait"},
		{"POST", messages, `{"text":"` + strings.Repeat("x", 9<<20) + `"}`, 413, "limit"},
		{"GET", "/runs?limit=-1", "", 422, "limit"},
		{"GET", "/runs?status=odd", "", 422, "odd"},
		{"GET", "/runs?from=yesterday", "", 422, "date"},
		{"GET", "/runs/none", "", 404, "none"},
		{"GET", "/nothing", "", 404, "address"},
		{"POST", card, `{"decision":"approve","digest":"other"}`, 409, "digest"},
		{"POST", card, decision(`,"args":{"replicas":"many"}`), 422, "replicas"},
		{"POST", card, decision(`,"args":{"replicas":0}`), 422, "denied"},
		{"POST", card, decision(`,"tool":"write_file"`), 422, "tool"},
		{"POST", "/customers/import", "price,stock\n1,2\n", 422, "name"},
	} {
		reply := s.Do(c.method, "/api/v1"+c.path, c.body)
		var body struct {
			Error struct{ Code, Message string }
		}
		if err := json.Unmarshal([]byte(reply.Body), &body); err != nil || reply.Status != c.status || body.Error.Code == "" || !strings.Contains(body.Error.Message, c.cause) {
			t.Errorf("%s %s %.60s: got %d %.300s, want %d naming %q", c.method, c.path, c.body, reply.Status, reply.Body, c.status, c.cause)
		}
	}
	for _, extra := range []string{"edited=true&arg.replicas=0", "tool=write_file"} {
		form := "decision=approve&digest=" + url.QueryEscape(run.Approvals[0].Digest) + "&" + extra
		equal(t, "by page, "+extra, s.Do("POST", card, form, "Content-Type", "application/x-www-form-urlencoded").Status, 422)
	}
	equal(t, "the run after all those", s.Wait(run.ID), run)

	rig.API[rig.Run](s, "POST", card+"?wait=1m", decision(`,"args":{"replicas":9007199254740993}`))
	equal(t, "calls", scaleCalls(s), "9007199254740993")
	equal(t, "a second decision", s.Do("POST", "/api/v1"+card, decision("")).Status, 409)
}

func TestDocumentedFieldsAreAlwaysPresent(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("write_file", `{"path":"a.txt","content":"made up"}`))).Start()
	for _, path := range []string{"/runs", "/approvals", "/threads", "/customers"} {
		equal(t, path, s.Do("GET", "/api/v1"+path, "").Body, `{"items":[],"next":""}`+"\n")
	}
	run := s.Ask("", "", "Write a.txt")
	equal(t, "unsourced", run.Approvals[0].Unsourced, []string{"content"})
	contains(t, s.Do("GET", "/api/v1/runs/"+run.ID, "").Body, `"output":null,"error":""`, `"status":"waiting"`, `"kind":"call"`, `+made up`)
	s.Decide(run.Approvals[0], "approve")
	contains(t, s.Do("GET", "/api/v1/runs/"+run.ID, "").Body, `"output":"Finished."`, `"approvals":[]`)
	equal(t, "the file", s.Read("workspace/a.txt"), "made up")
	contains(t, s.Do("POST", "/api/v1/customers/import", "name\nAda\n").Body, `{"imported":1,"problems":[]}`)
}

func TestListsArePaged(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	var made, listed []string
	for range 5 {
		made = append([]string{s.Ask("", "", "Hi").ID}, made...)
	}
	for after, more := "", true; more; more = after != "" {
		page := rig.API[struct {
			Items []rig.Run
			Next  string
		}](s, "GET", "/runs?limit=2&after="+after, "")
		for _, run := range page.Items {
			listed = append(listed, run.ID)
		}
		after = page.Next
	}
	equal(t, "runs", listed, made)
}

func TestAnExportedThreadCarriesOnAndRunsNothing(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	first := s.Decide(s.Ask("ops", "chat", "Scale to 3").Approvals[0], "approve")
	export := s.Do("GET", "/api/v1/threads/"+first.ThreadID+"/export", "").Body
	equal(t, "delete", s.Do("DELETE", "/api/v1/threads/"+first.ThreadID, "").Status, 200)

	thread := rig.API[struct{ ID string }](s, "POST", "/threads/import", "\ufeff"+export+"\r\n")
	equal(t, "messages", rig.Items[struct{ Role, Text string }](s, "/threads/"+thread.ID+"/messages"),
		[]struct{ Role, Text string }{{"user", "Scale to 3"}, {"assistant", "Finished."}})
	contains(t, s.Do("GET", "/?thread="+thread.ID, "").Body, "Imported call to")
	next := rig.API[rig.Run](s, "POST", "/threads/"+thread.ID+"/messages?wait=1m", `{"text":"Again, to 3"}`)
	equal(t, "status", next.Status, "waiting")
	equal(t, "calls", scaleCalls(s), "3")
}
