package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/remote"
)

type partialCall struct {
	id, name string
	args     strings.Builder
	extra    json.RawMessage
}

// chatReply assembles a chat completion. The SDK's accumulator merges calls that
// have no index, doubles repeated names and sums running totals of usage.
type chatReply struct {
	attempt *provider.Attempt
	calls   []*partialCall
	atIndex map[int]*partialCall
	// The first drafted of the calls have their heads in the draft.
	drafted  int
	details  []json.RawMessage
	thinking strings.Builder
	// inReasoningContent reports that thinking came in the field of that name.
	inReasoningContent, spoke bool
	usage                     llm.Usage
	finish                    string
}

func (r *chatReply) add(record []byte) (llm.Chunk, error) {
	var e chatEvent
	if err := json.Unmarshal(record, &e); err != nil {
		return llm.Chunk{}, fmt.Errorf("%w by a record that is no chat completion: %w", llm.ErrCutOff, err)
	}
	if e.Error != nil {
		return llm.Chunk{}, &remote.Refusal{Message: remote.ErrorText(*e.Error)}
	}
	if e.Usage != nil {
		r.usage = llm.Usage{Input: e.Usage.Input, Output: e.Usage.Output, Cached: e.Usage.InputDetails.Cached}
		if e.Usage.OutputDetails.Reasoning > 0 {
			r.attempt.Thought()
		}
	}
	if len(e.Choices) == 0 {
		return llm.Chunk{}, nil
	}
	delta := e.Choices[0].Delta
	r.finish = cmp.Or(e.Choices[0].FinishReason, r.finish)
	r.details = append(r.details, delta.ReasoningDetails...)
	r.inReasoningContent = r.inReasoningContent || delta.ReasoningContent != ""
	chunk := llm.Chunk{
		Text:     delta.Content.text + delta.Refusal,
		Thinking: cmp.Or(delta.Reasoning, delta.ReasoningContent, delta.Content.thinking),
	}
	for _, piece := range delta.ToolCalls {
		chunk.Draft += r.addCall(piece)
	}
	r.thinking.WriteString(chunk.Thinking)
	r.spoke = r.spoke || strings.TrimSpace(chunk.Text) != ""
	return chunk, nil
}

// addCall returns the next piece of the draft. That follows the newest call, should a server interleave them.
func (r *chatReply) addCall(piece callDelta) string {
	index := -1
	if piece.Index != nil {
		index = *piece.Index
	}
	call := r.atIndex[index]
	if call == nil || call.isEndedBy(piece) {
		call = &partialCall{}
		r.calls, r.atIndex[index] = append(r.calls, call), call
	}
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	if piece.ExtraContent != nil {
		call.extra = *piece.ExtraContent
	}
	var text string
	if json.Unmarshal(piece.Function.Arguments, &text) != nil {
		text = string(piece.Function.Arguments)
	}
	call.args.WriteString(text)

	if call != r.calls[len(r.calls)-1] || call.name == "" {
		return ""
	}
	if r.drafted == len(r.calls) {
		return text
	}
	r.drafted = len(r.calls)
	return remote.DraftHead(call.name) + call.args.String()
}

// isEndedBy reports whether piece starts another call in this one's place: by a
// new id, or, with neither index nor id to go by, by having a name.
func (c *partialCall) isEndedBy(piece callDelta) bool {
	if piece.ID != "" && c.id != "" {
		return piece.ID != c.id
	}
	return piece.Index == nil && piece.Function.Name != "" && c.name != ""
}

// end counts calls whatever the finish reason, as some servers say "stop".
func (r *chatReply) end() (*llm.End, error) {
	switch r.finish {
	case "":
		return nil, nil
	case "content_filter", "error", "insufficient_system_resource":
		return nil, provider.Stopped(r.finish)
	}
	end := &llm.End{Truncated: r.finish == "length" || r.finish == "model_length", Usage: r.usage}
	origin := r.attempt.Origin()
	if r.inReasoningContent {
		end.Echo = provider.Encode(chatEcho{Origin: origin, ReasoningContent: true})
	}
	for i, partial := range r.calls {
		call := provider.Call(partial.name, partial.args.String(), end.Truncated)
		echo := chatEcho{Origin: origin, ExtraContent: partial.extra}
		if i == 0 {
			echo.ReasoningDetails = r.details
		}
		if echo.ExtraContent != nil || echo.ReasoningDetails != nil {
			call.Echo = provider.Encode(echo)
		}
		end.Calls = append(end.Calls, call)
	}
	// llama.cpp can leave a model's call in its reasoning, and the reply empty.
	if thinking := r.thinking.String(); !r.spoke && end.Calls == nil {
		if at := strings.Index(thinking, "<tool_call>"); at >= 0 {
			end.Raw = thinking[at:]
		}
	}
	return end, nil
}
