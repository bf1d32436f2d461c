package incidents_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/workflow"
	"signoff/apps/incidents"
	"signoff/store"
	"signoff/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newDesk has a triage that does nothing, so that only a test changes its incidents.
func newDesk(t testing.TB) (*incidents.Desk, *agents.Engine) {
	db, err := storetest.Open(t, t.TempDir())
	must(t, err)
	engine := agents.New(db)
	t.Cleanup(func() { engine.Shutdown(context.Background()); must(t, db.Close()) })
	desk, err := incidents.Open(t.Context(), incidents.Options{DB: db, Engine: engine, Channels: func() []string { return []string{"pager"} }})
	must(t, err)
	idle, problems := workflow.Parse("triage.yaml", []byte("input: {incident: {type: integer}}\nsteps: [{id: a, value: 1}]"))
	must(t, problems.Err())
	must(t, engine.Configure(agents.Setup{Tools: desk.Tools(), Workflows: []*workflow.Definition{idle}}))
	return desk, engine
}

// webhook takes alerts as "NAME START", "NAME START SEVERITY" or, if resolved, "NAME START-END". Times are minutes.
func webhook(group string, alerts ...string) []byte {
	at := func(minute string) string { return "2026-03-01T09:" + minute + ":00Z" }
	status, list := "resolved", []any{}
	for _, text := range alerts {
		parts := strings.Fields(text + " unset")
		start, end, ended := strings.Cut(parts[1], "-")
		alert := map[string]any{"fingerprint": parts[0], "startsAt": at(start), "labels": map[string]string{"alertname": group, "severity": parts[2]}}
		if alert["status"], alert["endsAt"] = "resolved", at(end); !ended {
			alert["status"], alert["endsAt"], status = "firing", time.Time{}, "firing"
		}
		list = append(list, alert)
	}
	body, _ := json.Marshal(map[string]any{"groupKey": group, "status": status, "alerts": list, "novel": true})
	return body
}

func list(t testing.TB, desk *incidents.Desk) []incidents.Incident {
	found, err := desk.List(context.Background(), "", store.Page{Limit: 500})
	must(t, err)
	return found.Items
}

func TestSequencesOfDeliveries(t *testing.T) {
	for name, c := range map[string]struct{ sent, want string }{
		"repeats":                      {"a 01; a 01; a 01, b 02; a 01, b 02", "open/2/unknown"},
		"one of two resolves":          {"a 01, b 01; a 01-05, b 01", "open/2/unknown"},
		"a late repeat":                {"a 01; a 01-05; a 01", "resolved/1/unknown"},
		"firing again":                 {"a 01; a 01-05; a 09", "open/1/unknown resolved/1/unknown"},
		"an old resolution repeats":    {"a 01; a 01-05; a 09; a 01-05", "open/1/unknown resolved/1/unknown"},
		"resolved comes first":         {"a 01-05; a 01", ""},
		"a resolution is overtaken":    {"a 01; b 09; a 01-05", "open/2/unknown"},
		"the other alert was silenced": {"a 01, b 02; b 02-05", "resolved/2/unknown"},
		"a graver alert joins":         {"a 01; b 02 warn; c 03 P1; d 04 low", "open/4/critical"},
	} {
		t.Run(name, func(t *testing.T) {
			desk, _ := newDesk(t)
			for alerts := range strings.SplitSeq(c.sent, ";") {
				must(t, desk.Receive(t.Context(), webhook("g", strings.Split(alerts, ",")...), store.Webhook))
			}
			var got []string
			for _, i := range list(t, desk) {
				got = append(got, fmt.Sprintf("%s/%d/%s", i.Status, i.Alerts, i.Severity))
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

// However repeats interleave, a group has at most one incident, with one run, and it is open only if the group never resolved.
func TestConcurrentDeliveriesInAnyOrder(t *testing.T) {
	const groups = 40
	desk, engine := newDesk(t)
	random := rand.New(rand.NewPCG(4, 6))
	var bodies [][]byte
	for g := range groups {
		for range 1 + random.IntN(4) {
			bodies = append(bodies, webhook(fmt.Sprint("lasting", g), "a 01", "b 02"), webhook(fmt.Sprint("brief", g), "a 01"), webhook(fmt.Sprint("brief", g), "a 01-05"))
		}
	}
	var senders sync.WaitGroup
	for _, at := range random.Perm(len(bodies)) {
		senders.Go(func() {
			if err := desk.Receive(t.Context(), bodies[at], store.Webhook); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	seen, open := map[string]bool{}, 0
	for _, i := range list(t, desk) {
		lasting := strings.HasPrefix(i.Title, "lasting")
		if seen[i.Title] || lasting != (i.Status == "open") || lasting && i.Alerts != 2 {
			t.Errorf("got %+v", i)
		}
		if seen[i.Title] = true; lasting {
			open++
		}
	}
	runs, err := engine.Runs(t.Context(), store.RunFilter{}, store.Page{Limit: 500})
	if err != nil || open != groups || len(runs.Items) != len(seen) {
		t.Errorf("%d open of %d incidents, and %d runs: %v", open, len(seen), len(runs.Items), err)
	}
}

func TestRepeatsDoNotReopenWhatAPersonResolved(t *testing.T) {
	desk, _ := newDesk(t)
	must(t, desk.Receive(t.Context(), webhook("g", "a 01"), store.Webhook))
	must(t, desk.Resolve(t.Context(), 1, "ada"))
	must(t, desk.Receive(t.Context(), webhook("g", "a 01"), store.Webhook))
	if got := list(t, desk); len(got) != 1 || got[0].Status != "resolved" {
		t.Errorf("got %+v", got)
	}
}

func TestTheBuiltInWorkflowPassesCheck(t *testing.T) {
	_, engine := newDesk(t)
	triage, err := incidents.Workflow()
	must(t, err)
	catalogue := engine.Catalogue()
	catalogue.MayHaveTool = func(name string) bool { return name == "notify" }
	own, problems := spec.LoadAgents(incidents.Agents(), ".", spec.BuiltIn)
	for _, agent := range own {
		catalogue.Agents[agent.Name] = agent
	}
	must(t, append(triage.Check(catalogue), problems...).Err())
}

func FuzzReceive(f *testing.F) {
	f.Add(webhook("g", "a 01 page", "b 01-02"))
	f.Add([]byte("\ufeff" + `{"version":"1","groupKey":"\u0000","status":"firing","alerts":[{"labels":{"\u202e":""},"startsAt":"0000-01-01T00:00:00Z"}]}`))
	f.Add([]byte(`{"groupKey":"g","status":"resolved","alerts":[null,{"labels":{"a":1}}]}`))
	f.Add([]byte(`{"groupKey":"g","status":"firing","alerts":[{"fingerprint":"f","status":"resolved"}]}`))
	desk, _ := newDesk(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		if err := desk.Receive(t.Context(), body, store.Webhook); err != nil && !errors.Is(err, agents.ErrInvalid) {
			t.Fatal(err)
		}
		_, err := json.Marshal(list(t, desk))
		must(t, err)
	})
}
