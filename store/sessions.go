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
	// TokenID is the personal token that signed in, if one did. Revoking it ends the session.
	TokenID string
}

// InsertSession starts a session. It returns ErrConflict if its code was used
// before, or its token has been revoked.
func (tx *Tx) InsertSession(s Session, now time.Time) error {
	if err := tx.run("DELETE FROM sessions WHERE expires_at < $1", micros(now)); err != nil {
		return err
	}
	return tx.changeOne(ErrConflict, "INSERT INTO sessions (hash, code, owner, expires_at, ended, token_id) SELECT $1, $2, $3, $4, FALSE, $5"+
		" WHERE $5 = '' OR EXISTS (SELECT 1 FROM tokens WHERE id = $5) ON CONFLICT DO NOTHING",
		s.Hash, s.Code, s.Owner, micros(s.ExpiresAt), s.TokenID)
}

// EndSession signs a browser out. The row stays, so that its code stays spent.
func (tx *Tx) EndSession(hash string) error {
	return tx.run("UPDATE sessions SET ended = TRUE WHERE hash = $1", hash)
}

// SessionOwner returns whom a live session belongs to.
func (db *DB) SessionOwner(ctx context.Context, hash string, now time.Time) (Person, error) {
	return orNotFound(scanPerson(db.QueryRow(ctx, "SELECT "+personColumns+" FROM sessions JOIN people ON name = owner"+
		" WHERE hash = $1 AND expires_at > $2 AND NOT ended AND NOT disabled", hash, micros(now))))
}
