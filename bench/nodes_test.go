package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"signoff/e2e/rig"
	"signoff/store"
	"signoff/store/storetest"
)

// BenchmarkJSONAPI's work on one PostgreSQL server with its default, durable settings. Nodes, clients and database share this machine.
func BenchmarkPostgreSQL(b *testing.B) {
	server := storetest.Server(b).URL
	for count := 1; count <= 3; count++ {
		b.Run(fmt.Sprint(count, "-nodes/64-at-once"), func(b *testing.B) {
			s := rig.New(b, nil).On(storetest.Schema(b, server, b.Name())).Write("workflows/flow.yaml", fileSteps).Write("workspace/a", "")
			workspace, nodes := writeNotes(b, filepath.Join(s.Data, "workspace")), s.Nodes(count)
			var runs atomic.Int64
			load(b, 64, func() error { return copyNote(nodes[int(runs.Add(1))%count], workspace, store.NewID()) })
			var seconds float64
			for _, node := range nodes {
				seconds += gauge(b, node, "process_cpu_seconds_total")
			}
			b.ReportMetric(seconds*1e6/float64(runs.Load()), "server-cpu-µs/run")
			b.ReportMetric(gauge(b, s, "signoff_database_bytes")/float64(runs.Load()), "bytes/run")
		})
		b.Run(fmt.Sprint(count, "-nodes/approval-to-tool"), func(b *testing.B) { approvalToTool(b, storetest.Schema(b, server, b.Name()), count) })
	}
	b.Run("LangGraph.js", func(b *testing.B) { peerOn(b, server, "node", "langgraph.js") })
	b.Run("LangGraph", func(b *testing.B) { peerOn(b, server, "venv/bin/python", "langgraph_peer.py") })
}

// approvalToTool times from sending a decision, to another node than the run began on, until the tool's HTTP request arrives.
func approvalToTool(b *testing.B, database string, count int) {
	arrived := make(chan time.Time, 1)
	target := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrived <- time.Now() }))
	defer target.Close()
	nodes := rig.New(b, nil).On(database).Write("config.yaml", fmt.Sprintf("http: {allow_hosts: [%q]}", target.Listener.Addr())).
		Write("workflows/flow.yaml", fmt.Sprintf("steps: [{id: a, tool: http_request, args: {method: POST, url: %q}}]", target.URL)).Nodes(count)
	var samples []time.Duration
	for b.Loop() {
		for i := range 100 {
			card := rig.API[rig.Run](nodes[i%count], http.MethodPost, "/workflows/flow/runs?wait=1m", "{}").Approvals[0]
			sent := time.Now()
			run := nodes[(i+1)%count].Decide(card, "approve")
			expect(b, run.Status == "succeeded", "the run is %s: %s", run.Status, run.Error)
			samples = append(samples, (<-arrived).Sub(sent))
		}
	}
	reportSpread(b, samples)
}

// peerOn gives the peer a database of its own, since the two savers name their tables alike.
func peerOn(b *testing.B, server, interpreter, program string) {
	name := "peer_" + store.NewID()
	conn, err := pgx.Connect(b.Context(), server)
	check(b, err)
	_, err = conn.Exec(b.Context(), "CREATE DATABASE "+name)
	check(b, errors.Join(err, conn.Close(b.Context())))
	server = strings.Replace(server, "/postgres?", "/"+name+"?", 1)
	command := exec.Command(interpreter, program, "--work", "files", "--clients", "64", "--postgres", server)
	command.Dir, command.Stderr = filepath.Join(rig.Root(), ".tools", "peers"), os.Stderr
	command.Env = append(os.Environ(), "LANGSMITH_TRACING=false", "LANGCHAIN_TRACING_V2=false", "PYTHONWARNINGS=ignore")
	var result map[string]float64
	for b.Loop() {
		output, err := command.Output()
		expect(b, err == nil, "%v; scripts/peers.sh installs the peers", err)
		check(b, json.Unmarshal(output, &result))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(result["runs_per_second"], "runs/s")
	b.ReportMetric(result["median_ms"], "median-ms")
}
