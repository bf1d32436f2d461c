package plan

import (
	"context"
	"encoding/json"
	"fmt"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// Answer asks for the closing reply, which never holds calls: a JSON string, or
// an object that fits output if that is set.
func (s *Session) Answer(ctx context.Context, output *tool.Schema) (json.RawMessage, error) {
	if output != nil {
		return s.typedAnswer(ctx, output)
	}
	reply, err := s.ask(ctx, Assistant, s.request())
	if err != nil {
		return nil, err
	}
	// Words that come with a call announce work that will not happen.
	text := without(reply.Text, nil)
	if text == "" || len(reply.Calls) > 0 || len(s.meant(reply.Text)) > 0 {
		if text, err = s.speak(ctx, Assistant); err != nil {
			return nil, err
		}
	}
	return encode(text), nil
}

func (s *Session) typedAnswer(ctx context.Context, output *tool.Schema) (json.RawMessage, error) {
	// A format constrains the reply, but the model is not shown it.
	req := s.request(user("Answer with one JSON object that fits this schema:\n" + string(output.Offered())))
	req.Format = output.Offered()
	for repaired := false; ; repaired = true {
		reply, err := s.ask(ctx, Assistant, req)
		if err != nil {
			return nil, err
		}
		answer, err := typed(reply, output)
		if err == nil {
			return answer, nil
		}
		if repaired {
			return nil, fmt.Errorf("%w (%w)", ErrBadAnswer, err)
		}
		if reply.Text != "" {
			req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Text: reply.Text})
		}
		req.Messages = append(req.Messages, user(fmt.Sprintf("That does not fit: %v. Answer with the JSON object alone.", err)))
		req.Tools = nil
	}
}

func typed(reply llm.Reply, schema *tool.Schema) (json.RawMessage, error) {
	object, err := objectIn(reply)
	if err != nil {
		return nil, err
	}
	schema.Coerce(object)
	return schema.Check(encode(object))
}
