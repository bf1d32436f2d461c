package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/e2e/rig"
	"signoff/handlers"
	"signoff/store"
)

const fileSteps = `
input: {target: {type: string}}
steps:
  - {id: a, tool: read_file, args: {path: a}}
  - {id: b, tool: read_file, args: {path: b}}
  - {id: c, tool: read_file, args: {path: c}}
  - {id: d, tool: write_file, args: {path: "${{ input.target }}", content: "${{ steps.c.output }}"}}
`

// copyNote runs fileSteps through the JSON API, and checks the new file.
func copyNote(s *rig.Server, workspace, target string) error {
	type answer struct {
		Status    string
		Approvals []struct{ ID, Digest string }
	}
	run := rig.API[answer](s, http.MethodPost, "/workflows/flow/runs?wait=1m", `{"input":{"target":"`+target+`"}}`)
	if len(run.Approvals) != 1 {
		return fmt.Errorf("the run is %s, with no card", run.Status)
	}
	run = rig.API[answer](s, http.MethodPost, "/approvals/"+run.Approvals[0].ID+"?wait=1m", `{"decision":"approve","digest":"`+run.Approvals[0].Digest+`"}`)
	if written, err := os.ReadFile(filepath.Join(workspace, target)); string(written) != note || run.Status != "succeeded" {
		return fmt.Errorf("the run is %s, and wrote %d bytes: %w", run.Status, len(written), err)
	}
	return nil
}

// Three reads, an approval and a write, on the real binary. Its clients share the machine with it.
func BenchmarkJSONAPI(b *testing.B) {
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprint(clients, "-at-once"), func(b *testing.B) {
			workspace := writeNotes(b, b.TempDir())
			s := rig.New(b, nil).Write("workflows/flow.yaml", fileSteps).Start("--workspace", workspace)
			var runs atomic.Int64
			load(b, clients, func() error { runs.Add(1); return copyNote(s, workspace, store.NewID()) })
			b.ReportMetric(gauge(b, s, "process_cpu_seconds_total")*1e6/float64(runs.Load()), "server-cpu-µs/run")
		})
	}
}

// BenchmarkChatTurn's work on the real binary: two requests to it, and two from it to a model that speaks Ollama's protocol.
func BenchmarkChatTurnOverSockets(b *testing.B) {
	s := rig.New(b, readA).Write("workspace/a", note).Start()
	load(b, 1, func() error {
		if run := s.Ask("", "chat", "Read a"); run.Status != "succeeded" || run.Steps[0].Status != "succeeded" {
			return fmt.Errorf("the turn is %s: %s", run.Status, run.Error)
		}
		return nil
	})
}

// From sending the form of a card's Approve button, over a socket, to the first line of the tool.
// The other clients do BenchmarkJSONAPI's work meanwhile.
func BenchmarkClickToToolStart(b *testing.B) {
	for _, others := range []int{0, 64} {
		b.Run(fmt.Sprint(others, "-others"), func(b *testing.B) {
			started := make(chan time.Time, 1)
			e := embed(b, b.TempDir(), fileSteps, tool.Func("probe", "", func(context.Context, struct{}) (bool, error) {
				started <- time.Now()
				return true, nil
			}))
			probe, problems := workflow.Parse("probe.yaml", []byte("steps: [{id: a, tool: probe}]"))
			check(b, problems.Err())
			handler, err := handlers.New(handlers.Options{Engine: e.Engine, DB: e.db, Token: rig.Token})
			check(b, err)
			server := httptest.NewServer(handler)
			defer server.Close()
			s := rig.New(b, nil)
			s.URL = server.URL

			var over atomic.Bool
			var busy sync.WaitGroup
			defer func() { over.Store(true); busy.Wait() }()
			for range others {
				busy.Go(func() {
					for !over.Load() && !b.Failed() {
						if err := copyNote(s, e.workspace, store.NewID()); err != nil {
							b.Error(err)
						}
					}
				})
			}
			click := func() time.Duration {
				row, err := e.StartWorkflow(b.Context(), agents.Start{Draft: probe, By: store.Owner, Origin: agents.OriginGo})
				check(b, err)
				run, err := e.Wait(b.Context(), row.ID)
				check(b, err)
				card, clicked := run.Open()[0], time.Now()
				reply := s.Do(http.MethodPost, "/approvals/"+card.ID, "decision=approve&digest="+card.Digest,
					"Accept", "application/json", "Content-Type", "application/x-www-form-urlencoded")
				expect(b, reply.Status == http.StatusOK, "the click got %s", reply.Body)
				took := (<-started).Sub(clicked)
				_, err = e.Wait(b.Context(), row.ID)
				check(b, err)
				return took
			}
			var samples []time.Duration
			for b.Loop() {
				for range 200 {
					samples = append(samples, click())
				}
			}
			reportSpread(b, samples)
		})
	}
}
