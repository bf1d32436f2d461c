package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
)

// idleEngine has the workflow "flow", and two tools that do nothing: look runs unasked, and act asks.
func idleEngine(b *testing.B, yaml string) *agents.Engine {
	nothing := func(context.Context, struct{}) (bool, error) { return true, nil }
	flow, problems := workflow.Parse("flow.yaml", []byte(yaml))
	check(b, problems.Err())
	db, err := store.Open(b.Context(), b.TempDir())
	check(b, err)
	engine, err := agents.Open(b.Context(), db, agents.Setup{
		Tools: []*tool.Tool{tool.Func("look", "", nothing, tool.ReadOnly()), tool.Func("act", "", nothing)}, Workflows: []*workflow.Definition{flow},
	})
	check(b, err)
	b.Cleanup(func() { engine.Shutdown(context.Background()); check(b, db.Close()) })
	return engine
}

const fourSteps = "steps: [{id: a, tool: look}, {id: b, tool: look}, {id: c, tool: look}, {id: d, tool: act}]"

func approveThrough(ctx context.Context, engine *agents.Engine) error {
	row, err := engine.StartWorkflow(ctx, agents.Start{Workflow: "flow", By: store.Owner, Origin: agents.OriginGo})
	if err != nil {
		return err
	}
	result, err := agents.Resume[json.RawMessage](ctx, engine, row.ID)
	for err == nil && result.Waiting() {
		result, err = result.Decide(ctx, result.Open()[0], agents.Decision{Verdict: agents.Approve})
	}
	return err
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for oneself
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Three steps that do nothing, an approval and a fourth step.
func BenchmarkGoAPI(b *testing.B) {
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprint(clients, "-at-once"), func(b *testing.B) {
			engine := idleEngine(b, fourSteps)
			var begun atomic.Int64
			var workers sync.WaitGroup
			b.ResetTimer()
			before := processorTime()
			for range clients {
				workers.Go(func() {
					for begun.Add(1) <= int64(b.N) {
						if err := approveThrough(b.Context(), engine); err != nil {
							b.Error(err)
						}
					}
				})
			}
			workers.Wait()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
			b.ReportMetric(float64((processorTime()-before).Microseconds())/float64(b.N), "cpu-µs/run")
		})
	}
}
