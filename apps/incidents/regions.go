package incidents

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/a-h/templ"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

func (i Incident) name() string { return fmt.Sprintf("Incident %d", i.ID) }
func (i Incident) path() string { return fmt.Sprintf("/incidents/%d", i.ID) }

func (d *Desk) liveList(status string, page store.Page) views.Region {
	return views.Region{Topics: []string{topicList}, Load: func(ctx context.Context) (templ.Component, error) {
		list, err := d.List(ctx, status, page)
		return incidentList(list), err
	}}
}

// liveRota has a timer, since a hand-over publishes nothing.
func (d *Desk) liveRota() views.Region {
	return views.Region{Topics: []string{topicRota}, Every: time.Minute, Load: func(ctx context.Context) (templ.Component, error) {
		rota, err := d.reader(ctx).rota()
		return rotaPanel(rota, d.channels()), err
	}}
}

// dossier is all that an incident's page shows.
type dossier struct {
	Incident
	alerts  []alert
	changes []change
	rota    Rota
	// run is nil if triage could not start, or its run is no longer kept.
	run *agents.Run
}

func (d *Desk) liveIncident(i Incident) views.Region {
	topics := []string{topicOf(i.ID), topicRota, agents.TopicChanged(i.RunID)}
	return views.Region{Topics: topics, Load: func(ctx context.Context) (templ.Component, error) {
		all, err := d.dossier(ctx, i.ID)
		return incidentSheet(all), err
	}}
}

func (d *Desk) dossier(ctx context.Context, id int64) (all dossier, err error) {
	const mostShown = 100
	read := d.reader(ctx)
	if all.Incident, err = read.incident(id); err != nil {
		return all, err
	}
	if all.alerts, err = read.alerts(id, mostShown); err != nil {
		return all, err
	}
	if all.changes, err = read.changes("WHERE incident_id = $1 ORDER BY made_at DESC LIMIT $2", id, mostShown); err != nil {
		return all, err
	}
	if all.rota, err = read.rota(); err != nil || all.RunID == "" {
		return all, err
	}
	if all.run, err = d.engine.Run(ctx, all.RunID); errors.Is(err, agents.ErrNotFound) {
		return all, nil
	}
	return all, err
}

// setback is the first step of triage that failed, which the run may have gone on from.
func (all dossier) setback() *agents.Step {
	if all.run == nil || all.run.State() == agents.Cancelled {
		return nil
	}
	for _, step := range all.run.Steps {
		if step.Status == agents.Failed {
			return step
		}
	}
	return nil
}

func (c change) sentence() string {
	switch {
	case c.Field == statusField:
		return "Resolved"
	case c.New == "" || c.Field == severityField && c.New == unknownSeverity:
		return views.Capital(string(c.Field)) + " removed"
	case c.Field == summaryField:
		return "Summarised"
	case c.Field == assigneeField:
		return "Assigned to " + c.New
	}
	return "Classified as " + c.New
}

func (r Rota) startOf(turn int) time.Time { return r.Since.Add(time.Duration(turn) * r.shift()) }
