package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/llm/ollama"
	"signoff/agents/tool"
	"signoff/store"
)

// OriginGo is the origin of the runs that Agent.Ask and Workflow.Run start.
const OriginGo = "go"

// None is the input of an agent or a workflow that takes none.
type None struct{}

// Part is an Agent or a Workflow that was made in Go.
type Part interface{ addTo(*Setup) }

// With returns the setup with the parts, and with the tools, agents and workflows that they use.
func (s Setup) With(parts ...Part) Setup {
	s.Tools, s.Agents, s.Workflows = slices.Clip(s.Tools), slices.Clip(s.Agents), slices.Clip(s.Workflows)
	for _, part := range parts {
		part.addTo(&s)
	}
	return s
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Open returns an engine that is configured and started. A setup without Servers gets the Ollama at OLLAMA_HOST.
func Open(ctx context.Context, db *store.DB, setup Setup) (*Engine, error) {
	if setup.Servers == nil {
		server, err := ollama.New(ollama.Options{})
		if err != nil {
			return nil, err
		}
		setup.Servers = map[string]llm.Server{"ollama": server}
	}
	e := New(db)
	if err := e.Configure(setup); err != nil {
		return nil, err
	}
	return e, e.Start(ctx)
}

// Option changes how Agent.Ask or Workflow.Run starts its run.
type Option func(*options)

type options struct{ thread, by, mode, key string }

// InThread makes Ask go on with a thread, such as an earlier Result's ThreadID.
func InThread(id string) Option { return func(o *options) { o.thread = id } }

// As makes a user the run's owner, in place of store.Owner.
func As(user string) Option { return func(o *options) { o.by = user } }

// InMode makes Ask use ModeChat or ModePlan, whatever the agent's file says.
func InMode(mode string) Option { return func(o *options) { o.mode = mode } }

// WithKey makes Run idempotent; see Start.Key.
func WithKey(key string) Option { return func(o *options) { o.key = key } }

func optionsOf(given []Option) options {
	o := options{by: store.Owner}
	for _, option := range given {
		option(&o)
	}
	return o
}

// Result is a run that has succeeded, and has a Value, or that waits for a person.
type Result[Out any] struct {
	*Run
	Value Out

	engine *Engine
}

// RunError is the error of a run that failed or was cancelled.
type RunError struct{ Run *Run }

func (e *RunError) Error() string {
	return fmt.Sprintf("run %s of %s %s: %s", e.Run.ID, e.Run.Agent, e.Run.Status, e.Run.Error)
}

// Resume returns a run's result once it has ended or waits. It works after a restart too.
// If ctx ends first, the run goes on and the error is that of ctx.
func Resume[Out any](ctx context.Context, e *Engine, runID string) (Result[Out], error) {
	r, err := e.Wait(ctx, runID)
	result := Result[Out]{Run: r, engine: e}
	switch {
	case err != nil:
	case working(r.Status):
		err = cmp.Or(ctx.Err(), e.working.Err())
	case r.State() == Succeeded:
		err = decodeInto(r.Output, &result.Value)
	case r.Ended():
		err = &RunError{r}
	}
	return result, err
}

// Waiting reports whether the run waits for the cards that Open lists.
func (r Result[Out]) Waiting() bool { return r.Run != nil && r.State() == Waiting }

// Decide answers one of the run's cards as it is given here, and resumes. By is the run's owner if empty.
func (r Result[Out]) Decide(ctx context.Context, card *Approval, d Decision) (Result[Out], error) {
	d.Digest, d.By = card.Digest, cmp.Or(d.By, r.Owner)
	if _, err := r.engine.Decide(ctx, card.ID, d); err != nil {
		return r, err
	}
	return Resume[Out](ctx, r.engine, r.ID)
}

// decodeInto takes no JSON for the zero value.
func decodeInto[T any](data json.RawMessage, into *T) error {
	if len(data) == 0 {
		return nil
	}
	if err := tool.Decode(data, into); err != nil {
		return fmt.Errorf("read a %v: %w", reflect.TypeFor[T](), err)
	}
	return nil
}

// schemaUnless is T's schema, or nil if T is Plain.
func schemaUnless[Plain, T any]() (*tool.Schema, error) {
	if reflect.TypeFor[T]() == reflect.TypeFor[Plain]() {
		return nil, nil
	}
	schema, err := tool.SchemaFor[T]()
	if err != nil {
		return nil, fmt.Errorf("%v must be a struct or %v: %w", reflect.TypeFor[T](), reflect.TypeFor[Plain](), err)
	}
	return schema, nil
}
