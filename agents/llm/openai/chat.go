package openai

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

type chatModel struct {
	server *Server
	name   string
}

// refusedField is a field of a request that a model has turned down.
type refusedField struct{ model, field string }

func (m *chatModel) refuses(field string) bool {
	_, refused := m.server.refused.Load(refusedField{m.name, field})
	return refused
}

// Info reports tools until the server has refused them, since the API does not tell.
func (m *chatModel) Info(ctx context.Context) (llm.Info, error) {
	info, err := m.server.describe(ctx, m.name)
	info.Tools = !m.refuses("tools")
	return info, err
}

func (m *chatModel) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	return m.server.link.Reply(ctx, m.name, func(ctx context.Context, emit func(llm.Chunk) error) (*llm.End, error) {
		res, err := m.open(ctx, req)
		if err != nil {
			return nil, err
		}
		defer func() { _ = res.Body.Close() }()

		// The SDK's own stream takes "error": null for a failure.
		var reply accumulator
		events := ssestream.NewDecoder(res)
		for events.Next() && !isDone(events.Event().Data) {
			chunk, err := reply.add(events.Event().Data)
			if err == nil {
				err = emit(chunk)
			}
			if err != nil {
				return nil, err
			}
		}
		if reply.finish == "" && events.Err() != nil {
			return nil, fmt.Errorf("%w: %w", llm.ErrCutOff, events.Err())
		}
		return reply.end(m.origin())
	})
}

// open starts a reply. When the model refuses an optional field, it asks again
// without, and remembers.
func (m *chatModel) open(ctx context.Context, req llm.Request) (*http.Response, error) {
	for {
		body := m.body(req)
		encoded, err := m.server.link.Encode(body)
		if err != nil {
			return nil, err
		}
		res, err := m.server.request(ctx, http.MethodPost, "chat/completions", encoded)
		if err == nil {
			return res, nil
		}
		if errors.Is(err, llm.ErrNoTools) {
			m.server.refused.Store(refusedField{m.name, "tools"}, true)
		}
		field := blamed(err, body)
		if field == "" {
			return nil, err
		}
		m.server.refused.Store(refusedField{m.name, field}, true)
	}
}

// blamed names the optional field of body that err objects to, if any.
func blamed(err error, body object) string {
	var refusal *remote.Refusal
	if !errors.As(err, &refusal) || (refusal.Status != http.StatusBadRequest && refusal.Status != http.StatusUnprocessableEntity) ||
		!refusal.Says(`support|unknown|unrecognized|not permitted|not allowed|deprecated`) {
		return ""
	}
	for _, field := range []string{"max_tokens", "temperature", "stream_options"} {
		if _, sent := body[field]; sent && refusal.Says(field) {
			return field
		}
	}
	return ""
}
