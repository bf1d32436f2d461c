package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Allow takes one from an allowance that the nodes of a Shared database have between them:
// burst at once, and one more after each gap. It does not wait for the writer.
func (db *DB) Allow(ctx context.Context, key string, burst int, gap time.Duration) (bool, error) {
	allowed, err := scanValue[bool](db.writes.QueryRowContext(ctx, `INSERT INTO allowances AS a (name, full_at) VALUES ($1, now() + make_interval(secs => $2))
		ON CONFLICT (name) DO UPDATE SET full_at = greatest(a.full_at, now()) + make_interval(secs => $2) WHERE a.full_at <= now() + make_interval(secs => $3)
		RETURNING TRUE`, key, gap.Seconds(), gap.Seconds()*float64(burst-1)))
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return allowed, err
}

// Mark is how far the nodes of a Shared database have come with a common task, or zero.
func (db *DB) Mark(ctx context.Context, name string) (at time.Time, err error) {
	err = db.QueryRow(ctx, "SELECT coalesce(max(at), 0) FROM marks WHERE name = $1", name).Scan(instant{&at})
	return at, err
}

// MoveMark returns ErrConflict if another node has moved the mark from previous.
func (tx *Tx) MoveMark(name string, previous, to time.Time) error {
	return tx.changeOne(ErrConflict, "INSERT INTO marks (name, at) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at = $2 WHERE marks.at = $3",
		name, micros(to), micros(previous))
}
