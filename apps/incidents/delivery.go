package incidents

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"signoff/agents"
)

// Limits on one webhook.
const (
	MaxDeliveryBytes = 16 << 20
	maxAlerts        = 10_000
)

// payload is the part of Alertmanager's and Grafana's webhooks that is used. They send more.
type payload struct {
	Version  any    `json:"version"`
	GroupKey string `json:"groupKey"`
	Status   string `json:"status"`
	// Alerts are decoded one by one, so that an error can say which is at fault.
	Alerts []json.RawMessage `json:"alerts"`
}

type sentAlert struct {
	Status       string            `json:"status"`
	Fingerprint  string            `json:"fingerprint"`
	StartsAt     string            `json:"startsAt"`
	EndsAt       string            `json:"endsAt"`
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	GeneratorURL string            `json:"generatorURL"`
	DashboardURL string            `json:"dashboardURL"`
	PanelURL     string            `json:"panelURL"`
	SilenceURL   string            `json:"silenceURL"`
}

// delivery is a webhook that has been checked, and whose texts have been cut to size.
type delivery struct {
	group, source, status string
	alerts                []alert
}

type alert struct {
	Fingerprint, Status string
	StartsAt, EndsAt    time.Time
	alertText
}

type alertText struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	// Links holds only web addresses, by what they lead to.
	Links map[string]string `json:"links"`
}

func parseDelivery(body []byte) (d delivery, err error) {
	var p payload
	switch err := decode(bytes.TrimPrefix(body, []byte("\ufeff")), "", &p); {
	case err != nil:
		return d, err
	case p.GroupKey == "":
		return d, invalid("groupKey is missing: send the webhook of Alertmanager or Grafana as it is")
	case p.Status != statusFiring && p.Status != statusResolved:
		return d, invalid("status must be firing or resolved, not %.40q", p.Status)
	case len(p.Alerts) == 0 && p.Status == statusFiring:
		return d, invalid("alerts is empty: a firing group needs at least one")
	case len(p.Alerts) > maxAlerts:
		return d, agents.Refuse(agents.ErrTooLarge, "alerts may list %d, and lists %d: set max_alerts in the sender", maxAlerts, len(p.Alerts))
	}
	d = delivery{group: hash(p.GroupKey), source: "Alertmanager", status: p.Status, alerts: make([]alert, len(p.Alerts))}
	if p.Version == "1" {
		d.source = "Grafana"
	}
	for i, raw := range p.Alerts {
		if d.alerts[i], err = parseAlert(raw, fmt.Sprintf("alerts[%d]", i), p.Status); err != nil {
			return delivery{}, err
		}
	}
	return d, nil
}

func decode(data []byte, path string, into any) error {
	err := json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := cmp.Or(strings.Trim(path+"."+wrong.Field, "."), "the body")
		return invalid("%.100s cannot hold a JSON %s: send the webhook of Alertmanager or Grafana as it is", field, wrong.Value)
	}
	if err != nil {
		return invalid("the body is not JSON (%v): send the webhook of Alertmanager or Grafana as it is", err)
	}
	return nil
}

func parseAlert(raw json.RawMessage, path, groupStatus string) (a alert, err error) {
	sent := sentAlert{Status: groupStatus}
	switch err := decode(raw, path, &sent); {
	case err != nil:
		return a, err
	case sent.Status != statusFiring && sent.Status != statusResolved:
		return a, invalid("%s.status must be firing or resolved, not %.40q", path, sent.Status)
	case sent.Fingerprint == "" && len(sent.Labels) == 0:
		return a, invalid("%s.fingerprint is missing, and there are no labels to know the alert by", path)
	}
	a.Status, a.Labels, a.Annotations = sent.Status, clipPairs(sent.Labels), clipPairs(sent.Annotations)
	if a.Fingerprint = hash(sent.Fingerprint); sent.Fingerprint == "" {
		a.Fingerprint = hash(fmt.Sprintf("%q", sent.Labels)) // fmt sorts a map's keys
	}
	a.Links = map[string]string{
		"Source": sent.GeneratorURL, "Dashboard": sent.DashboardURL, "Panel": sent.PanelURL, "Silence": sent.SilenceURL, "Runbook": sent.Annotations["runbook_url"],
	}
	maps.DeleteFunc(a.Links, func(_, address string) bool { return len(address) > longestText || !isWebLink(address) })
	if a.StartsAt, err = parseTime(sent.StartsAt, path+".startsAt"); err == nil {
		a.EndsAt, err = parseTime(sent.EndsAt, path+".endsAt")
	}
	if a.Status == statusFiring {
		a.EndsAt = time.Time{} // at most a deadline for the next evaluation
	}
	return a, err
}

func parseTime(text, field string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		return at, invalid("%s must be a time such as 2026-01-31T09:00:00Z, not %.40q", field, text)
	}
	return at, nil
}

// hash makes a key of one size from a text of any.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

func clipPairs(pairs map[string]string) map[string]string {
	clipped := make(map[string]string, len(pairs))
	for name, value := range pairs {
		clipped[line(name, longestName)] = clip(value, longestText)
	}
	return clipped
}

// title is the name and summary of the first alert that fires. The delivery must have one.
func (d delivery) title() string {
	first := d.alerts[slices.IndexFunc(d.alerts, func(a alert) bool { return a.Status == statusFiring })]
	name, summary := first.Labels["alertname"], first.Annotations["summary"]
	if name != "" && summary != "" {
		name += ": " + summary
	}
	return line(cmp.Or(name, summary, joinPairs(first.Labels), "An alert with no labels"), longestTitle)
}
