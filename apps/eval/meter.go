package eval

import (
	"context"
	"errors"
	"iter"
	"sync"

	"signoff/agents/llm"
)

// mostTokens ends the reply of a model that loops, in every method alike.
const mostTokens = 600

// meter counts a model's work, and asks for its most likely replies so that a result can be repeated.
type meter struct {
	llm.Model

	mu    sync.Mutex
	calls int
	usage llm.Usage
	// outage is a failure that says nothing of the model's ability.
	outage error
	// peek, if set, takes the requests in the model's place.
	peek func(llm.Request)
}

func (m *meter) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	return func(yield func(llm.Chunk, error) bool) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.peek != nil {
			m.peek(req)
			yield(llm.Chunk{Text: "Noted.", End: &llm.End{}}, nil)
			return
		}
		req.Exact = true
		if req.MaxTokens == 0 {
			req.MaxTokens = mostTokens
		}
		m.calls++
		for chunk, err := range m.Model.Stream(ctx, req) {
			if errors.Is(err, llm.ErrUnreachable) || errors.Is(err, llm.ErrNoModel) {
				m.outage = err
			}
			if chunk.End != nil {
				m.usage.Input += chunk.End.Usage.Input
				m.usage.Output += chunk.End.Usage.Output
			}
			if !yield(chunk, err) {
				return
			}
		}
	}
}

func (m *meter) setPeek(peek func(llm.Request)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peek = peek
}

// oneModel is a server whose every name is the model under test.
type oneModel struct{ model llm.Model }

func (oneModel) Address() string                        { return serverName }
func (s oneModel) Model(string) llm.Model               { return s.model }
func (oneModel) List(context.Context) ([]string, error) { return []string{"model"}, nil }
