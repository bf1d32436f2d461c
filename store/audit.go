package store

import (
	"context"
	"math"
	"time"
)

// AuditedRuns lists the ids below before of all runs, or of those that may have audit entries, children and
// pruned runs included, newest first. It passes over those that were not open at any
// time between from and until. An empty argument sets no bound.
func (db *DB) AuditedRuns(ctx context.Context, from, until time.Time, before string, all bool, limit int) ([]string, error) {
	if until.IsZero() {
		until = time.UnixMicro(math.MaxInt64 >> 6)
	}
	if last := firstIDAt(until); before == "" || last < before {
		before = last
	}
	return listAll(ctx, db, scanValue[string], `
		SELECT id FROM runs WHERE id < $1 AND (ended_at = 0 OR ended_at >= $2) AND ($4 OR EXISTS (SELECT 1 FROM events WHERE run_id = runs.id AND audited))
		UNION ALL SELECT run_id FROM audit_records WHERE run_id < $1 AND ended_at >= $2
		ORDER BY 1 DESC LIMIT $3`, before, micros(from), limit, all)
}

// InsertAuditRecord keeps the audit's entries for a run that is being deleted.
func (tx *Tx) InsertAuditRecord(run Run, entries []byte) error {
	return tx.run("INSERT INTO audit_records (run_id, ended_at, entries) VALUES ($1, $2, $3)", run.ID, micros(run.EndedAt), string(entries))
}

// AuditRecord returns what InsertAuditRecord kept.
func (db *DB) AuditRecord(ctx context.Context, runID string) ([]byte, error) {
	return orNotFound(scanValue[[]byte](db.QueryRow(ctx, "SELECT entries FROM audit_records WHERE run_id = $1", runID)))
}
