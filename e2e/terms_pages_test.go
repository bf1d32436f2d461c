package e2e

import (
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func writeNote(path, content string) llm.Call {
	return llmtest.Call("write_file", rig.JSON("path", path, "content", content))
}

func TestACardShowsItsRuleVotesAndExpiry(t *testing.T) {
	s := rig.New(t, rig.Calls(writeNote("a.txt", "one"))).
		Write("config.yaml", "policy:\n  - {tool: write_file, action: ask, approvers: 2, expires: 1h, self_approval: false}\n").Start()
	card := s.Ask("assistant", "chat", "Write one to a.txt").Approvals[0]
	tab := s.Open("/approvals")
	contains(t, tab.Text(".card"), "0 of 2 approvals", "Expires", "says ask", "forbids self-approval")
	tab.AwaitCount(".card [value=approve], [data-grant]", 0)
	s.Add("ada", "approver").Decide(card, "approve")
	tab.AwaitText(".terms", "Approved so far by ada")
	tab.Audit()
	s.Add("bo", "approver").Decide(card, "approve")
	tab.AwaitText("#recent", "Approved by ada and bo")
	tab.Go("/runs/"+card.RunID).AwaitText(".timeline", "ada gave one of 2 approvals")
}

func TestAnExpiredCardSaysSo(t *testing.T) {
	s := rig.New(t, rig.Calls(writeNote("a.txt", "one"))).Write("config.yaml", "policy:\n  - {tool: write_file, action: ask, expires: 50ms}\n").Start()
	tab := s.Open("/runs/" + s.Ask("assistant", "chat", "Write one to a.txt").ID)
	tab.AwaitText(".step", "its card expired")
	tab.AwaitCount("[value=approve]", 0)
}

func TestARenewedCardShowsTheChangeAndAPlanIsReachable(t *testing.T) {
	s := rig.New(t, rig.Calls(writeNote("a.txt", "one"), writeNote("b.txt", "two"))).Write("workspace/a.txt", "before").Start()
	s.Ask("assistant", "plan", "Write one to a.txt, and two to b.txt")
	tab := s.Open("/approvals")
	s.Write("workspace/a.txt", "meanwhile")
	tab.Click(".card [value=approve]")
	tab.AwaitText(".card", "What changed since the last card")
	contains(t, tab.Text(".card .diff"), "before", "meanwhile")
	contains(t, tab.Text(".asker"), "step 1 of 2: decide the whole plan")
	tab.Audit()
	tab.Click(".asker a")
	tab.AwaitText(".steps-head", "Approve all 2")
}

func TestAToolIsAllowedForAThreadAndRevoked(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
	run := s.Ask("ops", "chat", "Scale to 3")
	tab := s.Open("/?thread=" + run.ThreadID)
	tab.Click("[data-grant]")
	tab.Click("[name=grant]")
	tab.AwaitText("#grants", "scale in this thread")
	tab.AwaitCount(".reply", 1)
	tab.Type("#message", "Scale to 3 again\r")
	tab.AwaitCount(".reply", 2)
	equal(t, "calls", scaleCalls(s), "3 3")
	tab.Audit()

	type grant struct{ ID, Tool string }
	given, member := rig.Items[grant](s, "/grants")[0], s.Add("mem", "member")
	equal(t, "a member's grants", len(rig.Items[grant](member.Server, "/grants")), 0)
	equal(t, "a member's revoking", member.Do("DELETE", "/api/v1/grants/"+given.ID, "").Status, 404)
	own := member.Ask("ops", "chat", "Scale to 3")
	equal(t, "a member is offered it", strings.Contains(member.Do("GET", "/runs/"+own.ID, "").Body, "data-grant"), false)
	equal(t, "a member's granting", member.Post("/approvals/"+own.Approvals[0].ID, "grant", "true", "digest", own.Approvals[0].Digest).Status, 403)

	tab.Go("/approvals").Audit()
	tab.Click("#grants button")
	tab.Await("#grants[hidden]")
	tab.Go("/?thread="+run.ThreadID).Type("#message", "Scale to 3 once more\r")
	tab.Click("[data-grant]")
	tab.Click("[name=grant]")
	tab.AwaitCount(".reply", 3)
	equal(t, "revoked", rig.API[grant](s, "DELETE", "/grants/"+rig.Items[grant](s, "/grants")[0].ID, "").Tool, "scale")
	tab.Await("#grants[hidden]")
}

func TestAStepAndThenTheRunAreUndoneFromTheChat(t *testing.T) {
	s := rig.New(t, rig.Calls(writeNote("a.txt", "one"), writeNote("b.txt", "two"))).Write("workspace/a.txt", "A").Write("workspace/b.txt", "B").Start()
	run := s.Ask("assistant", "chat", "Write one to a.txt, and two to b.txt")
	for _, card := range run.Approvals {
		s.Decide(card, "approve")
	}
	thread, files := "/?thread="+run.ThreadID, func() string { return s.Read("workspace/a.txt") + s.Read("workspace/b.txt") }
	tab := s.Open(thread)
	tab.Click(".step [name=step]")
	tab.AwaitText(".card", "a.txt")
	tab.AwaitCount(".card [data-key=e]", 0)
	equal(t, "before the card is approved", files(), "onetwo")
	tab.Audit()
	tab.Click(".card [value=approve]")
	tab.AwaitText(".facts", "Succeeded")
	equal(t, "after the step", files(), "Atwo")

	tab.Go(thread).AwaitText(".step", "Undone")
	tab.Audit()
	tab.Click("[data-undo-run] button")
	tab.Click(".card [value=approve]")
	tab.AwaitText(".facts", "Succeeded")
	equal(t, "after the run", files(), "AB")
	tab.Go("/runs/"+run.ID).AwaitCount("[data-undo-run], .step [name=step]", 0)
}

func TestADiffHidesNoLineThatLooksLikeItsHead(t *testing.T) {
	s := rig.New(t, rig.Calls(writeNote("a.txt", "++ b/new\n@@ -1 +1 @@\n"))).Write("workspace/a.txt", "-- a/old\n").Start()
	s.Ask("assistant", "chat", "Rewrite a.txt")
	lines := rig.Eval[[]string](s.Open("/approvals"), `[...document.querySelectorAll(".diff > div")].map(e => e.className + ": " + (e.querySelector("span") ?? e).textContent)`)
	equal(t, "lines", lines, []string{"diff-title: a.txt", "change removed: -- a/old", "change added: ++ b/new", "change added: @@ -1 +1 @@"})
}
