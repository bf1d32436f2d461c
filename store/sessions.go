package store

import (
	"context"
	"time"
)

// Session is a signed-in browser.
type Session struct {
	// Hash is of the cookie's value, which is not stored.
	Hash string
	// Code is the sign-in code that was spent on the session.
	Code      string
	Owner     string
	ExpiresAt time.Time
}

// InsertSession starts a session. It returns ErrConflict if its code was used before.
func (tx *Tx) InsertSession(s Session, now time.Time) error {
	if err := tx.run("DELETE FROM sessions WHERE expires_at < $1", micros(now)); err != nil {
		return err
	}
	return tx.changeOne(ErrConflict, "INSERT INTO sessions (hash, code, owner, expires_at, ended) VALUES ($1, $2, $3, $4, FALSE) ON CONFLICT DO NOTHING",
		s.Hash, s.Code, s.Owner, micros(s.ExpiresAt))
}

// EndSession signs a browser out. The row stays, so that its code stays spent.
func (tx *Tx) EndSession(hash string) error {
	return tx.run("UPDATE sessions SET ended = TRUE WHERE hash = $1", hash)
}

// SessionOwner returns whom a live session belongs to.
func (db *DB) SessionOwner(ctx context.Context, hash string, now time.Time) (string, error) {
	return orNotFound(scanValue[string](db.QueryRow(ctx, "SELECT owner FROM sessions WHERE hash = $1 AND expires_at > $2 AND NOT ended", hash, micros(now))))
}
