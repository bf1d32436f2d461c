package store

import (
	"context"
	"strconv"
	"time"
)

// Approval is a card's row. It repeats what the run's journal says, so that the
// dashboard reads no journal, and is written in the same transaction.
type Approval struct {
	ID    string
	RunID string
	// RootID, Owner and Private are the run's.
	RootID, Owner string
	Private       bool
	Kind          string
	Tool          string
	Agent         string
	Status        string
	ClosedAt      time.Time
	Card          []byte
}

// ApprovalFilter narrows a list of approvals. Empty fields match all.
type ApprovalFilter struct {
	Kind, Tool, Agent string
	Reader            *Reader
	// CountUpTo, if set, is where counting stops.
	CountUpTo int
}

func (f ApprovalFilter) where(status string) where {
	w := where{clauses: []string{"status = '" + status + "'"}} // a literal, so that the partial indexes apply
	w.andIfSet("kind = ?", f.Kind)
	w.andIfSet("tool = ?", f.Tool)
	w.andIfSet("agent = ?", f.Agent)
	if f.Reader != nil && !f.Reader.WithCards {
		w.and("(owner = ? OR NOT private)", f.Reader.Name)
	}
	return w
}

const approvalColumns = "id, run_id, kind, tool, agent, status, closed_at, card, root_id, owner, private"

func scanApproval(row scanner) (a Approval, err error) {
	err = row.Scan(&a.ID, &a.RunID, &a.Kind, &a.Tool, &a.Agent, &a.Status, instant{&a.ClosedAt}, &a.Card, &a.RootID, &a.Owner, &a.Private)
	return a, err
}

// SaveApproval writes a card. It belongs with a SaveRun, whose epoch makes it conditional.
func (tx *Tx) SaveApproval(a Approval) error {
	return tx.run("INSERT INTO approvals ("+approvalColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)"+
		" ON CONFLICT (id) DO UPDATE SET status = $6, closed_at = $7, card = $8",
		a.ID, a.RunID, a.Kind, a.Tool, a.Agent, a.Status, micros(a.ClosedAt), string(a.Card), a.RootID, a.Owner, a.Private)
}

// Approval returns one card.
func (db *DB) Approval(ctx context.Context, id string) (Approval, error) {
	return orNotFound(scanApproval(db.QueryRow(ctx, "SELECT "+approvalColumns+" FROM approvals WHERE id = $1", id)))
}

// RunOfApproval returns the id of a card's run, and that run's RootID.
func (db *DB) RunOfApproval(ctx context.Context, id string) (runID, rootID string, err error) {
	err = db.QueryRow(ctx, "SELECT run_id, root_id FROM approvals WHERE id = $1", id).Scan(&runID, &rootID)
	runID, err = orNotFound(runID, err)
	return runID, rootID, err
}

// OpenApprovals lists the cards that wait for a person, oldest first.
func (db *DB) OpenApprovals(ctx context.Context, filter ApprovalFilter, page Page) (List[Approval], error) {
	w := filter.where("open")
	w.andIfSet("id > ?", page.After)
	return listPage(ctx, db, "SELECT "+approvalColumns+" FROM approvals", w, "id", page, scanApproval, func(a Approval) string { return a.ID })
}

// CountOpenApprovals counts the cards that wait for a person.
func (db *DB) CountOpenApprovals(ctx context.Context, filter ApprovalFilter) (int, error) {
	w := filter.where("open")
	cards := "approvals" + w.String()
	if filter.CountUpTo > 0 {
		cards = "(SELECT 1 FROM " + cards + " LIMIT " + strconv.Itoa(filter.CountUpTo) + ") AS counted"
	}
	return scanValue[int](db.QueryRow(ctx, "SELECT count(*) FROM "+cards, w.args...))
}

// RecentDecisions lists the cards that people decided last, newest first.
func (db *DB) RecentDecisions(ctx context.Context, filter ApprovalFilter, limit int) ([]Approval, error) {
	list, err := listPage(ctx, db, "SELECT "+approvalColumns+" FROM approvals", filter.where("decided"), "closed_at DESC", Page{Limit: limit},
		scanApproval, func(a Approval) string { return a.ID })
	return list.Items, err
}
