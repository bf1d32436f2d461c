package llmtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"signoff/agents/llm"
)

// host is a provider at work.
type host struct {
	Provider
	model *Model
	// prefixes is the prompt cache.
	prefixes *sync.Map
}

// Serve serves the script as this provider would until the test ends, and returns the base URL.
func (p Provider) Serve(t testing.TB, m *Model) string {
	t.Helper()
	h, mux := host{p, m, &sync.Map{}}, http.NewServeMux()
	list := h.openAIList
	if p.window == anthropicWindow {
		list = h.anthropicList
	}
	mux.HandleFunc("GET /v1/models", list)
	switch p.API {
	case "anthropic":
		mux.HandleFunc("POST /v1/messages", decoded(h.messages))
		return serve(t, mux)
	case "openai":
		mux.HandleFunc("POST /v1/chat/completions", decoded(h.openAIChat))
	}
	if p.API == "openai-responses" || p.alsoResponses {
		mux.HandleFunc("POST /v1/responses", decoded(h.responses))
	}
	return serve(t, mux) + "/v1"
}

// answer gives the script's turn and starts a stream, or responds with a failure. Of a request
// to another API than chat completions, wire has only the model.
func (h host) answer(w http.ResponseWriter, wire wireRequest, req llm.Request) (turn Turn, ok bool) {
	for _, rule := range h.rules {
		if refusal := rule(wire, req); refusal != "" {
			h.refuse(w, http.StatusBadRequest, refusal)
			return turn, false
		}
	}
	turn = Turn{Status: http.StatusNotFound, Error: fmt.Sprintf("The model `%s` does not exist", wire.Model)}
	if h.model.has(wire.Model) {
		turn = h.model.answer(req)
	}
	if turn.Status != 0 {
		h.refuse(w, turn.Status, turn.Error)
		return turn, false
	}
	w.Header().Set("Content-Type", "text/event-stream")
	return turn, true
}

func (h host) refuse(w http.ResponseWriter, status int, message string) {
	h.model.mu.Lock()
	h.model.refusals = append(h.model.refusals, message)
	h.model.mu.Unlock()
	// A client's own retry would use up the script's next turn.
	w.Header().Set("X-Should-Retry", "false")
	var failure any = object{"type": "error", "error": object{"type": "invalid_request_error", "message": message}}
	if h.errorsInList {
		failure = []any{failure}
	}
	respond(w, status, failure)
}

// cached counts the messages in the longest prefix of req that was kept under key. It then keeps those of the
// given lengths.
func (h host) cached(key string, req llm.Request, keep ...int) (messages int) {
	prefix := func(length int) string { return fmt.Sprint(key, req.Tools, req.Messages[:length]) }
	for length := range len(req.Messages) + 1 {
		if _, kept := h.prefixes.Load(prefix(length)); kept {
			messages = length
		}
	}
	for _, length := range keep {
		h.prefixes.Store(prefix(length), true)
	}
	return messages
}

// named sends an event whose name is its type, as the Responses and Messages APIs do.
func named(w http.ResponseWriter, kind string, fields object) bool {
	fields["type"] = kind
	return push(w, "event: "+kind+"\ndata: ", fields, "\n\n")
}

// seal stands in for a provider's signing and encryption.
func seal(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// nameResults gives each result the tool of its call, which these APIs leave out.
func nameResults(messages []llm.Message) {
	toolOf := map[string]string{}
	for i, message := range messages {
		for _, call := range message.Calls {
			toolOf[call.ID] = call.Name
		}
		if message.Tool == "" && message.CallID != "" {
			messages[i].Tool = toolOf[message.CallID]
		}
	}
}

// parsed gives the zero value for JSON of another shape.
func parsed[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}
