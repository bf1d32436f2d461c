package llmtest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// Ollama serves the script in Ollama's wire format until the test ends, and
// returns the base URL. Any model can be pulled, unless its name has "missing" in it.
func (m *Model) Ollama(t testing.TB) string {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/version", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, object{"version": "0.24.0"})
	})
	mux.HandleFunc("GET /api/tags", m.ollamaList(&m.installed))
	mux.HandleFunc("GET /api/ps", m.ollamaList(&m.loaded))
	mux.HandleFunc("POST /api/show", decoded(m.ollamaShow))
	mux.HandleFunc("POST /api/pull", decoded(m.ollamaPull))
	mux.HandleFunc("POST /api/chat", decoded(m.ollamaChat))
	return serve(t, mux)
}

func (m *Model) ollamaList(names *[]string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		models := []object{}
		for _, name := range snapshot(m, names) {
			models = append(models, object{"name": name, "model": name, "digest": name})
		}
		respond(w, http.StatusOK, object{"models": models})
	}
}

func (m *Model) ollamaLacks(w http.ResponseWriter, name string) bool {
	if m.has(name) {
		return false
	}
	respond(w, http.StatusNotFound, object{"error": fmt.Sprintf("model '%s' not found", name)})
	return true
}

func (m *Model) ollamaShow(w http.ResponseWriter, _ *http.Request, req wireRequest) {
	if m.ollamaLacks(w, req.Model) {
		return
	}
	capabilities := []string{"completion", "tools"}
	if strings.Contains(req.Model, "embed") {
		capabilities = []string{"embedding"}
	} else if m.NoTools {
		capabilities = []string{"completion"}
	}
	respond(w, http.StatusOK, object{
		"capabilities": capabilities,
		"model_info": object{
			"general.architecture": "llama", "llama.context_length": m.Window,
			"general.parameter_count": m.parameters(),
		},
	})
}

func (m *Model) ollamaPull(w http.ResponseWriter, _ *http.Request, req wireRequest) {
	push(w, "", object{"status": "pulling manifest"}, "\n")
	if strings.Contains(req.Model, "missing") {
		push(w, "", object{"error": "pull model manifest: file does not exist"}, "\n")
		return
	}
	for layer, size := range []int{4000, 1000} {
		digest := fmt.Sprintf("sha256:%012d", layer)
		for _, done := range []int{0, size / 2, size} {
			push(w, "", object{"status": "pulling " + digest[7:], "digest": digest, "total": size, "completed": done}, "\n")
		}
	}
	m.remember(&m.installed, req.Model)
	push(w, "", object{"status": "success"}, "\n")
}

func (m *Model) ollamaChat(w http.ResponseWriter, r *http.Request, wire wireRequest) {
	if m.ollamaLacks(w, wire.Model) {
		return
	}
	if len(wire.Messages) == 0 {
		m.remember(&m.loaded, wire.Model)
		respond(w, http.StatusOK, object{"done": true, "done_reason": "load"})
		return
	}
	req := wire.request()
	turn := m.answer(req)
	if turn.Status != 0 {
		respond(w, turn.Status, object{"error": turn.Error})
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(record object) bool { return push(w, "", record, "\n") }
	if !turn.play(r.Context(), func(chunk llm.Chunk) bool {
		return send(object{"message": object{"role": "assistant", "content": chunk.Text, "thinking": chunk.Thinking}})
	}) {
		return
	}
	if wire.Logprobs && turn.Raw != "" {
		send(object{"message": object{"role": "assistant"}, "logprobs": []object{{"token": turn.Raw}}})
	}
	for i, scripted := range turn.Calls {
		if call := remote.ParseCall(scripted.Name, string(scripted.Args)); call.Fault == "" {
			send(object{"message": object{"role": "assistant", "tool_calls": []object{{
				"id": fmt.Sprintf("call_%08d", i), "function": object{"index": i, "name": call.Name, "arguments": call.Args},
			}}}})
		}
	}
	if !turn.afterCalls(r.Context()) {
		return
	}
	if turn.Error != "" {
		send(object{"error": turn.Error})
	} else if !turn.CutOff {
		usage := turn.usage(req)
		done := object{"done": true, "done_reason": "stop", "prompt_eval_count": usage.Input, "eval_count": usage.Output}
		if turn.Truncated {
			done["done_reason"] = "length"
		}
		send(done)
	}
}
