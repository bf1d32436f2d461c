package incidents

import (
	"slices"
	"strings"

	"signoff/store"
)

const unknownSeverity = "unknown"

// severities go from the gravest down.
var severities = []string{"critical", "warning", "info"}

var severityWords = map[string][]string{
	"critical": {"critical", "crit", "page", "fatal", "emergency", "disaster", "high", "p0", "p1", "sev0", "sev1"},
	"warning":  {"warning", "warn", "error", "major", "medium", "moderate", "ticket", "p2", "p3", "sev2", "sev3"},
	"info":     {"info", "informational", "notice", "minor", "low", "none", "p4", "p5", "sev4", "sev5"},
}

// severityOf is the rule for one alert: its severity label decides, or else its priority.
func severityOf(labels map[string]string) string {
	for _, label := range []string{"severity", "priority"} {
		for _, severity := range severities {
			if slices.Contains(severityWords[severity], strings.ToLower(labels[label])) {
				return severity
			}
		}
	}
	return unknownSeverity
}

func gravest(among ...string) string {
	for _, severity := range severities {
		if slices.Contains(among, severity) {
			return severity
		}
	}
	return unknownSeverity
}

// labelled is the rule for an incident: the gravest of its alerts.
func (r reader) labelled(id int64) (string, error) {
	found, err := store.Values[string](r, "SELECT DISTINCT severity FROM incident_alerts WHERE incident_id = $1", id)
	return gravest(found...), err
}

func checkSeverity(severity string) error {
	if !slices.Contains(severities, severity) {
		return invalid("severity must be critical, warning or info, not %.40q", severity)
	}
	return nil
}
