package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestIncidentPages(t *testing.T) {
	listener := newInbox(t)
	s := rig.New(t, triageModel).Write("config.yaml", listener.asStatusChannel()).Start()
	tab := s.Open("/incidents")
	tab.AwaitText("#rota", "The rota is empty")
	tab.Audit()
	tab.Click("#rota-editor summary")
	tab.Type("#rota textarea", "Ada #pager\rBo")
	tab.Click("#rota button")
	tab.AwaitText("#rota .callout.bad", `no channel "pager"`)
	tab.Type("#rota textarea", "Ada #status\rBo")
	tab.Click("#rota button")
	tab.AwaitCount("#rota li", 2)

	markup := `<img src="` + listener.URL + `/a"> ![b](` + listener.URL + `/b) <!channel>`
	s.Deliver(rig.JSON("version", "1", "orgId", 1, "groupKey", "g", "status", "firing", "alerts", []any{map[string]any{
		"status": "firing", "fingerprint": "f", "startsAt": "2026-03-01T09:00:00.157076+02:00", "endsAt": "0001-01-01T00:00:00Z", "values": map[string]any{"B": 44.2},
		"labels": map[string]string{"alertname": markup}, "annotations": map[string]string{"description": markup, "runbook_url": "javascript:void(0)"},
		"generatorURL": listener.URL + "/graph", "dashboardURL": "", "panelURL": "data:text/html,x",
	}}))
	tab.AwaitText("#incident-1", "Ada")
	tab.AwaitText("#incident-1", markup)
	tab.Audit()
	tab.Go("/incidents/1").AwaitText("#incident", "waiting for a sign-off")
	contains(t, tab.Text("#incident"), markup, "Grafana", "as a model judged", "A check fails on one node.")
	equal(t, "links", rig.Eval[[]string](tab, `[...document.querySelectorAll("#alerts a")].map(a => a.href)`), []string{listener.URL + "/graph"})
	tab.Audit()
	contains(t, string(s.Wait(s.Incidents()[0].RunID).Approvals[0].Args), "‹!channel›")
	tab.Click("#assignee-menu summary")
	tab.Type("#assignee-menu input", "Bo\r")
	tab.AwaitText("#assignee", "Bo")
	s.Post("/incidents/1/resolve")
	tab.AwaitText("#triage", "Cancelled")
	equal(t, "requests to the listener", len(listener.all()), 0)

	tab.Go("/incidents").Click("#report summary")
	tab.Type("#report input", "Sign-in is slow\r")
	tab.AwaitText("#incident", "Classified as warning")
	equal(t, "a viewer resolving", s.Add("vi", "viewer").Post("/incidents/2/resolve").Status, http.StatusForbidden)
}

func TestTheTriageAgentLooksUnaskedAndActsWithASignOff(t *testing.T) {
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer metrics-key" && r.URL.Path == "/api/v1/query" && r.FormValue("query") == "up == 0" {
			_, _ = io.WriteString(w, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{"job":"ledger"},"value":[1,"0"]}]}}`)
		}
	}))
	defer prometheus.Close()
	status := newInbox(t)
	investigate := rig.Calls(
		llmtest.Call("find_runbook", `{}`), llmtest.Call("similar_incidents", `{}`), llmtest.Call("query_prometheus", `{"query":"up == 0"}`),
		llmtest.Call("notify", `{"channel":"status","text":"Please look"}`), llmtest.Call("free_space", `{}`))
	s := rig.New(t, func(request llm.Request) llmtest.Turn {
		if len(request.Tools) > 0 {
			return investigate(request)
		}
		return triageModel(request)
	})
	s.Env = append(s.Env, "METRICS_KEY=metrics-key")
	s.Write("skills/disk-full/SKILL.md", "---\nname: disk-full\ndescription: Runbook for a full disk.\n---\nRotate the logs.\n").
		Write("config.yaml", status.asStatusChannel()+`
secrets: {metrics: {env: METRICS_KEY}}
prometheus: {url: "`+prometheus.URL+`", token: "${{ secrets.metrics }}"}
tools: {free_space: {description: Free some space., command: [touch, freed]}}
`).Start()
	deliver(t, s, "DiskFull", "firing", "page")
	deliver(t, s, "DiskFull", "resolved", "page")
	s.Deliver(rig.Alerts("DiskFull", "firing", "page", 1, alertStart.AddDate(0, 0, 1)))

	tab := s.Open("/incidents/2")
	tab.Type("#message", "Look into this\r")
	tab.AwaitCount(".step button[value=approve]", 2)
	chat := s.Wait(rig.Items[rig.Run](s, "/runs?kind=chat")[0].ID)
	for at, found := range []string{"Rotate the logs.", "Incident 1 of", "ledger"} {
		contains(t, string(chat.Steps[at].Output), found)
	}
	for _, request := range s.Model.Requests() {
		equal(t, "alert text in a system prompt", strings.Contains(request.Messages[0].Text, "DiskFull"), false)
	}
	tab.Go("/incidents/1").Await("#welcome")
	tab.Go("/incidents/2").Click(approve)
	rig.Eventually(t, "the message arrives", func() bool { return len(status.all()) == 1 })

	s.Deliver(rig.Alerts("DiskFull", "resolved", "page", 1, alertStart.AddDate(0, 0, 1)))
	equal(t, "the fix", awaitRun(t, s, chat.ID, "cancelled").Steps[4].Status, "skipped")
	rig.Eventually(t, "no card is open", func() bool { return len(rig.Items[rig.Approval](s, "/approvals")) == 0 })
}
