package bench

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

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
		status, err := process(b, s).NewStatus()
		check(b, err)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(status.VmRSS)/(1<<20), "MB")
		b.ReportMetric(float64(status.RssFile)/(1<<20), "binary-MB")
		s.Kill()
	}
}

// A whole process that asks a running server for its cards.
func BenchmarkCommandLine(b *testing.B) {
	s := rig.New(b, rig.Calls(llmtest.Call("write_file", `{"path":"a.txt","content":"a"}`))).Start()
	card := s.Ask("", "chat", "Write a.txt").Approvals[0]
	repeat(b, 10, func() { command(b, s, card.ID, "approvals") })
}

// command runs signoff, which must print the text want.
func command(b *testing.B, s *rig.Server, want string, args ...string) {
	output, err := s.Command(args...).CombinedOutput()
	expect(b, err == nil && strings.Contains(string(output), want), "signoff %v: %v: %.300s", args, err, output)
}
