package plan

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// request starts every role's request with the same messages and tools, so a
// server reads only what follows them.
func (s *Session) request(more ...llm.Message) llm.Request {
	req := llm.Request{Messages: slices.Concat(s.Messages, more)}
	if !s.NativeTools {
		req.Messages = asPlainText(req.Messages)
		return req
	}
	for _, t := range s.Tools {
		req.Tools = append(req.Tools, llm.Tool{Name: t.Name, Description: t.Description, Params: t.Params.Offered()})
	}
	return req
}

func (s *Session) ask(ctx context.Context, role Role, req llm.Request) (llm.Reply, error) {
	// Sampling garbles arguments, so only a reply that can hold none is left to chance.
	req.Exact = role != Assistant || req.Format != nil || len(req.Tools) > 0
	return s.Ask(ctx, role, req)
}

func (s *Session) tool(name string) *tool.Tool {
	for _, t := range slices.Concat(s.Tools, s.Spare) {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// reads reports a call that has no effect.
func (s *Session) reads(name string, args json.RawMessage) bool {
	t := s.tool(name)
	return t != nil && t.For(args).ReadOnly
}

// Opening is the start that every request of the session shares, for a server to read ahead.
func (s *Session) Opening() llm.Request { return s.request() }

func user(text string) llm.Message { return llm.Message{Role: llm.User, Text: text} }

// asPlainText spells out calls and results, which the template of a model
// without tools would drop.
func asPlainText(messages []llm.Message) []llm.Message {
	for i, message := range messages {
		if message.Role == llm.Result {
			messages[i] = user(message.Tool + " returned this:\n" + message.Text)
		}
		if len(message.Calls) > 0 {
			lines := []string{message.Text}
			for _, call := range message.Calls {
				lines = append(lines, call.Name+" "+string(call.Args))
			}
			messages[i] = llm.Message{Role: message.Role, Text: strings.TrimSpace(strings.Join(lines, "\n"))}
		}
	}
	return messages
}

// objectIn reads a typed reply, which some servers leave inside a code fence.
func objectIn(reply llm.Reply) (map[string]any, error) {
	if reply.Truncated {
		return nil, llm.ErrCutOff
	}
	text := strings.TrimSpace(reply.Text)
	if fenced, ok := strings.CutPrefix(text, "```"); ok {
		text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(fenced, "json"), "```"))
	}
	if !strings.HasPrefix(text, "{") {
		return nil, errNotAnObject
	}
	return tool.DecodeArgs(json.RawMessage(text))
}
