package ollama

import (
	"context"
	"errors"
	"iter"
	"net/url"
	"strings"

	"github.com/ollama/ollama/api"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

type chatModel struct {
	server *Server
	name   string
}

func (m *chatModel) Info(ctx context.Context) (llm.Info, error) {
	var found traits
	err := m.server.link.Lookup(ctx, m.name, func(ctx context.Context) (err error) {
		found, err = m.server.show(ctx, m.name, "")
		return err
	})
	return found.Info, err
}

func (m *chatModel) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	return m.server.link.Reply(ctx, m.name, func(ctx context.Context, emit func(llm.Chunk) error) (*llm.End, error) {
		found, err := m.server.show(ctx, m.name, "")
		if err != nil {
			return nil, err
		}
		chat, err := chatRequest(m.name, found, req)
		if err != nil {
			return nil, err
		}
		// Ollama drops a malformed call without a word; only the tokens show it.
		_, refused := m.server.noLogprobs.Load(m.name)
		chat.Logprobs = len(req.Tools) > 0 && !refused
		if err := m.server.addParams(chat); err != nil {
			return nil, err
		}

		end, started, err := m.exchange(ctx, chat, emit)
		var refusal *remote.Refusal
		if chat.Logprobs && !started && errors.As(err, &refusal) && refusal.Says("logprob") {
			m.server.noLogprobs.Store(m.name, true)
			chat.Logprobs = false
			end, _, err = m.exchange(ctx, chat, emit)
		}
		if errors.Is(err, llm.ErrNoModel) {
			m.server.traits.Delete(m.name)
		}
		return end, err
	})
}

// exchange makes one request. started reports whether any of the reply came.
func (m *chatModel) exchange(ctx context.Context, chat *api.ChatRequest, emit func(llm.Chunk) error) (end *llm.End, started bool, err error) {
	var raw strings.Builder
	var calls []api.ToolCall
	var draft drafter
	err = m.server.client.Chat(ctx, chat, func(part api.ChatResponse) error {
		started = true
		calls = append(calls, part.Message.ToolCalls...)
		// A call that the model only thought about is no part of its reply.
		if part.Message.Thinking == "" {
			for _, token := range part.Logprobs {
				raw.WriteString(token.Token)
			}
		}
		if part.Done {
			end = &llm.End{Truncated: part.DoneReason == "length", Usage: llm.Usage{Input: part.PromptEvalCount, Output: part.EvalCount}}
		}
		return emit(llm.Chunk{Text: part.Message.Content, Thinking: part.Message.Thinking, Draft: draft.add(part)})
	})
	switch {
	case end != nil:
		end.Raw = raw.String()
		end.Calls, err = readCalls(calls, end.Raw)
	case err == nil:
		err = llm.ErrCutOff
	case !errors.As(err, new(*url.Error)):
		// The client leaves errors in the stream untyped.
		err = &remote.Refusal{Message: err.Error()}
	}
	return end, started, err
}
