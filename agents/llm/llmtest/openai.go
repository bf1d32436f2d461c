package llmtest

import (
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
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		models := []object{}
		for _, name := range snapshot(m, &m.installed) {
			models = append(models, object{
				"id": name, "object": "model", "max_model_len": m.Window, "meta": object{"n_params": m.parameters()},
			})
		}
		respond(w, http.StatusOK, object{"object": "list", "data": models})
	})
	mux.HandleFunc("POST /v1/chat/completions", decoded(m.openAIChat))
	return serve(t, mux) + "/v1"
}

func (m *Model) openAIChat(w http.ResponseWriter, r *http.Request, wire wireRequest) {
	req := wire.request()
	turn := Turn{Status: http.StatusNotFound, Error: fmt.Sprintf("The model `%s` does not exist", wire.Model)}
	if m.has(wire.Model) {
		turn = m.answer(req)
	}
	failure := object{"error": object{"message": turn.Error}}
	if turn.Status != 0 {
		// A client's own retry would use up the script's next turn.
		w.Header().Set("X-Should-Retry", "false")
		respond(w, turn.Status, failure)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(record object) bool { return push(w, "data: ", record, "\n\n") }
	delta := func(delta object) bool { return send(object{"choices": []object{{"index": 0, "delta": delta}}}) }
	if !turn.play(r.Context(), func(chunk llm.Chunk) bool {
		return delta(object{"content": chunk.Text, "reasoning": chunk.Thinking})
	}) {
		return
	}
	reason := "stop"
	for i, call := range turn.Calls {
		reason = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": fmt.Sprintf("call_%d", i), "type": "function", "function": object{"name": call.Name}}}})
		args := []rune(string(call.Args))
		for _, half := range [][]rune{args[:len(args)/2], args[len(args)/2:]} {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": string(half)}}}})
		}
	}
	if turn.Truncated {
		reason = "length"
	}
	if turn.Error != "" {
		send(failure)
	} else if !turn.CutOff {
		usage := turn.usage(req)
		send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}}})
		send(object{"choices": []object{}, "usage": object{"prompt_tokens": usage.Input, "completion_tokens": usage.Output}})
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}
