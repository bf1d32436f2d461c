package store

import (
	"context"
	"time"
)

// Schedule is how far a workflow's schedule has come.
type Schedule struct {
	Workflow string
	// Times is the schedule as written.
	Times    string
	LastTick time.Time
}

// Schedules returns every schedule, by its workflow.
func (db *DB) Schedules(ctx context.Context) (map[string]Schedule, error) {
	list, err := listAll(ctx, db, func(row scanner) (s Schedule, err error) {
		err = row.Scan(&s.Workflow, &s.Times, instant{&s.LastTick})
		return s, err
	}, "SELECT workflow, times, last_tick FROM schedules")
	byWorkflow := map[string]Schedule{}
	for _, s := range list {
		byWorkflow[s.Workflow] = s
	}
	return byWorkflow, err
}

// MoveSchedule returns ErrConflict if the schedule exists and its last tick is not previous.
func (tx *Tx) MoveSchedule(s Schedule, previous time.Time) error {
	return tx.changeOne(ErrConflict, "INSERT INTO schedules (workflow, times, last_tick) VALUES ($1, $2, $3)"+
		" ON CONFLICT (workflow) DO UPDATE SET times = $2, last_tick = $3 WHERE schedules.last_tick = $4", s.Workflow, s.Times, micros(s.LastTick), micros(previous))
}

// DeleteSchedule forgets a schedule, so that it makes nothing up if it comes back.
func (tx *Tx) DeleteSchedule(workflow string) error {
	return tx.run("DELETE FROM schedules WHERE workflow = $1", workflow)
}
