package incidents

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"signoff/agents"
	"signoff/store"
)

const (
	statusOpen     = "open"
	statusFiring   = "firing"
	statusResolved = "resolved"
)

// Incident is one problem: a group of alerts from firing to resolved, or a person's report.
type Incident struct {
	ID       int64  `json:"id,string"`
	Title    string `json:"title"`
	Severity string `json:"severity"`
	Status   string `json:"status"`
	Assignee string `json:"assignee"`
	// RunID is that of its triage. It is empty if none could start, and TriageError says why.
	RunID       string `json:"run_id"`
	TriageError string `json:"triage_error,omitempty"`
	// Source is Alertmanager, Grafana, or the name of who sent the form.
	Source      string `json:"source"`
	Description string `json:"description"`
	// Summary is a model's.
	Summary    string    `json:"summary"`
	Alerts     int       `json:"alerts"`
	OpenedAt   time.Time `json:"opened_at"`
	ResolvedAt time.Time `json:"resolved_at,omitzero"`

	group string
}

// reader runs a query, in a transaction or outside one.
type reader store.Querier

func (d *Desk) reader(ctx context.Context) reader { return d.db.Querier(ctx) }

// micros is a time as it is stored. The year 1, which senders write for no time, is 0.
func micros(t time.Time) int64 {
	if t.Year() <= 1 {
		return 0
	}
	return t.UnixMicro()
}

func instant(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

func (r reader) incidents(clauses string, args ...any) ([]Incident, error) {
	return store.All(r, func(rows *sql.Rows) (i Incident, err error) {
		var opened, resolved int64
		err = rows.Scan(&i.ID, &i.Title, &i.Severity, &i.Status, &i.Assignee, &i.RunID, &i.TriageError, &i.Source, &i.Description, &i.Summary, &opened, &resolved, &i.Alerts)
		i.OpenedAt, i.ResolvedAt = instant(opened), instant(resolved)
		return i, err
	}, `SELECT id, title, severity, status, assignee, run_id, triage_error, source, description, summary, opened_at, resolved_at,
		(SELECT count(*) FROM incident_alerts WHERE incident_id = incidents.id) FROM incidents `+clauses, args...)
}

func (r reader) incident(id int64) (Incident, error) {
	found, err := r.incidents("WHERE id = $1", id)
	if err != nil {
		return Incident{}, err
	}
	if len(found) == 0 {
		return Incident{}, agents.Refuse(agents.ErrNotFound, "there is no incident %d: take its number from the list of incidents", id)
	}
	return found[0], nil
}

// alerts lists the first of an incident's alerts: those that fire, and then the others.
func (r reader) alerts(id int64, limit int) ([]alert, error) {
	return store.All(r, func(rows *sql.Rows) (a alert, err error) {
		var starts, ends int64
		var content []byte
		if err := rows.Scan(&a.Fingerprint, &a.Status, &starts, &ends, &content); err != nil {
			return a, err
		}
		a.StartsAt, a.EndsAt = instant(starts), instant(ends)
		err = json.Unmarshal(content, &a.alertText)
		return a, err
	}, "SELECT fingerprint, status, starts_at, ends_at, content FROM incident_alerts WHERE incident_id = $1 ORDER BY status, starts_at, fingerprint LIMIT $2", id, limit)
}

// List gives a page of incidents, newest first. An empty status matches all.
func (d *Desk) List(ctx context.Context, status string, page store.Page) (list store.List[Incident], err error) {
	size, before := page.Size(), int64(math.MaxInt64)
	if page.After != "" {
		if before, err = strconv.ParseInt(page.After, 10, 64); err != nil {
			return list, store.ErrBadCursor
		}
	}
	switch status {
	case "":
		list.Items, err = d.reader(ctx).incidents("WHERE id < $1 ORDER BY id DESC LIMIT $2", before, size+1)
	case statusOpen, statusResolved:
		list.Items, err = d.reader(ctx).incidents("WHERE status = $3 AND id < $1 ORDER BY id DESC LIMIT $2", before, size+1, status)
	default:
		err = invalid("status must be open or resolved, not %.40q", status)
	}
	if len(list.Items) > size {
		list.Items, list.Next = list.Items[:size], strconv.FormatInt(list.Items[size-1].ID, 10)
	}
	return list, err
}
