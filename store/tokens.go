package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// TokenKind says what a token is good for.
type TokenKind string

// The kinds of token.
const (
	// PersonalToken acts as its owner.
	PersonalToken TokenKind = "personal"
	// HookToken calls hooks and nothing else. It outlasts the admin who made it.
	HookToken TokenKind = "hook"
	// Invitation signs its owner in once.
	Invitation TokenKind = "invitation"
)

// Token is the record of a secret, of which only a hash is stored.
type Token struct {
	ID        string    `json:"id"`
	Kind      TokenKind `json:"kind"`
	Owner     string    `json:"owner"`
	Label     string    `json:"label"`
	CreatedAt time.Time `json:"created_at"`
	// ExpiresAt is zero for a token that lasts until it is revoked.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

const tokenColumns = "tokens.id, kind, owner, label, created_at, expires_at" //nolint:gosec // names of columns, not a credential

func (t *Token) fields() []any {
	return []any{&t.ID, &t.Kind, &t.Owner, &t.Label, instant{&t.CreatedAt}, instant{&t.ExpiresAt}}
}

// hashToken needs no salt or stretching, since a secret has 130 random bits.
func hashToken(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// IssueToken stores t and returns its secret, which cannot be had again. An invitation
// replaces its owner's earlier one. It returns ErrConflict if the owner is disabled.
func (tx *Tx) IssueToken(t Token) (secret string, err error) {
	if t.Kind == Invitation {
		if err := tx.run("DELETE FROM tokens WHERE kind = $1 AND owner = $2", Invitation, t.Owner); err != nil {
			return "", err
		}
	}
	secret = "signoff_" + rand.Text()
	return secret, tx.changeOne(ErrConflict, "INSERT INTO tokens (id, hash, kind, owner, label, created_at, expires_at)"+
		" SELECT $1, $2, $3, name, $5, $6, $7 FROM people WHERE name = $4 AND NOT disabled",
		t.ID, hashToken(secret), t.Kind, t.Owner, t.Label, micros(t.CreatedAt), micros(t.ExpiresAt))
}

// RevokeToken deletes a token, and ends the sessions that were started with it.
func (tx *Tx) RevokeToken(id string) error {
	if err := tx.changeOne(ErrNotFound, "DELETE FROM tokens WHERE id = $1", id); err != nil {
		return err
	}
	return tx.run("UPDATE sessions SET ended = TRUE WHERE token_id = $1", id)
}

// TokenBySecret returns a token that has not expired, and its owner's role.
func (db *DB) TokenBySecret(ctx context.Context, secret string, now time.Time) (t Token, role Role, err error) {
	err = db.QueryRow(ctx, "SELECT "+tokenColumns+", role FROM tokens JOIN people ON name = owner WHERE hash = $1 AND (expires_at = 0 OR expires_at > $2)",
		hashToken(secret), micros(now)).Scan(append(t.fields(), &role)...)
	t, err = orNotFound(t, err)
	return t, role, err
}

// Token returns the token with an id.
func (db *DB) Token(ctx context.Context, id string) (Token, error) {
	return orNotFound(scanToken(db.QueryRow(ctx, "SELECT "+tokenColumns+" FROM tokens WHERE id = $1", id)))
}

// Tokens lists the tokens of one kind, newest first: one owner's, or everyone's if owner is empty.
func (db *DB) Tokens(ctx context.Context, kind TokenKind, owner string, page Page) (List[Token], error) {
	var w where
	w.and("kind = ?", kind)
	w.andIfSet("owner = ?", owner)
	w.andIfSet("id < ?", page.After)
	return listPage(ctx, db, "SELECT "+tokenColumns+" FROM tokens", w, "id DESC", page, scanToken, func(t Token) string { return t.ID })
}

func scanToken(row scanner) (t Token, err error) {
	err = row.Scan(t.fields()...)
	return t, err
}

// Invitations lists the invitations that nobody has taken up, expired ones too.
func (db *DB) Invitations(ctx context.Context) ([]Token, error) {
	return listAll(ctx, db, scanToken, "SELECT "+tokenColumns+" FROM tokens WHERE kind = $1", Invitation)
}
