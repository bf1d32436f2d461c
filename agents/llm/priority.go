package llm

import "context"

type backgroundKey struct{}

// InBackground marks requests that nobody is watching, which leave room for those that somebody is.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether ctx came from InBackground.
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }
