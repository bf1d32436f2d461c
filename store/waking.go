package store

import (
	"context"
	"time"
)

// Parked is the WakeAt of a run that waits for a change of the setup.
var Parked = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)

// DueRuns lists the runs that need an executor by now.
func (db *DB) DueRuns(ctx context.Context, now time.Time) ([]string, error) {
	return listAll(ctx, db, scanValue[string], "SELECT id FROM runs WHERE wake_at <> 0 AND wake_at <= $1 ORDER BY wake_at", micros(now))
}

// ParkedRuns lists the runs whose WakeAt is Parked.
func (db *DB) ParkedRuns(ctx context.Context) ([]string, error) {
	return listAll(ctx, db, scanValue[string], "SELECT id FROM runs WHERE wake_at <> 0 AND wake_at = $1", micros(Parked))
}

// NextWake is the first WakeAt later than now, or zero if there is none.
func (db *DB) NextWake(ctx context.Context, now time.Time) (next time.Time, err error) {
	err = db.QueryRow(ctx, "SELECT coalesce(min(wake_at), 0) FROM runs WHERE wake_at <> 0 AND wake_at > $1 AND wake_at < $2", micros(now), micros(Parked)).Scan(instant{&next})
	return next, err
}

// MarkReported records that an ended child's parent has its result.
func (tx *Tx) MarkReported(childID string) error {
	return tx.run("UPDATE runs SET wake_at = 0 WHERE id = $1 AND ended_at <> 0", childID)
}

// DeriveStatus makes an open run "running" while it or a child has work to do,
// and otherwise "waiting". Call it for a parent before its own parent.
func (tx *Tx) DeriveStatus(runID string) error {
	return tx.run(`UPDATE runs SET status = CASE WHEN active OR EXISTS (
			SELECT 1 FROM runs child WHERE child.parent_id = $1 AND child.parent_id <> '' AND (child.ended_at = 0 OR child.wake_at <> 0) AND child.status <> 'waiting'
		) THEN 'running' ELSE 'waiting' END WHERE id = $1 AND ended_at = 0`, runID)
}
