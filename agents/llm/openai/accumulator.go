package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// event is one record of a streamed reply.
type event struct {
	Error   *json.RawMessage `json:"error"`
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Delta        struct {
			Content          string            `json:"content"`
			Refusal          string            `json:"refusal"`
			Reasoning        string            `json:"reasoning"`
			ReasoningContent string            `json:"reasoning_content"`
			ReasoningDetails []json.RawMessage `json:"reasoning_details"`
			ToolCalls        []callDelta       `json:"tool_calls"`
		} `json:"delta"`
	} `json:"choices"`
	Usage *struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	} `json:"usage"`
}

type callDelta struct {
	Index        *int             `json:"index"`
	ID           string           `json:"id"`
	ExtraContent *json.RawMessage `json:"extra_content"`
	Function     struct {
		Name string `json:"name"`
		// Arguments is a piece of JSON in a string, or from some servers the whole object.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

type partialCall struct {
	id, name string
	args     strings.Builder
	extra    json.RawMessage
}

// accumulator assembles a reply. The SDK's merges calls that have no index,
// doubles repeated names and sums running totals of usage.
type accumulator struct {
	calls    []*partialCall
	atIndex  map[int]*partialCall
	details  []json.RawMessage
	thinking strings.Builder
	spoke    bool
	usage    llm.Usage
	finish   string
}

func isDone(data []byte) bool { return bytes.HasPrefix(data, []byte("[DONE]")) }

// add takes in one record, and returns its text.
func (a *accumulator) add(data []byte) (llm.Chunk, error) {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		return llm.Chunk{}, fmt.Errorf("%w by a record that is no chat completion: %w", llm.ErrCutOff, err)
	}
	if e.Error != nil {
		return llm.Chunk{}, &remote.Refusal{Message: remote.ErrorText(*e.Error)}
	}
	if e.Usage != nil {
		a.usage = llm.Usage(*e.Usage)
	}
	if len(e.Choices) == 0 {
		return llm.Chunk{}, nil
	}
	delta := e.Choices[0].Delta
	a.finish = cmp.Or(e.Choices[0].FinishReason, a.finish)
	a.details = append(a.details, delta.ReasoningDetails...)
	for _, piece := range delta.ToolCalls {
		a.addCall(piece)
	}
	chunk := llm.Chunk{Text: delta.Content + delta.Refusal, Thinking: cmp.Or(delta.Reasoning, delta.ReasoningContent)}
	a.thinking.WriteString(chunk.Thinking)
	a.spoke = a.spoke || strings.TrimSpace(chunk.Text) != ""
	return chunk, nil
}

func (a *accumulator) addCall(piece callDelta) {
	index := -1
	if piece.Index != nil {
		index = *piece.Index
	}
	call := a.atIndex[index]
	if call == nil || call.isEndedBy(piece) {
		call = &partialCall{}
		a.calls = append(a.calls, call)
		if a.atIndex == nil {
			a.atIndex = map[int]*partialCall{}
		}
		a.atIndex[index] = call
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
}

// isEndedBy reports whether piece starts another call in this one's place: by a
// new id, or, with neither index nor id to go by, by having a name.
func (c *partialCall) isEndedBy(piece callDelta) bool {
	if piece.ID != "" && c.id != "" {
		return piece.ID != c.id
	}
	return piece.Index == nil && piece.Function.Name != "" && c.name != ""
}

// end closes the reply. Calls count whatever the finish reason, as some servers say "stop".
func (a *accumulator) end(origin string) (*llm.End, error) {
	switch a.finish {
	case "":
		return nil, llm.ErrCutOff
	case "content_filter", "error":
		return nil, fmt.Errorf("%w, for the reason %q", llm.ErrCutOff, a.finish)
	}
	end := &llm.End{Truncated: a.finish == "length", Usage: a.usage}
	for i, partial := range a.calls {
		call := remote.ParseCall(partial.name, partial.args.String())
		if end.Truncated && strings.TrimSpace(partial.args.String()) == "" {
			call.Fault = "the reply reached its limit before the arguments"
		}
		back := echo{Origin: origin, ExtraContent: partial.extra}
		if i == 0 {
			back.ReasoningDetails = a.details
		}
		if back.ExtraContent != nil || back.ReasoningDetails != nil {
			var err error
			if call.Echo, err = json.Marshal(back); err != nil {
				return nil, fmt.Errorf("reading the call to %s: %w", call.Name, err)
			}
		}
		end.Calls = append(end.Calls, call)
	}
	// llama.cpp can leave a model's call in its reasoning, and the reply empty.
	if thinking := a.thinking.String(); !a.spoke && end.Calls == nil {
		if at := strings.Index(thinking, "<tool_call>"); at >= 0 {
			end.Raw = thinking[at:]
		}
	}
	return end, nil
}
