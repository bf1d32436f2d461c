package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	s := withFlows(rig.New(t, says("Hello.")), "").Start()
	messages := "/api/v1/threads/" + rig.API[struct{ ID string }](s, "POST", "/threads", "").ID + "/messages"
	card := resize(s, 1).Approvals[0]
	nested := func(depth int) string {
		return `{"input":{"n":` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + "}}"
	}
	file := map[string]string{"name": "a.txt", "text": "a"}
	for _, c := range []struct {
		method, path, body string
		status             int
		says               string
	}{
		{"POST", "/api/v1/customers/import", strings.Repeat("a", 64<<20+1), 413, "64 MB"},
		{"POST", messages, strings.Repeat(" ", 16<<20+1), 413, "16 MB"},
		{"POST", messages, rig.JSON("text", strings.Repeat("a", agents.MaxTextBytes+1)), 413, "8 MB"},
		{"POST", messages, rig.JSON("files", slices.Repeat([]any{file}, agents.MaxFiles+1)), 413, "10 files"},
		{"POST", "/api/v1/approvals/" + card.ID, rig.JSON("decision", "reject", "digest", card.Digest, "note", strings.Repeat("a", 8<<10+1)), 413, "8192 bytes"},
		{"POST", "/api/v1/workflows/resize/runs", nested(65), 422, "64 levels"},
		{"POST", "/api/v1/workflows/resize/runs", nested(64), 422, "integer"},
		{"POST", messages, rig.JSON("text", `\"`+strings.Repeat("[", 100)), 200, ""},
		{"GET", "/runs?after=zz", "", 422, "next value"},
		{"GET", "/api/v1/runs?after=zz", "", 422, "next value"},
		{"GET", "/api/v1/approvals?after=zz", "", 422, "next value"},
		{"GET", "/api/v1/audit?after=zz", "", 422, "next value"},
		{"PUT", "/api/v1/runs", "", 405, "does not take PUT: use GET"},
	} {
		reply := s.Do(c.method, c.path, c.body)
		equal(t, c.path+" "+reply.Body, reply.Status, c.status)
		contains(t, reply.Body, c.says)
	}
}

func TestWorkPastALimitIsStopped(t *testing.T) {
	round := 0
	s := withFlows(rig.New(t, func(llm.Request) llmtest.Turn {
		round++
		return llmtest.Turn{Calls: []llm.Call{scale(round)}}
	}), "  - {tool: scale, action: allow}\n").Write("workflows/many.yaml", `
input: {outer: {type: integer}, inner: {type: integer}}
steps:
  - id: outer
    for_each: ${{ 1..input.outer }}
    steps:
      - id: inner
        for_each: ${{ 1..input.inner }}
        steps:
          - {id: nothing, if: "${{ false }}", tool: scale, args: {replicas: 1}}
`).Start()
	many := func(outer, inner int) string {
		return s.Do("POST", "/api/v1/workflows/many/runs?wait=5m", fmt.Sprintf(`{"input":{"outer":%d,"inner":%d}}`, outer, inner)).Body
	}
	contains(t, many(10_001, 1), "up to 10000 items")
	contains(t, many(11, 10_000), "a run may have 100000 steps")
	s.Ask("ops", "chat", "Go on scaling")
	equal(t, "the calls of one turn", len(strings.Fields(scaleCalls(s))), 20)
}

func TestSocketsAreLimitedForEachPersonAndInAll(t *testing.T) {
	s := rig.New(t, says("")).Start("--max-sockets", "3", "--max-person-sockets", "2")
	ana := s.Add("ana", "member")
	var statuses []int
	for _, who := range []*rig.Server{ana.Server, ana.Server, ana.Server, s, s} {
		_, status := who.Listen("/runs")
		statuses = append(statuses, status)
	}
	equal(t, "the answers", statuses, []int{101, 101, 429, 101, 503})

	token := rig.Items[struct{ ID string }](ana.Server, "/tokens")[0]
	s.Post("/tokens/" + token.ID + "/revoke")
	rig.Eventually(t, "a closed socket makes room", func() bool { _, status := s.Listen("/runs"); return status == 101 })
}

func TestALongPlanIsCutAndSaysSo(t *testing.T) {
	var calls []llm.Call
	for n := range 201 {
		calls = append(calls, scale(n+1))
	}
	s := withScale(rig.New(t, rig.Calls(calls...))).Start()
	run := s.Ask("ops", "plan", "Scale up one by one")
	equal(t, "steps", len(run.Steps), 200)
	contains(t, s.Do("GET", "/api/v1/runs/"+run.ID, "").Body, "stopped after 200 steps")
}
