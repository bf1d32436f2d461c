// Package remote is what every model server's client needs: the key, a limit on
// concurrent replies, a time-out on silence, and errors that name a remedy.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"

	"signoff/agents/llm"
)

const (
	defaultConcurrency = 2
	// Two cores read about 70 tokens a second, and a request may wait behind another.
	defaultSilence = 10 * time.Minute
	lookupTimeout  = 30 * time.Second
)

// Options configure the client of one server. Every zero value has a default.
type Options struct {
	// URL is the server's base URL. Empty means the provider's environment variables.
	URL string
	// Key gives the API key. It is called for each request.
	Key func() (string, error)
	// Window is the context size in tokens.
	Window int
	// Concurrency is how many replies may be in progress at once (default 2).
	Concurrency int
	// Silence is the longest wait for the next piece of a reply (default 10 minutes).
	Silence time.Duration
	// Repairs sets llm.Info.Repairs. Nil leaves it to each model's size.
	Repairs *bool
	// Params are laid over each request for a reply: objects are merged, and nil removes a field.
	Params map[string]any
}

// Link is the connection to one server.
type Link struct {
	// Base is the server's URL, with any credentials in it.
	Base *url.URL
	// Params are the operator's own fields of a request.
	Params Object

	key   func() (string, error)
	slots chan struct{}
	// background admits one request fewer than slots, so a person's never queues behind them.
	background chan struct{}
	silence    time.Duration
	repairs    *bool
	remedies   map[error]string
}

// New checks the options without touching the network. remedies says what to do
// about each of llm's errors.
func New(opts Options, remedies map[error]string) (*Link, error) {
	base, err := url.Parse(opts.URL)
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		// The URL stays out of the message, since it may hold a password.
		return nil, errors.New("the model server's URL is not valid: write it as http://HOST:PORT or https://HOST/PATH")
	}
	if opts.Window < 0 || opts.Concurrency < 0 || opts.Silence < 0 {
		return nil, errors.New("a model server's window, concurrency and silence must not be negative: leave them out for the defaults")
	}
	return &Link{
		Base:       base,
		Params:     opts.Params,
		key:        opts.Key,
		slots:      make(chan struct{}, cmp.Or(opts.Concurrency, defaultConcurrency)),
		background: make(chan struct{}, max(cmp.Or(opts.Concurrency, defaultConcurrency)-1, 1)),
		silence:    cmp.Or(opts.Silence, defaultSilence),
		repairs:    opts.Repairs,
		remedies:   remedies,
	}, nil
}

// Address is the server's URL without credentials.
func (l *Link) Address() string {
	return strings.TrimSuffix((&url.URL{Scheme: l.Base.Scheme, Host: l.Base.Host, Path: l.Base.Path}).String(), "/")
}

// Sized gives the Small and Repairs of a model with so many parameters. Zero stands for an unknown size.
func (l *Link) Sized(parameters float64) llm.Info {
	small := parameters > 0 && parameters < llm.SmallSize
	return llm.Info{Small: small, Repairs: *cmp.Or(l.repairs, &small)}
}

// Lookup runs a short request, which does not wait behind replies. model may be empty.
func (l *Link) Lookup(ctx context.Context, model string, ask func(context.Context) error) error {
	return l.attempt(ctx, model, min(l.silence, lookupTimeout), func(ctx context.Context, _ *time.Timer) error { return ask(ctx) })
}

// Reply streams what produce emits and then the End that it returns, once a
// slot is free. The slot is given back before the End is seen.
func (l *Link) Reply(ctx context.Context, model string, produce func(context.Context, func(llm.Chunk) error) (*llm.End, error)) iter.Seq2[llm.Chunk, error] {
	return func(yield func(llm.Chunk, error) bool) {
		var end *llm.End
		finished := func() bool {
			queues := []chan struct{}{l.slots}
			if llm.IsBackground(ctx) {
				queues = []chan struct{}{l.background, l.slots}
			}
			for _, queue := range queues {
				select {
				case queue <- struct{}{}:
					defer func() { <-queue }()
				case <-ctx.Done():
					yield(llm.Chunk{}, ctx.Err())
					return false
				}
			}
			return Relay(ctx, l, model, yield, func(ctx context.Context, emit func(llm.Chunk) error) (err error) {
				end, err = produce(ctx, emit)
				return err
			})
		}()
		if finished {
			yield(llm.Chunk{End: end}, nil)
		}
	}
}

// Relay yields what produce emits, and then its error, if any. A zero value
// only shows that the server is alive. Relay reports whether produce succeeded
// with the reader still there.
func Relay[T comparable](ctx context.Context, l *Link, model string, yield func(T, error) bool, produce func(context.Context, func(T) error) error) bool {
	var zero T
	reading := true
	err := l.attempt(ctx, model, l.silence, func(ctx context.Context, silence *time.Timer) error {
		return produce(ctx, func(item T) error {
			// Time spent by the reader is not the server's silence.
			silence.Stop()
			if reading = reading && (item == zero || yield(item, nil)); !reading {
				return context.Canceled
			}
			silence.Reset(l.silence)
			return nil
		})
	})
	if err != nil && reading {
		yield(zero, err)
	}
	return err == nil && reading
}

// attempt runs one exchange, which is cancelled when its timer fires.
func (l *Link) attempt(parent context.Context, model string, patience time.Duration, run func(context.Context, *time.Timer) error) error {
	key, err := l.resolveKey()
	if err != nil {
		return l.explain(model, "", err)
	}
	ctx, cancel := context.WithCancel(context.WithValue(parent, keyInContext{}, key))
	defer cancel()
	timer := time.AfterFunc(patience, cancel)
	defer timer.Stop()

	switch err := run(ctx, timer); {
	case err == nil:
		return nil
	case parent.Err() != nil:
		return parent.Err()
	case ctx.Err() != nil:
		return l.explain(model, key, silenceError(patience))
	default:
		return l.explain(model, key, err)
	}
}

func (l *Link) resolveKey() (string, error) {
	if l.key == nil {
		return "", nil
	}
	key, err := l.key()
	if err != nil {
		return "", fmt.Errorf("cannot read its key: %w", err)
	}
	return strings.TrimSpace(key), nil
}
