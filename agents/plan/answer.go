package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"signoff/agents/llm"
	"signoff/agents/plan/internal/written"
	"signoff/agents/tool"
)

// Answer asks for the closing reply, which never holds calls: a JSON string, or
// an object that fits output if that is set.
func (s *Session) Answer(ctx context.Context, output *tool.Schema) (json.RawMessage, error) {
	if output != nil {
		return s.typedAnswer(ctx, output)
	}
	got, err := s.ask(ctx, Assistant, s.request())
	if err != nil {
		return nil, err
	}
	text := written.Without(got.Text, nil)
	if len(got.Calls)+len(s.meant(got.Text)) > 0 {
		text = "" // words that come with a call announce work that will not happen
	}
	text, err = s.orSpeak(ctx, Assistant, text)
	if err != nil {
		return nil, err
	}
	return encode(text), nil
}

// stockRefusal is what a small model that is offered tools says to anything else, even a greeting.
var stockRefusal = regexp.MustCompile(`(?i)^the (?:given )?(?:query|question|request) [^.]{0,60}\b(?:tools|functions?)\b[^.]{0,20}\.?$`)

// orSpeak returns text, or the words of a second reply if it says nothing.
func (s *Session) orSpeak(ctx context.Context, role Role, text string) (string, error) {
	if text != "" && (!s.makes(PlainResults) || !stockRefusal.MatchString(text) && !s.onlyReports(text)) {
		return text, nil
	}
	second, err := s.speak(ctx, role)
	if text != "" && errors.Is(err, ErrEmptyReply) {
		return text, nil
	}
	return second, err
}

// speak asks for a reply with no tools on offer, so that a model has to use words.
func (s *Session) speak(ctx context.Context, role Role) (string, error) {
	req := s.request()
	req.Tools = nil
	if plain := s.overResults(); plain != nil {
		req = *plain
	}
	got, err := s.ask(ctx, role, req)
	if err != nil {
		return "", err
	}
	if text := written.Without(got.Text, s.meant(got.Text)); text != "" {
		return text, nil
	}
	return "", ErrEmptyReply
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
			return nil, fmt.Errorf("%w (%w); %s", ErrBadAnswer, err, s.Advice("simplify the schema"))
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
