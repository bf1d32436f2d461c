package llmtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
)

// Responses serves the script in the wire format of OpenAI's Responses API
// until the test ends, and returns the base URL, which ends in /v1.
func (m *Model) Responses(t testing.TB) string {
	t.Helper()
	return Provider{API: "openai-responses", window: "max_model_len", owner: "vllm"}.Serve(t, m)
}

type responsesRequest struct {
	Model string
	Input []struct {
		Type, Role, Content, Name, Arguments, Output string
		CallID                                       string `json:"call_id"`
		EncryptedContent                             string `json:"encrypted_content"`
	}
	Tools []struct {
		Name, Description string
		Parameters        json.RawMessage
	}
	Text struct {
		Format struct{ Schema json.RawMessage }
	}
	Include         []string
	Temperature     *float64
	MaxOutputTokens int    `json:"max_output_tokens"`
	PromptCacheKey  string `json:"prompt_cache_key"`
}

func (w responsesRequest) request() (req llm.Request, refusal string) {
	req = llm.Request{Format: w.Text.Format.Schema, MaxTokens: w.MaxOutputTokens, Exact: isZero(w.Temperature)}
	if w.MaxOutputTokens > 0 && w.MaxOutputTokens < 16 {
		return req, "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16"
	}
	for _, tool := range w.Tools {
		req.Tools = append(req.Tools, llm.Tool{Name: tool.Name, Description: tool.Description, Params: tool.Parameters})
	}
	// reply is the assistant's message that the next item belongs to.
	reply := func() *llm.Message {
		if len(req.Messages) == 0 || req.Messages[len(req.Messages)-1].Role != llm.Assistant {
			req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant})
		}
		return &req.Messages[len(req.Messages)-1]
	}
	for _, item := range w.Input {
		switch {
		case item.Type == "reasoning":
			thinking, err := base64.StdEncoding.DecodeString(item.EncryptedContent)
			if err != nil || len(thinking) == 0 {
				return req, "The encrypted content for item rs_0 could not be verified."
			}
			reply().Thinking += string(thinking)
		case item.Type == "function_call":
			message, call := reply(), llm.Call{ID: item.CallID, Name: item.Name, Args: []byte(item.Arguments)}
			message.Calls = append(message.Calls, call)
		case item.Type == "function_call_output":
			req.Messages = append(req.Messages, llm.Message{Role: llm.Result, CallID: item.CallID, Text: item.Output})
		case item.Role == "assistant":
			reply().Text += item.Content
		default:
			req.Messages = append(req.Messages, llm.Message{Role: llm.Role(item.Role), Text: item.Content})
		}
	}
	nameResults(req.Messages)
	return req, ""
}

func (h host) responses(w http.ResponseWriter, r *http.Request, wire responsesRequest) {
	req, refusal := wire.request()
	if refusal != "" {
		h.refuse(w, http.StatusBadRequest, refusal)
		return
	}
	turn, ok := h.answer(w, wireRequest{Model: wire.Model}, req)
	if !ok {
		return
	}
	output := []object{}
	finish := func(item object) {
		named(w, "response.output_item.done", object{"output_index": len(output), "item": item})
		output = append(output, item)
	}
	if !turn.play(r.Context(), func(chunk llm.Chunk) bool {
		if chunk.Thinking == "" {
			return named(w, "response.output_text.delta", object{"delta": chunk.Text})
		}
		listening := named(w, "response.reasoning_summary_text.delta", object{"delta": chunk.Thinking})
		item := object{"type": "reasoning", "id": "rs_0", "summary": []object{}}
		if slices.Contains(wire.Include, "reasoning.encrypted_content") {
			item["encrypted_content"] = seal(chunk.Thinking)
		}
		finish(item)
		return listening
	}) {
		return
	}
	if text := strings.Join(turn.texts(), ""); text != "" {
		content := []object{{"type": "output_text", "text": text}}
		finish(object{"type": "message", "role": "assistant", "content": content})
	}
	for i, call := range turn.Calls {
		item := object{"type": "function_call", "call_id": fmt.Sprint("call_", i), "name": call.Name, "arguments": ""}
		named(w, "response.output_item.added", object{"output_index": len(output), "item": item})
		for _, half := range halves(string(call.Args)) {
			named(w, "response.function_call_arguments.delta", object{"output_index": len(output), "delta": half})
		}
		item["arguments"] = string(call.Args)
		finish(item)
	}
	if !turn.afterCalls(r.Context()) || turn.CutOff {
		return
	}
	usage, cached := turn.usage(req), 0
	if wire.PromptCacheKey != "" {
		cached = h.cached(wire.PromptCacheKey, req, len(req.Messages))
	}
	response := object{"status": "completed", "output": output, "usage": object{
		"input_tokens": usage.Input, "output_tokens": usage.Output,
		"input_tokens_details": object{"cached_tokens": cached},
	}}
	if turn.Error != "" {
		response["status"], response["error"] = "failed", object{"code": "server_error", "message": turn.Error}
	} else if turn.Truncated {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	named(w, fmt.Sprint("response.", response["status"]), object{"response": response})
}
