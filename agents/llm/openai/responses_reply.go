package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/remote"
)

// responsesEvent is one record of a streamed response.
type responsesEvent struct {
	Type     string          `json:"type"`
	Delta    json.RawMessage `json:"delta"`
	Item     json.RawMessage `json:"item"`
	Response struct {
		Error      json.RawMessage `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Output []json.RawMessage `json:"output"`
		Usage  struct {
			Input        int          `json:"input_tokens"`
			Output       int          `json:"output_tokens"`
			InputDetails tokenDetails `json:"input_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

// outputItem is a message, a call or a piece of reasoning.
type outputItem struct {
	Type             string            `json:"type"`
	Name             string            `json:"name"`
	Arguments        string            `json:"arguments"`
	Phase            string            `json:"phase"`
	Content          []json.RawMessage `json:"content"`
	EncryptedContent string            `json:"encrypted_content"`
}

// responsesReply assembles a response from its finished items.
type responsesReply struct {
	attempt *provider.Attempt
	items   []json.RawMessage
	closing *responsesEvent
}

func (r *responsesReply) add(record []byte) (chunk llm.Chunk, err error) {
	var e responsesEvent
	if err := json.Unmarshal(record, &e); err != nil {
		return chunk, fmt.Errorf("%w by a record that is no event of a response: %w", llm.ErrCutOff, err)
	}
	switch e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		err = json.Unmarshal(e.Delta, &chunk.Text)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		err = json.Unmarshal(e.Delta, &chunk.Thinking)
	case "response.function_call_arguments.delta":
		err = json.Unmarshal(e.Delta, &chunk.Draft)
	case "response.output_item.added":
		var item outputItem
		err = json.Unmarshal(e.Item, &item)
		if item.Type == "function_call" {
			chunk.Draft = remote.DraftHead(item.Name) + item.Arguments
		}
	case "response.output_item.done":
		r.items = append(r.items, e.Item)
	case "response.completed", "response.incomplete":
		r.closing = &e
	case "response.failed":
		return chunk, &remote.Refusal{Message: remote.ErrorText(e.Response.Error)}
	case "error", "":
		return chunk, &remote.Refusal{Message: remote.ErrorText(record)}
	}
	if err != nil {
		return chunk, fmt.Errorf("%w by a faulty %s: %w", llm.ErrCutOff, e.Type, err)
	}
	return chunk, nil
}

func (r *responsesReply) end() (*llm.End, error) {
	if r.closing == nil {
		return nil, nil
	}
	response := r.closing.Response
	end := &llm.End{Truncated: r.closing.Type == "response.incomplete", Usage: llm.Usage{
		Input: response.Usage.Input, Output: response.Usage.Output, Cached: response.Usage.InputDetails.Cached,
	}}
	if reason := response.Incomplete.Reason; !slices.Contains([]string{"", "max_output_tokens"}, reason) {
		return nil, provider.Stopped(reason)
	}
	// The closing record repeats the items, and adds any that the limit cut short.
	items := slices.Concat(r.items, response.Output[min(len(r.items), len(response.Output)):])
	echo := responsesEcho{Origin: r.attempt.Origin()}
	for _, raw := range items {
		var item outputItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return nil, fmt.Errorf("%w by a faulty item: %w", llm.ErrCutOff, err)
		}
		switch item.Type {
		case "function_call":
			end.Calls = append(end.Calls, provider.Call(item.Name, item.Arguments, end.Truncated))
		case "message":
			echo.Phase = cmp.Or(item.Phase, echo.Phase)
		case "reasoning":
			r.attempt.Thought()
			if item.EncryptedContent != "" || len(item.Content) > 0 { // else it refers to something not stored
				echo.Reasoning = append(echo.Reasoning, raw)
			}
		}
	}
	if echo.Reasoning != nil || echo.Phase != "" {
		end.Echo = provider.Encode(echo)
	}
	return end, nil
}
