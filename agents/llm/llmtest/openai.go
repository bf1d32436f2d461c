package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"testing"

	"signoff/agents/llm"
)

// OpenAI serves the script in the wire format of OpenAI's chat completions
// until the test ends, and returns the base URL, which ends in /v1.
func (m *Model) OpenAI(t testing.TB) string {
	t.Helper()
	return Provider{API: "openai", window: "max_model_len", owner: "vllm"}.Serve(t, m)
}

func (h host) openAIList(w http.ResponseWriter, _ *http.Request) {
	models := []object{}
	for _, name := range snapshot(h.model, &h.model.installed) {
		model := object{"id": name, "object": "model", "owned_by": h.owner}
		if h.window != "" {
			model[h.window] = h.model.Window
		}
		if h.owner != "" {
			model["meta"] = object{"n_params": h.model.parameters()}
		}
		models = append(models, model)
	}
	respond(w, http.StatusOK, object{"object": "list", "data": models})
}

func (h host) openAIChat(w http.ResponseWriter, r *http.Request, wire wireRequest) {
	req := wire.request()
	turn, ok := h.answer(w, wire, req)
	if !ok {
		return
	}
	send := func(record object) bool { return push(w, "data: ", record, "\n\n") }
	delta := func(delta object) bool { return send(object{"choices": []object{{"index": 0, "delta": delta}}}) }
	if !turn.play(r.Context(), func(chunk llm.Chunk) bool { return delta(h.chatDelta(chunk)) }) {
		return
	}
	reason := "stop"
	for i, call := range turn.Calls {
		reason = "tool_calls"
		head := object{
			"index": i, "id": fmt.Sprintf("call_%d", i), "type": "function", "function": object{"name": call.Name},
		}
		if h.signsCalls && i == 0 {
			head["extra_content"] = object{"google": object{"thought_signature": seal(call.Name)}}
		}
		delta(object{"tool_calls": []object{head}})
		for _, half := range halves(string(call.Args)) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": half}}}})
		}
	}
	if !turn.afterCalls(r.Context()) {
		return
	}
	if turn.Truncated {
		reason = "length"
	}
	if turn.Error != "" {
		send(object{"error": object{"message": turn.Error}})
	} else if !turn.CutOff {
		usage := turn.usage(req)
		counts := object{"prompt_tokens": usage.Input, "completion_tokens": usage.Output}
		send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}})
		send(object{"choices": []object{}, "usage": counts})
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}

func (h host) chatDelta(chunk llm.Chunk) object {
	if h.thinking != "content" {
		return object{"content": chunk.Text, cmp.Or(h.thinking, "reasoning"): chunk.Thinking}
	}
	return object{"content": []object{
		{"type": "thinking", "thinking": []object{{"type": "text", "text": chunk.Thinking}}},
		{"type": "text", "text": chunk.Text},
	}}
}
