package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

// Option sets one property of a tool made by Func.
type Option func(*Tool)

// Func makes a tool of a typed function. In is a struct, whose fields are the
// parameters as SchemaFor describes. Func panics if In has no JSON Schema.
func Func[In, Out any](name, description string, run func(context.Context, In) (Out, error), options ...Option) *Tool {
	params, err := SchemaFor[In]()
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	t := &Tool{Name: name, Description: description, Params: params}
	t.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		out, err := callTyped(ctx, args, run)
		if err != nil {
			return nil, err
		}
		return Encode(out)
	}
	for _, option := range options {
		option(t)
	}
	return t
}

// ReadOnly marks a tool that has no effect, so it runs unasked.
func ReadOnly() Option { return func(t *Tool) { t.ReadOnly = true } }

// Idempotent marks a tool that may be called again after a crash.
func Idempotent() Option { return func(t *Tool) { t.Idempotent = true } }

// WithSentence words calls for people. Fields that are missing or of the wrong
// type are zero.
func WithSentence[In any](sentence func(In) string) Option {
	return func(t *Tool) {
		t.Sentence = func(args json.RawMessage) string {
			var in In
			_ = json.Unmarshal(args, &in) // whatever did decode is worth describing
			return sentence(in)
		}
	}
}

// WithPrepare gives a tool its look ahead; see Tool.Prepare.
func WithPrepare[In any](prepare func(context.Context, In) (Prepared, error)) Option {
	return func(t *Tool) {
		t.Prepare = func(ctx context.Context, args json.RawMessage) (Prepared, error) {
			return callTyped(ctx, args, prepare)
		}
	}
}

func callTyped[In, Out any](ctx context.Context, args json.RawMessage, f func(context.Context, In) (Out, error)) (Out, error) {
	var in In
	if err := Decode(args, &in); err != nil {
		var none Out
		return none, fmt.Errorf("the arguments do not fit %v: %w", reflect.TypeFor[In](), err)
	}
	return f(ctx, in)
}
