package bench

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// 100 webhooks of 10 alerts each, all at once, to the real binary. The model never
// answers triage, so a chat message that queued behind it would never be answered.
// The server is then killed, and what it had accepted is counted.
func BenchmarkAlertStorm(b *testing.B) {
	const groups, alertsEach, greeting = 100, 10, "Good morning"
	bodies := make([]string, groups)
	for i := range bodies {
		bodies[i] = rig.Alerts(fmt.Sprint("Group", i), "firing", "critical", alertsEach, time.Now())
	}
	samples := map[string][]time.Duration{}
	for b.Loop() {
		s := rig.New(b, func(request llm.Request) llmtest.Turn {
			if strings.Contains(request.Messages[len(request.Messages)-1].Text, greeting) {
				return llmtest.Turn{Text: "Hello."}
			}
			return llmtest.Turn{Pause: func(ctx context.Context, _ int) { <-ctx.Done() }}
		}).Start()
		chat := func(metric string) {
			began := time.Now()
			if run := s.Ask("", "chat", greeting); run.Status != "succeeded" {
				b.Fatalf("the chat's run is %s: %s", run.Status, run.Error)
			}
			samples[metric] = append(samples[metric], time.Since(began))
		}
		chat("chat-before-ms")

		var senders sync.WaitGroup
		began := time.Now()
		for _, body := range bodies {
			senders.Go(func() {
				if status := s.Deliver(body); status != http.StatusAccepted {
					b.Errorf("a webhook got %d", status)
				}
			})
		}
		senders.Wait()
		samples["stored-ms"] = append(samples["stored-ms"], time.Since(began))
		chat("chat-during-ms")
		rig.Eventually(b, "all are assigned", func() bool {
			return !slices.ContainsFunc(s.Incidents(), func(i rig.Incident) bool { return i.Assignee == "" })
		})
		samples["assigned-ms"] = append(samples["assigned-ms"], time.Since(began))
		chat("chat-behind-100-runs-ms")

		s.Kill()
		alerts, stored := 0, s.Start().Incidents()
		for _, incident := range stored {
			alerts += incident.Alerts
		}
		if runs := rig.Items[rig.Run](s, "/runs?agent=triage&limit=500"); len(stored) != groups || len(runs) != groups || alerts != groups*alertsEach {
			b.Fatalf("%d incidents, %d runs and %d alerts were kept", len(stored), len(runs), alerts)
		}
		s.Kill()
	}
	b.ReportMetric(0, "ns/op")
	for metric, times := range samples {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, metric)
	}
}
