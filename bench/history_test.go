package bench

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"signoff/e2e/rig"
)

// visit is a page or list, and a text that it must have. After a #, the path names a role other than the owner's.
type visit struct {
	as         *rig.Server
	path, want string
}

func visitAll(b *testing.B, names *strings.Replacer, visits []visit) {
	for _, v := range visits {
		b.Run(strings.ReplaceAll(v.path, "/", "∕"), func(b *testing.B) { // a slash would divide the benchmark's name
			path, _, _ := strings.Cut(names.Replace(v.path), "#")
			get(b, v.as, path, v.want)
			repeat(b, 20, func() { get(b, v.as, path, v.want) })
		})
	}
}

func newestThread(s *rig.Server) string {
	return rig.Items[struct{ ID string }](s, "/threads?limit=1")[0].ID
}

// Every page, list and search on a long history, and on a tenth of it.
func BenchmarkHistory(b *testing.B) {
	for _, runs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			s := history(b, runs).Start()
			member, approver := s.Add("member", "member").Server, s.Add("approver", "approver").Server
			const none = `"items":[]`
			visitAll(b, strings.NewReplacer("THREAD", newestThread(s), "RUN", rig.Items[rig.Run](s, "/runs?kind=workflow&limit=1")[0].ID), []visit{
				{s, "/", "Report on"}, {s, "/?thread=THREAD", "Finished."},
				{s, "/?q=report", "Report on"}, {s, "/?q=invoice", "Report on"}, {s, "/?q=zeppelin", "Report on"},
				{s, "/runs", "Report on"}, {s, "/runs/RUN", "look"}, {s, "/runs?agent=flow", "flow"},
				{s, "/runs?q=report", "Report on"}, {s, "/runs?q=invoice", "Report on"}, {s, "/runs?q=zeppelin", "Report on"},
				{member, "/runs#member", "flow"}, {approver, "/runs#approver", "flow"},
				{s, "/approvals", "owner"}, {s, "/audit", "Run act"}, {s, "/workflows", "flow"}, {s, "/workflows/flow", "flow"},
				{s, "/customers", "Person 1"}, {s, "/customers?q=london", "Person 20"}, {s, "/customers?q=zermatt", "Zermatt"},
				{s, "/agents", "assistant"}, {s, "/skills", "Skills"}, {s, "/notifications", "Notifications"},
				{s, "/policy", "Policy"}, {s, "/people", "approver"}, {s, "/settings", "Settings"}, {s, "/metrics", "signoff_cards_open"},
				{s, "/api/v1/runs", "read_file"}, {s, "/api/v1/runs?status=failed", none}, {s, "/api/v1/runs?kind=plan", none},
				{member, "/api/v1/runs?agent=assistant#member", none},
				{s, "/api/v1/threads", "Report on"}, {s, "/api/v1/threads/THREAD/messages", "Finished."}, {s, "/api/v1/customers", "Person 1"},
			})
			// Last, since their triage would fill the first page of runs.
			for i := range runs / 100 {
				expect(b, s.Deliver(rig.Alerts(fmt.Sprint("Group", i), "firing", "critical", 10, time.Now())) == http.StatusAccepted, "an alert was refused")
			}
			rig.Eventually(b, "triage has ended", func() bool { return len(rig.Items[rig.Run](s, "/runs?status=running&limit=1")) == 0 })
			visitAll(b, strings.NewReplacer(), []visit{{s, "/incidents", "Group"}, {s, "/incidents/1", "Group0"}, {s, "/api/v1/incidents", "Group"}})
		})
	}
}

// What waiting cards cost: the lists that show them, and a server that is left alone with them.
func BenchmarkWaiting(b *testing.B) {
	for _, runs := range []int{0, 10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			s := waiting(b, runs).Start()
			b.Run("idle", func(b *testing.B) {
				get(b, s, "/approvals", "Approvals")
				expect(b, gauge(b, s, "signoff_cards_open") == float64(runs), "not all cards are open")
				time.Sleep(time.Second)
				used := processorTimeOf(b, s)
				for b.Loop() {
					time.Sleep(loadTime)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(100*(processorTimeOf(b, s)-used).Seconds()/b.Elapsed().Seconds(), "cpu-%")
				goroutines := math.Inf(1)
				for range 10 { // a request's own goroutines come and go
					goroutines = min(goroutines, gauge(b, s, "go_goroutines"))
					time.Sleep(50 * time.Millisecond)
				}
				b.ReportMetric(goroutines, "goroutines")
				b.ReportMetric(residentMB(b, s), "MB")
			})
			if runs > 0 {
				visitAll(b, strings.NewReplacer(), []visit{
					{s, "/approvals", "digest"}, {s.Add("member", "member").Server, "/approvals#member", "flow"},
					{s, "/api/v1/approvals", "digest"}, {s, "/api/v1/approvals?tool=other", `"items":[]`},
				})
			}
		})
	}
}

// processorTimeOf asks the system, since a request for the server's metrics would itself take time.
func processorTimeOf(b *testing.B, s *rig.Server) time.Duration {
	stat, err := process(b, s).Stat()
	check(b, err)
	return time.Duration(stat.CPUTime() * float64(time.Second))
}
