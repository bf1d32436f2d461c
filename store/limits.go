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
