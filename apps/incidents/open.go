package incidents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"signoff/agents"
	"signoff/store"
)

// subject is the input of the workflow and the agent, and the arguments of the bookkeeping tools.
type subject struct {
	Incident int64 `json:"incident"`
}

func inputFor(id int64) json.RawMessage { return fmt.Appendf(nil, `{"incident":%d}`, id) }

// nextID takes a number ahead of its incident, whose run needs it as input.
func (e *edit) nextID() (id int64, err error) {
	err = e.QueryRow("UPDATE incident_ids SET last_id = last_id + 1 RETURNING last_id").Scan(&id)
	return id, err
}

// open stores an incident in the transaction that creates its triage run, just after
// first. If the operator's workflow cannot start, the incident is stored without a run.
func (d *Desk) open(ctx context.Context, i Incident, by, origin string, first func(*edit) error) error {
	insert := func(e *edit) error {
		if err := first(e); err != nil {
			return err
		}
		_, err := e.Exec(`INSERT INTO incidents (id, group_key, source, title, description, severity, status, assignee, summary, run_id, triage_error, opened_at, resolved_at, withdrawing)
			VALUES ($1, $2, $3, $4, $5, $6, 'open', '', '', $7, $8, $9, 0, FALSE)`,
			i.ID, i.group, i.Source, i.Title, i.Description, cmp.Or(i.Severity, unknownSeverity), i.RunID, i.TriageError, micros(time.Now()))
		return err
	}
	_, err := d.engine.StartWorkflow(ctx, agents.Start{
		Workflow: Triage, Input: inputFor(i.ID), By: by, Origin: origin,
		Also: func(tx *store.Tx, runID string) error {
			i.RunID = runID
			return insert(&edit{Tx: tx})
		},
	})
	if errors.Is(err, agents.ErrInvalid) || errors.Is(err, agents.ErrNotFound) {
		i.RunID, i.TriageError = "", err.Error()
		err = d.write(ctx, insert)
	}
	if err == nil {
		d.engine.Publish(topicList)
	}
	return err
}

// Report is an incident as a person describes it. Only Title is required.
type Report struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Severity    string `json:"severity"`
}

// Report opens an incident, and starts its triage. origin is that of the run.
func (d *Desk) Report(ctx context.Context, r Report, by, origin string) (Incident, error) {
	i := Incident{Title: line(r.Title, longestTitle), Description: clip(r.Description, longestText), Severity: r.Severity, Source: by}
	err := cmp.Or(fits("title", r.Title, longestTitle), fits("description", r.Description, longestText))
	switch {
	case i.Title == "":
		err = invalid("title is empty: say in a line what is wrong")
	case r.Severity != "":
		err = cmp.Or(err, checkSeverity(r.Severity))
	}
	if err != nil {
		return Incident{}, err
	}
	if err := d.write(ctx, func(e *edit) (err error) { i.ID, err = e.nextID(); return err }); err != nil {
		return Incident{}, err
	}
	if err := d.open(ctx, i, by, origin, func(*edit) error { return nil }); err != nil {
		return Incident{}, err
	}
	return d.reader(ctx).incident(i.ID)
}

// Resolve closes an incident by hand. Repeats of its alerts do not open it again.
func (d *Desk) Resolve(ctx context.Context, id int64, by string) error {
	return d.write(ctx, func(e *edit) error {
		if _, err := e.reader().incident(id); err != nil {
			return err
		}
		return e.resolve(id, by)
	})
}
