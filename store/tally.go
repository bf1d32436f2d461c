package store

import (
	"context"
	"time"
)

// Tally adds up the runs that ended in one quarter of an hour, so that any time zone can make days of them.
// It outlasts the runs themselves.
type Tally struct {
	At           time.Time
	Runs, Failed int
	// Waited is how long their cards were open.
	Waited time.Duration
}

const tallySpan = 15 * time.Minute

// AddTally adds t to the tally of its time.
func (tx *Tx) AddTally(t Tally) error {
	return tx.run("INSERT INTO tallies (at, runs, failed, waited) VALUES ($1, $2, $3, $4) ON CONFLICT (at) DO UPDATE"+
		" SET runs = tallies.runs + $2, failed = tallies.failed + $3, waited = tallies.waited + $4", micros(t.At.Truncate(tallySpan)), t.Runs, t.Failed, t.Waited.Milliseconds())
}

// Tallies lists those from a time on, oldest first.
func (db *DB) Tallies(ctx context.Context, from time.Time) ([]Tally, error) {
	return listAll(ctx, db, func(row scanner) (t Tally, err error) {
		var waited int64
		err = row.Scan(instant{&t.At}, &t.Runs, &t.Failed, &waited)
		t.Waited = time.Duration(waited) * time.Millisecond
		return t, err
	}, "SELECT at, runs, failed, waited FROM tallies WHERE at >= $1 ORDER BY at", micros(from))
}
