package e2e

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

var alertStart = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// triageModel judges every incident a warning, and has one summary for all.
func triageModel(request llm.Request) llmtest.Turn {
	if request.Format != nil {
		return llmtest.Turn{Text: `{"severity":"warning"}`}
	}
	return llmtest.Turn{Text: "A check fails on one node."}
}

// inbox is a listener that keeps the body of each request.
type inbox struct {
	URL    string
	mutex  sync.Mutex
	bodies []string
}

func newInbox(t *testing.T) *inbox {
	in := &inbox{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		in.mutex.Lock()
		defer in.mutex.Unlock()
		in.bodies = append(in.bodies, string(body))
	}))
	t.Cleanup(server.Close)
	in.URL = server.URL
	return in
}

func (in *inbox) all() []string {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return in.bodies
}

func (in *inbox) asStatusChannel() string {
	return "channels: {status: {url: 'generic+" + in.URL + "/status'}}\n"
}

func deliver(t *testing.T, s *rig.Server, name, status, severity string) {
	t.Helper()
	equal(t, "the hook's answer", s.Deliver(rig.Alerts(name, status, severity, 2, alertStart)), http.StatusAccepted)
}

func awaitRun(t *testing.T, s *rig.Server, id, status string) (run rig.Run) {
	t.Helper()
	rig.Eventually(t, "the run is "+status, func() bool { run = s.Wait(id); return run.Status == status })
	return run
}

func TestAnAlertRepeatsWhileTheModelStallsAndResolvesAtItsCard(t *testing.T) {
	status, release := newInbox(t), make(chan struct{})
	s := rig.New(t, func(request llm.Request) llmtest.Turn {
		turn := triageModel(request)
		turn.Pause = func(ctx context.Context, _ int) {
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return turn
	}).Write("config.yaml", status.asStatusChannel()).Start()
	for range 3 {
		deliver(t, s, "DiskFull", "firing", "page")
	}
	rig.Eventually(t, "it is assigned", func() bool { return s.Incidents()[0].Assignee == "owner" })
	incident := s.Incidents()[0]
	equal(t, "incidents", s.Incidents(), []rig.Incident{{
		ID: "1", Title: "DiskFull: A check is failing", Severity: "critical", Status: "open", Assignee: "owner", Source: "Alertmanager", RunID: incident.RunID, Alerts: 2,
	}})
	equal(t, "runs", len(rig.Items[rig.Run](s, "/runs")), 1)

	close(release)
	card := awaitRun(t, s, incident.RunID, "waiting").Approvals[0]
	contains(t, card.Tool+string(card.Args), "notify", "Incident 1 is open", "A check fails on one node.")
	equal(t, "model requests, as the rules decided", len(s.Model.Requests()), 1)
	s.Kill()
	deliver(t, s.Start(), "DiskFull", "resolved", "page")
	contains(t, awaitRun(t, s, incident.RunID, "cancelled").Error, "incident 1 is resolved")
	equal(t, "a late approval", s.Do(http.MethodPost, "/api/v1/approvals/"+card.ID, rig.JSON("decision", "approve", "digest", card.Digest)).Status, http.StatusConflict)
	equal(t, "posts", len(status.all()), 0)

	s.Deliver(rig.Alerts("DiskFull", "firing", "", 1, alertStart.Add(time.Hour)))
	again := s.Incidents()[0]
	equal(t, "the second triage", s.Decide(awaitRun(t, s, again.RunID, "waiting").Approvals[0], "approve").Status, "succeeded")
	contains(t, strings.Join(status.all(), ""), "Incident 2 is open", "Severity: warning")
}

func TestTriageNeedsNoModelAndNoConfiguration(t *testing.T) {
	s := rig.New(t, func(llm.Request) llmtest.Turn {
		return llmtest.Turn{Status: http.StatusInternalServerError, Error: "out of memory"}
	}).Start()
	deliver(t, s, "Odd", "firing", "")
	run := s.Wait(s.Incidents()[0].RunID)
	equal(t, "the run", run.Status, "succeeded")
	equal(t, "its last step", run.Steps[len(run.Steps)-1].ID, "draft")
	equal(t, "assignee", s.Incidents()[0].Assignee, "owner")
	contains(t, s.Do(http.MethodGet, "/incidents/1", "").Body, "out of memory", "rota is empty")

	undo := rig.API[rig.Run](s, http.MethodPost, "/runs/"+run.ID+"/steps/assign/undo?wait=1m", "")
	if len(undo.Approvals) > 0 {
		s.Decide(undo.Approvals[0], "approve")
	}
	equal(t, "assignee after the undo", s.Incidents()[0].Assignee, "")

	for body, field := range map[string]string{
		`{"status":"firing"}`: "groupKey", `{"groupKey":"g","status":"firing","alerts":[{"fingerprint":"f","startsAt":"now"}]}`: "alerts[0].startsAt",
	} {
		reply := s.Do(http.MethodPost, "/hooks/alerts", body)
		equal(t, body, reply.Status, http.StatusUnprocessableEntity)
		contains(t, reply.Body, field)
	}
	equal(t, "without a token", s.As("").Deliver(rig.Alerts("Other", "firing", "", 1, alertStart)), http.StatusUnauthorized)
	equal(t, "incidents", len(s.Incidents()), 1)
}

func TestAGroupThatResolvesAtOnceIsStillAssigned(t *testing.T) {
	s := rig.New(t, func(llm.Request) llmtest.Turn {
		return llmtest.Turn{Pause: func(ctx context.Context, _ int) { <-ctx.Done() }}
	}).Start()
	for _, name := range strings.Fields("A B C D E F") {
		deliver(t, s, name, "firing", "")
		deliver(t, s, name, "resolved", "")
	}
	for _, incident := range s.Incidents() {
		awaitRun(t, s, incident.RunID, "cancelled")
	}
	for _, incident := range s.Incidents() {
		equal(t, incident.Title, incident.Status+" "+incident.Assignee, "resolved owner")
	}
}

func TestTheOperatorOverridesTriage(t *testing.T) {
	s := rig.New(t, triageModel).Write("config.yaml", "policy: [{tool: assign_incident, action: ask}]\n").
		Write("workflows/other.yaml", "steps: [{id: a, tool: summarize_incident, args: {incident: 1, summary: Mine}}]\n").Start()
	deliver(t, s, "DiskFull", "firing", "info")
	card := s.Wait(s.Incidents()[0].RunID).Approvals[0]
	contains(t, card.Tool+card.Preview, "assign_incident", "rota is empty")
	s.Post("/incidents/rota", "text", "Ada", "days", "7", "version", "0")
	s.Do(http.MethodPost, "/api/v1/approvals/"+card.ID, rig.JSON("decision", "approve", "digest", card.Digest))
	fresh := awaitRun(t, s, card.RunID, "waiting").Approvals[0]
	contains(t, fresh.Preview, "Ada")
	s.Decide(fresh, "approve")
	equal(t, "assignee", s.Incidents()[0].Assignee, "Ada")
	equal(t, "bookkeeping in another workflow", rig.API[rig.Run](s, http.MethodPost, "/workflows/other/runs?wait=1m", "").Status, "waiting")

	s.Kill()
	s.Write("workflows/triage.yaml", "input: {ticket: {type: string}}\nsteps: [{id: a, value: 1}]\n").Start()
	deliver(t, s, "Unfit", "firing", "info")
	equal(t, "an incident whose triage cannot start", s.Incidents()[0].RunID, "")
	contains(t, s.Do(http.MethodGet, "/incidents/2", "").Body, "Triage could not start")
}
