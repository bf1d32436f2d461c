package store

import (
	"context"
	"time"
)

// Grant lets one tool run unasked for the rest of one thread.
type Grant struct {
	ID, ThreadID, Tool string
	// Digest is that of the tool's definition, so a changed tool asks again.
	Digest    string
	By        string
	CreatedAt time.Time
}

const grantColumns = "id, thread_id, tool, digest, granted_by, created_at"

func scanGrant(row scanner) (g Grant, err error) {
	err = row.Scan(&g.ID, &g.ThreadID, &g.Tool, &g.Digest, &g.By, instant{&g.CreatedAt})
	return g, err
}

// SaveGrant replaces the thread's grant for the tool.
func (tx *Tx) SaveGrant(g Grant) error {
	return tx.run("INSERT INTO grants ("+grantColumns+") VALUES ($1, $2, $3, $4, $5, $6)"+
		" ON CONFLICT (thread_id, tool) DO UPDATE SET digest = $4, granted_by = $5, created_at = $6",
		g.ID, g.ThreadID, g.Tool, g.Digest, g.By, micros(g.CreatedAt))
}

// DeleteGrant revokes a grant.
func (tx *Tx) DeleteGrant(id string) error {
	return tx.changeOne(ErrNotFound, "DELETE FROM grants WHERE id = $1", id)
}

// Grant returns one grant.
func (db *DB) Grant(ctx context.Context, id string) (Grant, error) {
	return orNotFound(scanGrant(db.QueryRow(ctx, "SELECT "+grantColumns+" FROM grants WHERE id = $1", id)))
}

// GrantFor returns a thread's grant for a tool as it is defined now.
func (db *DB) GrantFor(ctx context.Context, threadID, tool, digest string) (Grant, error) {
	return orNotFound(scanGrant(db.QueryRow(ctx, "SELECT "+grantColumns+" FROM grants WHERE thread_id = $1 AND tool = $2 AND digest = $3", threadID, tool, digest)))
}

// GrantFilter narrows a list of grants. Empty fields match all.
type GrantFilter struct{ ThreadID, ThreadOwner string }

// Grants lists grants, newest first.
func (db *DB) Grants(ctx context.Context, filter GrantFilter, page Page) (List[Grant], error) {
	var w where
	w.andIfSet("thread_id = ?", filter.ThreadID)
	w.andIfSet("thread_id IN (SELECT id FROM threads WHERE owner = ?)", filter.ThreadOwner)
	w.andIfSet("id < ?", page.After)
	return listPage(ctx, db, "SELECT "+grantColumns+" FROM grants", w, "id DESC", page, scanGrant, func(g Grant) string { return g.ID })
}
