// Package bench measures Signoff. docs/performance.md has the method, and bench/table prints the results.
package bench

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"signoff/e2e/rig"
)

// loadTime is how long Signoff, and each peer, is kept busy for a figure.
const loadTime = 3 * time.Second

func TestMain(m *testing.M) { rig.Main(m) }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// expect stops a benchmark whose work was not done.
func expect(b *testing.B, holds bool, format string, args ...any) {
	b.Helper()
	if !holds {
		b.Fatalf(format, args...)
	}
}

func percentile(samples []time.Duration, share float64) (milliseconds float64) {
	return slices.Sorted(slices.Values(samples))[int(share*float64(len(samples)-1))].Seconds() * 1000
}

func reportSpread(b *testing.B, samples []time.Duration) {
	b.ReportMetric(0, "ns/op")
	for name, share := range map[string]float64{"median-ms": 0.5, "p95-ms": 0.95, "p99-ms": 0.99} {
		b.ReportMetric(percentile(samples, share), name)
	}
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

// repeat times do for the benchmark's time, and at least so often.
func repeat(b *testing.B, least int, do func()) {
	var samples []time.Duration
	for b.Loop() {
		samples = append(samples, timed(do))
	}
	for len(samples) < least {
		samples = append(samples, timed(do))
	}
	reportSpread(b, samples)
}

// together has clients call run with the numbers from 0, for as long as more allows, and returns each call's time.
func together(b *testing.B, clients int, more func(n int) bool, run func(n int) error) (samples []time.Duration) {
	var next atomic.Int64
	var workers sync.WaitGroup
	times := make([][]time.Duration, clients)
	for client := range clients {
		workers.Go(func() {
			for n := int(next.Add(1) - 1); more(n) && !b.Failed(); n = int(next.Add(1) - 1) {
				times[client] = append(times[client], timed(func() {
					if err := run(n); err != nil {
						b.Error(err)
					}
				}))
			}
		})
	}
	workers.Wait()
	expect(b, !b.Failed(), "a run failed")
	return slices.Concat(times...)
}

// load measures as the peers' programs do: it warms up, keeps every client busy, and lets the runs in flight end.
func load(b *testing.B, clients int, run func() error) {
	busy := func(length time.Duration) []time.Duration {
		until := time.Now().Add(length)
		return together(b, clients, func(int) bool { return time.Now().Before(until) }, func(int) error { return run() })
	}
	busy(loadTime / 2)
	var samples []time.Duration
	before := processorTime()
	for b.Loop() {
		samples = append(samples, busy(loadTime)...)
	}
	reportSpread(b, samples)
	b.ReportMetric(float64(len(samples))/b.Elapsed().Seconds(), "runs/s")
	b.ReportMetric(float64((processorTime()-before).Microseconds())/float64(len(samples)), "cpu-µs/run")
}

// get returns a page or a list, which must have the text want.
func get(b *testing.B, s *rig.Server, path, want string) string {
	reply := s.Do(http.MethodGet, path, "")
	expect(b, reply.Status == http.StatusOK && strings.Contains(reply.Body, want), "%s gave %d, and should have %q: %.300s", path, reply.Status, want, reply.Body)
	return reply.Body
}

// gauge reads one of the server's own metrics.
func gauge(b *testing.B, s *rig.Server, name string) float64 {
	_, rest, _ := strings.Cut(get(b, s, "/metrics", "\n"+name+" "), "\n"+name+" ")
	value, err := strconv.ParseFloat(rest[:strings.IndexByte(rest, '\n')], 64)
	check(b, err)
	return value
}

func process(b *testing.B, s *rig.Server) procfs.Proc {
	found, err := procfs.NewProc(s.PID())
	if err != nil {
		b.Skip("this needs Linux's /proc")
	}
	return found
}

func residentMB(b *testing.B, s *rig.Server) float64 {
	return gauge(b, s, "process_resident_memory_bytes") / (1 << 20)
}
