package store

import (
	"context"
	"time"
)

// RunsEnded lists the runs that ended after one time and by another, children included.
func (db *DB) RunsEnded(ctx context.Context, after, by time.Time) ([]Run, error) {
	return listAll(ctx, db, scanRun, "SELECT "+runColumns+" FROM runs WHERE ended_at <> 0 AND ended_at > $1 AND ended_at <= $2 ORDER BY ended_at", micros(after), micros(by))
}

// ApprovalsClosed lists the cards that were closed after one time and by another.
func (db *DB) ApprovalsClosed(ctx context.Context, after, by time.Time) ([]Approval, error) {
	return listAll(ctx, db, scanApproval, "SELECT "+approvalColumns+" FROM approvals WHERE closed_at <> 0 AND closed_at > $1 AND closed_at <= $2 ORDER BY closed_at", micros(after), micros(by))
}

// CountRuns counts the runs with a status, children included.
func (db *DB) CountRuns(ctx context.Context, status string) (int, error) {
	return scanValue[int](db.QueryRow(ctx, "SELECT count(*) FROM runs WHERE status = $1", status))
}

// NewestApprovals lists the open cards that were made last, newest first.
func (db *DB) NewestApprovals(ctx context.Context, filter ApprovalFilter, limit int) ([]Approval, error) {
	list, err := listPage(ctx, db, "SELECT "+approvalColumns+" FROM approvals", filter.where("open"), "id DESC", Page{Limit: limit},
		scanApproval, func(a Approval) string { return a.ID })
	return list.Items, err
}
