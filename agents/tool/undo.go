package tool

import (
	"context"
	"encoding/json"
)

// Done is a call that succeeded, as its undo needs to know it.
type Done struct {
	Args   json.RawMessage `json:"args"`
	Output json.RawMessage `json:"output,omitempty"`
	// Guard is the Prepared.Guard from just before the call.
	Guard string `json:"guard,omitempty"`
	// Memo is what the call gave to Remember.
	Memo json.RawMessage `json:"memo,omitempty"`
}

// Undo takes back a tool's calls. It passes the gate as the tool itself does.
type Undo struct {
	// Prepare is optional, and works as Tool.Prepare, though its Args are ignored.
	// It must fail if the target has changed since the call, so that no later change is overwritten.
	// Rules see the original call's arguments; with Prepared.AmountsTo they also see what is put back.
	Prepare func(ctx context.Context, done Done) (Prepared, error)
	Run     func(ctx context.Context, done Done) (json.RawMessage, error)
	// Idempotent is as Tool.Idempotent.
	Idempotent bool
}

// Remember keeps a value with the result of the call that ctx belongs to, as its
// Done.Memo. No model sees it. Call it from Run, before returning.
func Remember(ctx context.Context, memo any) error {
	encoded, err := Encode(memo)
	if keep := CallOf(ctx).KeepMemo; err == nil && keep != nil {
		keep(encoded)
	}
	return err
}

// WithUndo gives a tool an undo, which gets the arguments and the result of the call to take back.
func WithUndo[In, Out any](undo func(ctx context.Context, in In, out Out) error) Option {
	return func(t *Tool) {
		t.Undo = &Undo{Run: func(ctx context.Context, done Done) (json.RawMessage, error) {
			var out Out
			if err := Decode(done.Output, &out); err != nil {
				return nil, err
			}
			return callTyped(ctx, done.Args, func(ctx context.Context, in In) (json.RawMessage, error) {
				return nil, undo(ctx, in, out)
			})
		}}
	}
}
