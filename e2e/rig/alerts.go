package rig

import (
	"fmt"
	"net/http"
	"time"
)

// Incident is one as the API gives it.
type Incident struct {
	ID, Title, Severity, Status, Assignee, Summary, Source string
	RunID                                                  string `json:"run_id"`
	Alerts                                                 int
}

// Alerts is Alertmanager's webhook for a group of alerts of one name, which differ in their instance.
func Alerts(name, status, severity string, count int, start time.Time) string {
	alerts, end := make([]map[string]any, count), time.Time{}
	if status == "resolved" {
		end = start.Add(time.Minute)
	}
	for i := range alerts {
		alerts[i] = map[string]any{
			"status": status, "fingerprint": fmt.Sprint(name, "-", i), "startsAt": start, "endsAt": end,
			"labels":      map[string]string{"alertname": name, "severity": severity, "instance": fmt.Sprint("node-", i)},
			"annotations": map[string]string{"summary": "A check is failing"},
		}
	}
	return JSON("version", "4", "groupKey", fmt.Sprintf("{}:{alertname=%q}", name), "status", status, "receiver", "signoff", "alerts", alerts)
}

// Deliver posts a webhook to the alerts hook, and returns the status of the answer.
func (s *Server) Deliver(body string) int {
	return s.Do(http.MethodPost, "/api/v1/hooks/alerts", body).Status
}

// Incidents lists the first 500, newest first.
func (s *Server) Incidents() []Incident { return Items[Incident](s, "/incidents?limit=500") }
