package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"signoff/e2e/rig"
)

// startAlertmanager runs the real one on loopback, with clustering off, and returns its URL.
func startAlertmanager(t *testing.T, hook, token string) string {
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		program, err = exec.LookPath("alertmanager")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("install prometheus-alertmanager to run this test")
	}
	equal(t, "looking for Alertmanager", err, nil)
	folder := t.TempDir()
	config := filepath.Join(folder, "alertmanager.yml")
	equal(t, "writing its configuration", os.WriteFile(config, fmt.Appendf(nil, `
route: {receiver: signoff, group_by: [alertname], group_wait: 0s, group_interval: 200ms, repeat_interval: 200ms}
receivers:
  - name: signoff
    webhook_configs:
      - {url: %q, send_resolved: true, http_config: {authorization: {credentials: %q}}}
`, hook, token), 0o600), nil)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	equal(t, "finding a port", err, nil)
	address := free.Addr().String()
	equal(t, "freeing it", free.Close(), nil)

	process := exec.CommandContext(t.Context(), program, "--config.file="+config, "--storage.path="+folder, "--web.listen-address="+address, "--cluster.listen-address=")
	process.Stderr = t.Output()
	equal(t, "starting it", process.Start(), nil)
	t.Cleanup(func() { _ = process.Wait() }) // it is killed as the test ends
	rig.Eventually(t, "Alertmanager is ready", func() bool {
		response, err := http.Get("http://" + address + "/-/ready")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return "http://" + address
}

func TestRealAlertmanagerFiresRepeatsAndResolves(t *testing.T) {
	status := newInbox(t)
	s := rig.New(t, triageModel).Write("config.yaml", status.asStatusChannel()).Start()
	token := rig.API[struct{ Token string }](s, http.MethodPost, "/tokens", rig.JSON("kind", "hook", "label", "Alertmanager")).Token

	// The proxy only counts, since a repeat leaves no other trace.
	var accepted atomic.Int32
	target, _ := url.Parse(s.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode == http.StatusAccepted {
			accepted.Add(1)
		}
		return nil
	}
	counter := httptest.NewServer(proxy)
	t.Cleanup(counter.Close)
	alertmanager := startAlertmanager(t, counter.URL+"/hooks/alerts", token)

	send := func(start, end time.Time) {
		var alerts []string
		for _, instance := range []string{"db-1", "db-2"} {
			labels := map[string]string{"alertname": "DiskFull", "severity": "critical", "instance": instance}
			alerts = append(alerts, rig.JSON("labels", labels, "annotations", map[string]string{"summary": "Under 5% is free"}, "startsAt", start, "endsAt", end))
		}
		response, err := http.Post(alertmanager+"/api/v2/alerts", "application/json", strings.NewReader("["+strings.Join(alerts, ",")+"]"))
		equal(t, "posting alerts", err, nil)
		equal(t, "closing", response.Body.Close(), nil)
		equal(t, "Alertmanager's answer", response.StatusCode, http.StatusOK)
	}
	start := time.Now().Add(-time.Minute)
	send(start, start.Add(time.Hour))
	rig.Eventually(t, "the group has been sent four times", func() bool { return accepted.Load() >= 4 })
	first := s.Incidents()[0]
	equal(t, "cards", len(awaitRun(t, s, first.RunID, "waiting").Approvals), 1)
	equal(t, "incidents", s.Incidents(), []rig.Incident{{
		ID: "1", Title: "DiskFull: Under 5% is free", Severity: "critical", Status: "open", Assignee: "owner",
		Summary: "A check fails on one node.", Source: "Alertmanager", RunID: first.RunID, Alerts: 2,
	}})

	send(start, time.Now())
	awaitRun(t, s, first.RunID, "cancelled")
	equal(t, "status", s.Incidents()[0].Status, "resolved")
	equal(t, "posts", len(status.all()), 0)

	send(time.Now(), time.Now().Add(time.Hour))
	rig.Eventually(t, "a second incident opens", func() bool { return len(s.Incidents()) == 2 })
	equal(t, "statuses", s.Incidents()[0].Status+" "+s.Incidents()[1].Status, "open resolved")
}
