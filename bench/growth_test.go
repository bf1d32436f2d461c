package bench

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/tool"
)

// reportGrowth compares the last tenth of the steps with the second. The first warms up.
func reportGrowth(b *testing.B, times []time.Duration, earlyBytes, lateBytes int) {
	tenth := len(times) / 10
	late := percentile(times[len(times)-tenth:], 0.5)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(late, "ms/step")
	b.ReportMetric(late/percentile(times[tenth:2*tenth], 0.5), "time-late/early")
	b.ReportMetric(float64(lateBytes)/float64(tenth), "bytes/step")
	b.ReportMetric(float64(lateBytes)/float64(earlyBytes), "bytes-late/early")
}

// storedBytes is the size of all that the engine stores of runs and threads, without SQLite's free space and indexes.
func (e embedded) storedBytes(ctx context.Context) (total int, err error) {
	err = e.db.QueryRow(ctx, `SELECT (SELECT coalesce(sum(length(list)), 0) FROM events) + (SELECT coalesce(sum(length(body)), 0) FROM prompt_parts)
		+ (SELECT coalesce(sum(length(text) + length(detail)), 0) FROM messages)`).Scan(&total)
	return total, err
}

// Each step has an effect as far as the engine knows, so each is committed before it starts.
func BenchmarkLongWorkflow(b *testing.B) {
	const steps = 1000
	var yaml strings.Builder
	yaml.WriteString("steps:\n")
	for i := range steps {
		fmt.Fprintf(&yaml, "  - {id: s%d, tool: mark}\n", steps+i)
	}
	var e embedded
	var times []time.Duration
	var sizes []int
	last := time.Now()
	e = embed(b, b.TempDir(), yaml.String(), tool.Func("mark", "", func(ctx context.Context, _ struct{}) (_ bool, err error) {
		if times = append(times, time.Since(last)); len(times)%(steps/10) == 0 {
			var size int
			size, err = e.storedBytes(ctx)
			sizes = append(sizes, size)
		}
		last = time.Now()
		return true, err
	}))
	for b.Loop() {
		times, sizes = nil, nil
		row, err := e.start(b.Context())
		check(b, err)
		run, err := e.Wait(b.Context(), row.ID)
		check(b, err)
		expect(b, run.Status == string(agents.Succeeded) && len(times) == steps, "the run is %s after %d steps", run.Status, len(times))
	}
	reportGrowth(b, times, sizes[1]-sizes[0], sizes[9]-sizes[8])
}

// Each turn has one tool call. The thread outgrows the model's window on the way.
func BenchmarkLongThread(b *testing.B) {
	const turns = 200
	e := embed(b, b.TempDir(), fourSteps)
	var times []time.Duration
	var sizes []int
	for b.Loop() {
		times, sizes = nil, nil
		for thread := ""; len(times) < turns; {
			var err error
			times = append(times, timed(func() { thread, err = e.turn(b.Context(), thread, fmt.Sprint("Read a, time ", turns+len(times))) }))
			check(b, err)
			if len(times)%(turns/10) == 0 {
				size, err := e.storedBytes(b.Context())
				check(b, err)
				sizes = append(sizes, size)
			}
		}
	}
	reportGrowth(b, times, sizes[1]-sizes[0], sizes[9]-sizes[8])
}
