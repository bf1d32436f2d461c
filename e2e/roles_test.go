package e2e

import (
	"fmt"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Fatalf("%q is in:\n%.400s", part, text[max(at-200, 0):])
		}
	}
}

// statuses checks the answer to each "METHOD /path".
func statuses(t *testing.T, who rig.Person, want int, routes ...string) {
	t.Helper()
	for _, route := range routes {
		method, path, _ := strings.Cut(route, " ")
		equal(t, route, who.Do(method, path, "").Status, want)
	}
}

func decision(who rig.Person, card rig.Approval, verdict string) int {
	return who.Do("POST", "/api/v1/approvals/"+card.ID, rig.JSON("decision", verdict, "digest", card.Digest)).Status
}

func TestAViewerChangesNothing(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	viewer := s.Add("viewer", "viewer")
	run := s.Ask("ops", "chat", "Scale to 3")
	s.Post("/customers/samples")

	statuses(t, viewer, 200, "GET /", "GET /runs", "GET /approvals", "GET /customers", "GET /account", "GET /api/v1/customers")
	statuses(t, viewer, 403, "POST /api/v1/threads", "POST /api/v1/threads/import", "POST /chat/send", "POST /customers", "POST /customers/1",
		"POST /customers/delete", "POST /api/v1/customers/import", "POST /approvals", "POST /api/v1/runs/"+run.ID+"/cancel")
	equal(t, "a decision", decision(viewer, run.Approvals[0], "reject"), 403)
	for _, page := range []string{"/", "/customers"} {
		lacks(t, viewer.Do("GET", page, "").Body, `action="/chat/send"`, `action="/customers/import"`, `/select"`, `href="/settings"`, `href="/people"`)
	}
}

func TestOnlyAdminsReachSettingsAndPeople(t *testing.T) {
	s := rig.New(t, says("Hello.")).Start()
	approver, admin := s.Add("approver", "approver"), s.Add("admin", "admin")
	pages := []string{"GET /settings", "GET /people", "GET /people/hooks", "GET /api/v1/users", "GET /api/v1/tokens?kind=hook", "GET /api/v1/tokens?owner=admin"}
	statuses(t, admin, 200, pages...)
	statuses(t, approver, 403, append(pages, "POST /settings/test", "POST /models/pull", "POST /models/test", "POST /people", "POST /people/hooks",
		"POST /people/"+approver.ID, "POST /api/v1/users", "PATCH /api/v1/users/"+approver.ID, "POST /api/v1/users/"+admin.ID+"/invitation")...)
	equal(t, "a hook token", approver.Do("POST", "/api/v1/tokens", rig.JSON("kind", "hook", "label", "x")).Status, 403)
	_, status := approver.Listen("/people")
	equal(t, "the page's socket", status, 403)
}

func TestAThreadIsItsOwnersAlone(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	author, other := s.Add("author", "member"), s.Add("other", "member")
	run := author.Ask("ops", "chat", "Scale heron to 3")
	thread, card := "/threads/"+run.ThreadID, run.Approvals[0]

	for _, who := range []rig.Person{other, s.Add("approver", "approver"), s.Add("admin", "admin")} {
		statuses(t, who, 404, "GET /?thread="+run.ThreadID, "GET /customers?thread="+run.ThreadID, "GET "+thread+"/file", "POST "+thread+"/rename",
			"POST "+thread+"/delete", "GET /api/v1"+thread, "PATCH /api/v1"+thread, "DELETE /api/v1"+thread, "GET /api/v1"+thread+"/export",
			"GET /api/v1"+thread+"/messages", "POST /api/v1"+thread+"/messages", "POST /api/v1"+thread+"/retry")
		for _, form := range []string{"/chat/send", "/chat/resend", "/chat/retry"} {
			equal(t, form, who.Post(form, "thread", run.ThreadID, "text", "Hello", "turn", "1").Status, 404)
		}
		_, status := who.Listen("/?thread=" + run.ThreadID)
		equal(t, "the thread's socket", status, 404)
		lacks(t, who.Do("GET", "/api/v1/threads?q=heron", "").Body, run.ThreadID)
	}

	statuses(t, other, 404, "GET /runs/"+run.ID, "GET /api/v1/runs/"+run.ID, "POST /runs/"+run.ID+"/cancel", "POST /api/v1/runs/"+run.ID+"/cancel",
		"GET /api/v1/approvals/"+card.ID, "POST /approvals/"+card.ID)
	equal(t, "a rejection", decision(other, card, "reject"), 404)
	equal(t, "one of several", other.Post("/approvals", "card", card.ID+":"+card.Digest, "decision", "reject").Status, 404)
	_, status := other.Listen("/runs/" + run.ID)
	equal(t, "the run's socket", status, 404)
	equal(t, "the run", author.Wait(run.ID), run)
}

func TestListsAndSocketsHoldOnlyWhatTheReaderMaySee(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	author, other := s.Add("author", "member"), s.Add("other", "member")
	own := other.Ask("ops", "chat", "Scale plover to 3")
	cards, _ := other.Listen("/approvals")
	runs, _ := other.Listen("/runs")
	open, decided := author.Ask("ops", "chat", "Scale heron to 3"), author.Ask("ops", "chat", "Scale heron to 3")
	s.Decide(decided.Approvals[0], "approve")

	for _, path := range []string{"/approvals", "/runs", "/runs?q=heron", "/api/v1/approvals", "/api/v1/runs", "/api/v1/runs?q=heron"} {
		lacks(t, other.Do("GET", path, "").Body, open.ID, decided.ID)
	}
	contains(t, other.Do("GET", "/runs", "").Body, `class="count">1<`)
	equal(t, "a page of one, behind another's runs", rig.Items[rig.Run](other.Server, "/runs?limit=1")[0].ID, own.ID)
	last := other.Ask("ops", "chat", "Scale plover to 3")
	lacks(t, cards.Until(last.ID)+runs.Until(last.ID), "heron", open.ID, decided.ID)
}

func TestAMemberStopsTheirOwnCallsAndReleasesNone(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	member := s.Add("member", "member")
	run := member.Ask("ops", "chat", "Scale to 3")
	card := run.Approvals[0]
	for _, verdict := range []string{"approve", "edit", "retry", "done", "fail"} {
		equal(t, verdict, decision(member, card, verdict), 403)
		equal(t, verdict+" by form", member.Post("/approvals/"+card.ID, "decision", verdict, "digest", card.Digest).Status, 403)
		equal(t, verdict+" of several", member.Post("/approvals", "decision", verdict, "card", card.ID+":"+card.Digest).Status, 403)
	}
	equal(t, "an edit", member.Post("/approvals/"+card.ID, "edited", "true", "arg.replicas", "4", "digest", card.Digest).Status, 403)
	equal(t, "an edit sent as an answer", member.Do("POST", "/api/v1/approvals/"+card.ID,
		rig.JSON("decision", "answer", "digest", card.Digest, "args", map[string]int{"replicas": 4})).Status, 422)
	for _, path := range []string{"/approvals", "/?thread=" + run.ThreadID, "/runs/" + run.ID} {
		page := member.Do("GET", path, "").Body
		contains(t, page, `value="reject"`, `value="skip"`, "Waiting for an approver")
		lacks(t, page, `value="approve"`, `value="edit"`)
	}
	equal(t, "the run", member.Wait(run.ID), run)

	equal(t, "a rejection", member.Decide(card, "reject").Steps[0].Status, "rejected")
	equal(t, "a skip", member.Decide(member.Ask("ops", "chat", "Scale to 3").Approvals[0], "skip").Steps[0].Status, "skipped")
	equal(t, "a stop", rig.API[rig.Run](member.Server, "POST", "/runs/"+member.Ask("ops", "chat", "Scale to 3").ID+"/cancel", "").Status, "cancelled")
	equal(t, "calls", scaleCalls(s), "")
}

func TestAMembersAnswerStillNeedsAnApprover(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"Made Up"}]}`))).Start()
	member := s.Add("member", "member")
	card := member.Ask("customers", "chat", "Add a customer").Approvals[0]
	equal(t, "the card", card.Kind, "question")
	run := rig.API[rig.Run](member.Server, "POST", "/approvals/"+card.ID+"?wait=1m",
		fmt.Sprintf(`{"decision":"answer","digest":%q,"args":{"customers":[{"name":"Ada Byron"}]}}`, card.Digest))
	equal(t, "approving the answer", decision(member, run.Approvals[0], "approve"), 403)
	equal(t, "customers", len(rig.Items[any](s, "/customers")), 0)
}

func TestAnApproverSeesTheRunAndNotTheThread(t *testing.T) {
	s := withScale(rig.New(t, func(request llm.Request) llmtest.Turn {
		if strings.HasPrefix(request.Messages[len(request.Messages)-1].Text, "Scale") {
			return llmtest.Turn{Thinking: "They spoke of a heron.", Calls: []llm.Call{scale(3)}}
		}
		return llmtest.Turn{Text: "Noted."}
	})).Start()
	member, approver, admin := s.Add("member", "member"), s.Add("approver", "approver"), s.Add("admin", "admin")
	talk := member.Ask("ops", "chat", "My secret is a heron")
	run := rig.API[rig.Run](member.Server, "POST", "/threads/"+talk.ThreadID+"/messages?wait=1m", rig.JSON("text", "Scale to 3"))

	statuses(t, approver, 404, "GET /runs/"+talk.ID, "GET /api/v1/runs/"+talk.ID)
	statuses(t, approver, 403, "POST /api/v1/runs/"+run.ID+"/cancel")
	equal(t, "the approver's runs", len(rig.Items[rig.Run](approver.Server, "/runs")), 1)
	equal(t, "the admin's runs", len(rig.Items[rig.Run](admin.Server, "/runs")), 2)
	for _, path := range []string{"/runs/" + run.ID + "?request=2", "/api/v1/runs/" + run.ID + "?events=true"} {
		contains(t, member.Do("GET", path, "").Body, "heron")
		lacks(t, approver.Do("GET", path, "").Body+admin.Do("GET", path, "").Body, "heron", "?thread=")
	}
	socket, _ := approver.Listen("/runs/" + run.ID + "?request=2")
	equal(t, "the run", approver.Decide(rig.Items[rig.Approval](approver.Server, "/approvals")[0], "approve").Status, "succeeded")
	lacks(t, socket.Until("Run succeeded"), "heron")
	contains(t, member.Do("GET", "/api/v1/approvals/"+run.Approvals[0].ID, "").Body, `"decided_by":"approver"`)
	equal(t, "calls", scaleCalls(s), "3")
}
