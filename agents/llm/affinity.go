package llm

import "context"

type affinityKey struct{}

// WithAffinity marks requests that share a prompt's beginning, such as a thread's. A pool keeps them on one server, for its cache.
func WithAffinity(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, affinityKey{}, key)
}

// Affinity is the key given to WithAffinity, or "".
func Affinity(ctx context.Context) string {
	key, _ := ctx.Value(affinityKey{}).(string)
	return key
}
