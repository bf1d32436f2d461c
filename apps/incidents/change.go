package incidents

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"signoff/store"
)

// field is a column of incidents that can change. It goes into SQL, so only these constants may be one.
type field string

const (
	severityField field = "severity"
	assigneeField field = "assignee"
	summaryField  field = "summary"
	statusField   field = "status"
)

func (i Incident) value(f field) string {
	return map[field]string{severityField: i.Severity, assigneeField: i.Assignee, summaryField: i.Summary, statusField: i.Status}[f]
}

// change is one entry of an incident's history.
type change struct {
	ID       string    `json:"-"`
	At       time.Time `json:"-"`
	By       string    `json:"-"`
	Incident int64     `json:"incident"`
	Field    field     `json:"field"`
	Old      string    `json:"old"`
	New      string    `json:"new"`
}

// apply makes a change, and records it.
func (e *edit) apply(c change) error {
	if c.Old == c.New {
		return nil
	}
	if _, err := e.Exec("UPDATE incidents SET "+string(c.Field)+" = $2 WHERE id = $1", c.Incident, c.New); err != nil {
		return err
	}
	return e.record(c)
}

func (e *edit) record(c change) error {
	e.touch(c.Incident)
	_, err := e.Exec("INSERT INTO incident_changes (id, incident_id, made_at, made_by, field, old_value, new_value) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		cmp.Or(c.ID, store.NewID()), c.Incident, micros(time.Now()), c.By, string(c.Field), c.Old, c.New)
	return err
}

func (r reader) changes(clauses string, args ...any) ([]change, error) {
	return store.All(r, func(rows *sql.Rows) (c change, err error) {
		var at int64
		err = rows.Scan(&c.ID, &c.Incident, &at, &c.By, &c.Field, &c.Old, &c.New)
		c.At = instant(at)
		return c, err
	}, "SELECT id, incident_id, made_at, made_by, field, old_value, new_value FROM incident_changes "+clauses, args...)
}

// SetSeverity is a person's own classification, which triage leaves alone.
func (d *Desk) SetSeverity(ctx context.Context, id int64, severity, by string) error {
	if err := checkSeverity(severity); err != nil {
		return err
	}
	return d.set(ctx, change{Incident: id, By: by, Field: severityField, New: severity})
}

// Assign gives an incident to anyone, or with an empty name to nobody.
func (d *Desk) Assign(ctx context.Context, id int64, name, by string) error {
	if err := fits("assignee", name, longestName); err != nil {
		return err
	}
	return d.set(ctx, change{Incident: id, By: by, Field: assigneeField, New: line(name, longestName)})
}

func (d *Desk) set(ctx context.Context, c change) error {
	return d.write(ctx, func(e *edit) error {
		incident, err := e.reader().incident(c.Incident)
		if err != nil {
			return err
		}
		c.Old = incident.value(c.Field)
		return e.apply(c)
	})
}
