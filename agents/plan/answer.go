package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
	"signoff/skills"
)

// Answer asks for the closing reply, which never holds calls: a JSON string, or
// an object that fits output if that is set.
func (s *Session) Answer(ctx context.Context, output *tool.Schema) (json.RawMessage, error) {
	if output != nil {
		return s.typedAnswer(ctx, output)
	}
	if req := s.overResults(); req != nil {
		reply, err := s.ask(ctx, Assistant, *req)
		if text := without(reply.Text, nil); err != nil || text != "" && text != calledTools && len(reply.Calls)+len(s.meant(reply.Text)) == 0 {
			return encode(text), err
		}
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

// calledTools stands in for the calls. Without it a small model says that it cannot act.
const calledTools = "I have called the tools."

// overResults asks for the closing words of a thread's first turn with the results as plain text,
// and no tools or calls in sight. Shown those, a small model reports that the calls succeeded, and
// not what they found. Later turns get nil: the server would have to read their whole thread again.
func (s *Session) overResults() *llm.Request {
	var asked, found []string
	for _, message := range s.Messages {
		switch {
		case message.Role == llm.User:
			asked = append(asked, message.Text)
		case message.Role == llm.Result && message.Tool == skills.ReadTool:
			asked = slices.Insert(asked, 0, message.Text)
		case message.Role == llm.Result:
			found = append(found, message.Tool+" gave:\n"+message.Text)
		case message.Role == llm.Assistant && len(message.Calls) == 0:
			return nil
		}
	}
	if found == nil {
		return nil
	}
	var messages []llm.Message
	if s.Messages[0].Role == llm.System {
		messages = append(messages, llm.Message{Role: llm.System, Text: withoutCalls(s.Messages[0].Text)})
	}
	return &llm.Request{Messages: append(messages,
		user(strings.Join(asked, "\n\n")),
		llm.Message{Role: llm.Assistant, Text: calledTools},
		user(strings.Join(found, "\n\n")+"\n\nNow give me the answer from these results, with their names and figures."),
	)}
}

// withoutCalls drops the paragraphs of a prompt that spell calls out, as examples and lists of skills do.
func withoutCalls(prompt string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(prompt, "\n\n"), func(paragraph string) bool { return len(callsIn(paragraph)) > 0 }), "\n\n")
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
