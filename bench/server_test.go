package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/e2e/rig"
	"signoff/handlers"
	"signoff/store"
)

func TestMain(m *testing.M) { rig.Main(m) }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func reportSpread(b *testing.B, samples []time.Duration) {
	slices.Sort(samples)
	b.ReportMetric(0, "ns/op")
	for name, share := range map[string]float64{"median-ms": 0.5, "p95-ms": 0.95} {
		b.ReportMetric(samples[int(share*float64(len(samples)-1))].Seconds()*1000, name)
	}
}

// From sending the form of a card's Approve button, over a socket, to the first line of the tool.
func BenchmarkClickToToolStart(b *testing.B) {
	started := make(chan time.Time, 1)
	act := tool.Func("act", "Acts.", func(context.Context, struct{}) (string, error) {
		started <- time.Now()
		return "done", nil
	})
	db, err := store.Open(b.Context(), b.TempDir())
	check(b, err)
	engine := agents.New(db)
	defer func() { engine.Shutdown(context.Background()); check(b, db.Close()) }()
	check(b, engine.Configure(agents.Setup{
		Servers: map[string]llm.Server{"test": llmtest.New(rig.Calls(llmtest.Call("act", "{}")))}, Model: "test:scripted",
		Tools: []*tool.Tool{act}, Agents: []*spec.Agent{{Name: agents.DefaultAgent, Prompt: "Act.", Tools: []string{"act"}}},
	}))
	check(b, engine.Start(b.Context()))
	handler, err := handlers.New(handlers.Options{Engine: engine, DB: db, Token: rig.Token})
	check(b, err)
	server := httptest.NewServer(handler)
	defer server.Close()

	var samples []time.Duration
	for b.Loop() {
		row, err := engine.Send(b.Context(), agents.Request{Text: "Act", By: handlers.Owner})
		check(b, err)
		run, err := engine.Wait(b.Context(), row.ID)
		check(b, err)
		card := run.Open()[0]
		click, err := http.NewRequest(http.MethodPost, server.URL+"/approvals/"+card.ID, strings.NewReader("decision=approve&digest="+card.Digest))
		check(b, err)
		click.Header = http.Header{"Authorization": {"Bearer " + rig.Token}, "Accept": {"application/json"}, "Content-Type": {"application/x-www-form-urlencoded"}}
		clicked := time.Now()
		response, err := server.Client().Do(click)
		check(b, err)
		samples = append(samples, (<-started).Sub(clicked))
		check(b, response.Body.Close())
		_, err = engine.Wait(b.Context(), row.ID)
		check(b, err)
	}
	reportSpread(b, samples)
}

// From starting the process to its first answer, on a data folder that exists.
func BenchmarkStartUp(b *testing.B) {
	s := rig.New(b, nil).Start()
	var samples []time.Duration
	for b.Loop() {
		s.Kill()
		began := time.Now()
		s.Start().Do(http.MethodGet, "/healthz", "")
		samples = append(samples, time.Since(began))
	}
	reportSpread(b, samples)
}

// Resident memory a second after a job has run and every page has been shown.
func BenchmarkMemoryAtRest(b *testing.B) {
	for b.Loop() {
		s := rig.New(b, rig.Calls(llmtest.Call("write_file", `{"path":"a.txt","content":"a"}`))).Start()
		run := s.Decide(s.Ask("", "plan", "Write a.txt").Approvals[0], "approve")
		for _, path := range []string{"/?thread=" + run.ThreadID, "/approvals", "/runs", "/runs/" + run.ID, "/customers", "/settings"} {
			s.Do(http.MethodGet, path, "")
		}
		time.Sleep(time.Second)
		output, err := exec.Command("ps", "-o", "rss=", "-p", fmt.Sprint(s.PID())).Output()
		check(b, err)
		kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
		check(b, err)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(kilobytes/1024, "MB")
		s.Kill()
	}
}
