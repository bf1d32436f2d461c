package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// Prompt is a model request as a chain of parts, each named by a hash of itself
// and all before it. Requests that begin alike share those parts, so a long
// thread stores each message once and not once for every request.
type Prompt struct {
	parts  [][]byte
	hashes []string
}

// NewPrompt chains parts, of which there must be at least one.
func NewPrompt(parts [][]byte) Prompt {
	p := Prompt{parts: parts, hashes: make([]string, len(parts)+1)}
	for i, part := range parts {
		sum := sha256.Sum256(append([]byte(p.hashes[i]), part...))
		p.hashes[i+1] = hex.EncodeToString(sum[:16])
	}
	return p
}

// Hash names the whole prompt.
func (p Prompt) Hash() string { return p.hashes[len(p.parts)] }

// SavePrompt stores the parts that scope, a thread or a run, does not have yet.
func (tx *Tx) SavePrompt(scope string, p Prompt) error {
	for i := len(p.parts) - 1; i >= 0; i-- {
		err := tx.changeOne(ErrConflict, "INSERT INTO prompt_parts (scope, hash, parent, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
			scope, p.hashes[i+1], p.hashes[i], string(p.parts[i]))
		if errors.Is(err, ErrConflict) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// PromptParts returns a stored prompt's parts in order.
func (db *DB) PromptParts(ctx context.Context, scope, hash string) ([][]byte, error) {
	parts, err := listAll(ctx, db, scanValue[[]byte], `
		WITH RECURSIVE chain (parent, body, depth) AS (
			SELECT parent, body, 0 FROM prompt_parts WHERE scope = $1 AND hash = $2
			UNION ALL
			SELECT p.parent, p.body, depth + 1 FROM chain JOIN prompt_parts p ON p.scope = $1 AND p.hash = chain.parent
		) SELECT body FROM chain ORDER BY depth DESC`, scope, hash)
	if err == nil && len(parts) == 0 {
		return nil, ErrNotFound
	}
	return parts, err
}
