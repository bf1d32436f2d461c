package e2e

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"signoff/agents/audit"
	"signoff/e2e/rig"
	"signoff/store"
)

func TestTheAuditTellsWhoAskedSawAndDecided(t *testing.T) {
	s := withFlows(rig.New(t, rig.Calls(scale(7))), "  - {tool: scale, when: 'args.replicas > 5', action: ask, approvers: 2}\n  - {tool: scale, when: 'args.replicas == 1', action: allow}\n").
		Write("workflows/outer.yaml", "steps:\n  - {id: inner, workflow: resize, input: {n: 4}}\n").Start()
	ana, bo := s.Add("ana", "approver"), s.Add("bo", "approver")
	card := s.Ask("ops", "chat", "=HYPERLINK(1);+2 scale to 7").Approvals[0]
	ana.Decide(card, "approve")
	bo.Decide(card, "approve")
	resize(s, 0)
	resize(s, 1)
	failRun(s)
	outer := rig.API[rig.Run](s, "POST", "/workflows/outer/runs?wait=1m", "")
	rig.API[rig.Run](ana.Server, "POST", "/approvals/"+outer.Approvals[0].ID+"?wait=1m", `{"decision":"approve","args":{"replicas":3},"digest":"`+outer.Approvals[0].Digest+`"}`)

	var entries []audit.Entry
	for line := range strings.Lines(s.Do("GET", "/api/v1/audit.jsonl", "").Body) {
		var entry audit.Entry
		equal(t, "a line", json.Unmarshal([]byte(line), &entry), nil)
		entries = append(entries, entry)
	}
	equal(t, "entries", len(entries), 4)
	child, allowed, denied, voted := entries[0], entries[1], entries[2], entries[3]
	equal(t, "a child's edited call", []any{child.RootID, string(child.Proposed), string(child.Args), len(child.Cards), child.Decisions()[0].By}, []any{outer.ID, `{"replicas":4}`, `{"replicas":3}`, 2, "ana"})
	contains(t, allowed.Rule, "policy rule 3")
	contains(t, denied.Rule, "policy rule 1")
	contains(t, voted.Rule, "policy rule 2")
	contains(t, string(voted.Output), `"exit_code":0`)
	equal(t, "attempts", []int{len(allowed.Attempts), len(denied.Attempts), len(voted.Attempts)}, []int{1, 0, 1})
	equal(t, "the votes", []string{voted.AskedBy, voted.Decisions()[0].By, voted.Decisions()[1].By, voted.Cards[0].Digest}, []string{"owner", "ana", "bo", card.Digest})

	var paged []audit.Entry
	for after, more := "", true; more; more = after != "" {
		page := rig.API[store.List[audit.Entry]](s, "GET", "/audit?limit=1&after="+after, "")
		paged, after = append(paged, page.Items...), page.Next
	}
	equal(t, "the pages", paged, entries)

	rows, err := csv.NewReader(strings.NewReader(s.Do("GET", "/audit.csv", "").Body)).ReadAll()
	equal(t, "reading the CSV", err, nil)
	contains(t, strings.Join(rows[4], "|"), "|'=HYPERLINK(1);'+2", "approve by ana", "approve by bo")
	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	for query, lines := range map[string]int{"from=" + day(1): 0, "to=" + day(-2): 0, "from=" + day(-1) + "&to=" + day(0): 4} {
		equal(t, query, strings.Count(s.Do("GET", "/audit.jsonl?"+query, "").Body, "\n"), lines)
	}
	equal(t, "a bad date", s.Do("GET", "/api/v1/audit.csv?from=soon", "").Status, 422)
	for _, path := range []string{"/audit", "/audit.csv", "/audit.jsonl", "/api/v1/audit", "/api/v1/audit.csv", "/api/v1/audit.jsonl", "/policy"} {
		equal(t, "an approver at "+path, ana.Do("GET", path, "").Status, 403)
	}

	tab := s.Open("/audit")
	tab.Click(".audit:last-child summary")
	tab.AwaitText(".audit[open]", "Approved by bo")
	tab.Audit()
}

func TestARuleIsTriedAgainstPastCalls(t *testing.T) {
	s := withFlows(rig.New(t, says("")), "").Start()
	for _, n := range []int{0, 2, 20} {
		resize(s, n)
	}
	tab := s.Open("/policy")
	tab.AwaitText("#rules", "scale when args.replicas == 0")
	tab.Type("[name=tool]", "scale")
	tab.Type("[name=when]", "args.replicas < 10")
	tab.Click("main button.primary")
	tab.AwaitText("#trial", "It matches 2 of the last 3 calls, and changes what happens to 1.")
	tab.Audit()
	contains(t, s.Do("GET", "/policy?tool=*&action=allow&below=1", "").Body, "matches 3 of the last 3 calls, and changes what happens to 2", "Decided earlier: policy rule 1")
	contains(t, s.Do("GET", "/policy?tool=*&action=allow&when=args.none>1", "").Body, "could not be evaluated")
	contains(t, s.Do("GET", "/policy?tool=scale&action=ask&when=args.(", "").Body, "write a condition over args", `value="args.("`)
	equal(t, "calls", scaleCalls(s), "")
}
