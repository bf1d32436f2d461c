package incidents

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"signoff/agents"
)

var errOvertaken = errors.New("another delivery of the group was stored first")

// Receive stores an Alertmanager or Grafana webhook, and returns once it is on disk.
// A delivery may be repeated, late, or concurrent with others of its group.
func (d *Desk) Receive(ctx context.Context, body []byte, by string) error {
	sent, err := parseDelivery(body)
	if err != nil {
		return err
	}
	for {
		var id int64
		err := d.write(ctx, func(e *edit) error {
			open, opens, err := e.place(sent)
			if err == nil && opens {
				id, err = e.nextID()
			} else if err == nil {
				err = e.merge(open, sent)
			}
			return err
		})
		if err != nil || id == 0 {
			return err
		}
		incident := Incident{ID: id, Title: sent.title(), Source: sent.source, group: sent.group}
		err = d.open(ctx, incident, by, agents.OriginWebhook, func(e *edit) error {
			if _, opens, err := e.place(sent); err != nil {
				return err
			} else if !opens {
				return errOvertaken
			}
			_, err := e.keep(id, sent)
			return err
		})
		if !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// place finds the group's open incident. With none, a delivery opens one if an alert in it fires that was never seen.
func (e *edit) place(sent delivery) (open int64, opens bool, err error) {
	err = e.QueryRow("SELECT id FROM incidents WHERE group_key = $1 AND status = 'open' AND group_key <> ''", sent.group).Scan(&open)
	if !errors.Is(err, sql.ErrNoRows) {
		return open, false, err
	}
	for _, a := range sent.alerts {
		if a.Status != statusFiring || sent.status != statusFiring {
			continue
		}
		var seen int
		err := e.QueryRow("SELECT count(*) FROM incident_alerts WHERE group_key = $1 AND fingerprint = $2 AND starts_at = $3",
			sent.group, a.Fingerprint, micros(a.StartsAt)).Scan(&seen)
		if err != nil || seen == 0 {
			return 0, true, err
		}
	}
	return 0, false, nil
}

// keep stores a delivery's alerts, and returns those that are news. An alert never goes back from resolved to firing.
func (e *edit) keep(id int64, sent delivery) (news []alert, err error) {
	for _, a := range sent.alerts {
		content, err := json.Marshal(a.alertText)
		if err != nil {
			return nil, err
		}
		stored, err := e.Alter(`INSERT INTO incident_alerts (group_key, fingerprint, starts_at, incident_id, status, ends_at, severity, content)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (group_key, fingerprint, starts_at)
			DO UPDATE SET status = excluded.status, ends_at = excluded.ends_at WHERE incident_alerts.status = 'firing' AND excluded.status = 'resolved'`,
			sent.group, a.Fingerprint, micros(a.StartsAt), id, a.Status, micros(a.EndsAt), severityOf(a.Labels), string(content))
		if err != nil {
			return nil, err
		}
		if stored {
			news = append(news, a)
		}
	}
	return news, nil
}

// merge adds a delivery to its group's open incident, which is 0 if there is none.
func (e *edit) merge(id int64, sent delivery) error {
	news, err := e.keep(id, sent)
	if err != nil || id == 0 || len(news) == 0 && len(sent.alerts) > 0 {
		return err
	}
	e.touch(id)
	if sent.status == statusFiring {
		return e.escalate(id, news)
	}
	// An alert that began after all of these had ended shows that this delivery is late.
	// One that began before is missing because the sender has silenced it.
	var ended, later int64
	for _, a := range sent.alerts {
		ended = max(ended, micros(a.EndsAt))
	}
	err = e.QueryRow("SELECT count(*) FROM incident_alerts WHERE incident_id = $1 AND status = 'firing' AND starts_at >= $2", id, ended).Scan(&later)
	if err != nil || ended != 0 && later > 0 {
		return err
	}
	return e.resolve(id, sent.source)
}

// escalate raises an incident's severity to that of a graver alert that joins it.
func (e *edit) escalate(id int64, news []alert) error {
	incident, err := e.reader().incident(id)
	if err != nil {
		return err
	}
	severity := incident.Severity
	for _, a := range news {
		if a.Status == statusFiring {
			severity = gravest(severity, severityOf(a.Labels))
		}
	}
	return e.apply(change{Incident: id, By: "a new alert", Field: severityField, Old: incident.Severity, New: severity})
}

func (e *edit) resolve(id int64, by string) error {
	resolved, err := e.Alter("UPDATE incidents SET status = 'resolved', resolved_at = $2, withdrawing = TRUE WHERE id = $1 AND status = 'open'", id, micros(time.Now()))
	if err != nil || !resolved {
		return err
	}
	e.topics = append(e.topics, topicResolved)
	return e.record(change{Incident: id, By: by, Field: statusField, Old: statusOpen, New: statusResolved})
}
