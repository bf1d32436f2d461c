package customers

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"signoff/agents/tool"
	"signoff/store"
)

// outcome is what a tool's write gave, and what it did.
type outcome struct {
	Output any    `json:"output"`
	Effect effect `json:"effect"`
}

// once makes a tool's write, and records its outcome under the call's key in
// the same transaction. A repeat gets that outcome and changes nothing.
func (b *Book) once(ctx context.Context, change func(*edit) (outcome, error)) (json.RawMessage, error) {
	key := tool.CallOf(ctx).Key
	var recorded []byte
	err := b.write(ctx, func(e *edit) error {
		err := e.tx.QueryRow("SELECT result FROM customer_calls WHERE call_key = $1", key).Scan(&recorded)
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		made, err := change(e)
		if err != nil {
			return err
		}
		if recorded, err = tool.Encode(made); err != nil || key == "" {
			return err
		}
		_, err = e.tx.Exec("INSERT INTO customer_calls (call_key, result) VALUES ($1, $2)", key, string(recorded))
		return err
	})
	if err != nil {
		return nil, err
	}
	var parts struct{ Output, Effect json.RawMessage }
	if err := json.Unmarshal(recorded, &parts); err != nil {
		return nil, err
	}
	return parts.Output, tool.Remember(ctx, parts.Effect)
}

// ForgetCall deletes the recorded result of a call whose run is gone, and so can never be repeated.
func ForgetCall(tx *store.Tx, key string) error {
	_, err := tx.Exec("DELETE FROM customer_calls WHERE call_key = $1", key)
	return err
}
