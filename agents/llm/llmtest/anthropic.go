package llmtest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"testing"

	"signoff/agents/llm"
)

const anthropicWindow = "max_input_tokens"

// Anthropic serves the script in the wire format of Anthropic's Messages API
// until the test ends, and returns the base URL.
func (m *Model) Anthropic(t testing.TB) string {
	t.Helper()
	return Provider{API: "anthropic", window: anthropicWindow}.Serve(t, m)
}

// turnsAway refuses a request that lacks the API's version, or has its key in the wrong header.
func (h host) turnsAway(w http.ResponseWriter, r *http.Request) bool {
	refused := r.Header.Get("Authorization") != "" || r.Header.Get("Anthropic-Version") == ""
	if refused {
		h.refuse(w, http.StatusUnauthorized, "Invalid bearer token")
	}
	return refused
}

func (h host) anthropicList(w http.ResponseWriter, r *http.Request) {
	if h.turnsAway(w, r) {
		return
	}
	models := []object{}
	for _, name := range snapshot(h.model, &h.model.installed) {
		models = append(models, object{"id": name, anthropicWindow: h.model.Window, "max_tokens": longestReply})
	}
	respond(w, http.StatusOK, object{"data": models, "has_more": false})
}

// signature binds thinking to all that came before it.
func signature(thinking string, tools []llm.Tool, before []llm.Message) string {
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, thinking, tools)
	for _, message := range before {
		_, _ = fmt.Fprint(sum, message.Role, message.Text, message.Thinking, message.Calls)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// blockWriter streams the blocks of one message.
type blockWriter struct {
	w http.ResponseWriter
	// open is the type of the block being written, which is number started-1.
	open    string
	started int
}

func (b *blockWriter) start(kind string, block object) {
	b.stop()
	block["type"], b.open = kind, kind
	named(b.w, "content_block_start", object{"index": b.started, "content_block": block})
	b.started++
}

func (b *blockWriter) delta(kind, field, value string) bool {
	delta := object{"type": kind, field: value}
	return named(b.w, "content_block_delta", object{"index": b.started - 1, "delta": delta})
}

func (b *blockWriter) stop() {
	if b.open != "" {
		named(b.w, "content_block_stop", object{"index": b.started - 1})
	}
}

func (h host) messages(w http.ResponseWriter, r *http.Request, wire messagesRequest) {
	if h.turnsAway(w, r) {
		return
	}
	req := wire.read()
	if req.refusal != "" {
		h.refuse(w, http.StatusBadRequest, req.refusal)
		return
	}
	turn, ok := h.answer(w, wireRequest{Model: wire.Model}, req.Request)
	if !ok {
		return
	}
	usage, cached := turn.usage(req.Request), h.cached("", req.Request, req.breakpoints...)
	named(w, "message_start", object{"message": object{"role": "assistant", "content": []object{}, "usage": object{
		"input_tokens": 0, "cache_creation_input_tokens": usage.Input - cached, "cache_read_input_tokens": cached,
	}}})
	named(w, "ping", object{})
	blocks := &blockWriter{w: w}
	if !turn.play(r.Context(), func(chunk llm.Chunk) bool {
		if chunk.Thinking != "" {
			blocks.start("thinking", object{"thinking": "", "signature": ""})
			blocks.delta("thinking_delta", "thinking", chunk.Thinking)
			return blocks.delta("signature_delta", "signature", signature(chunk.Thinking, req.Tools, req.Messages))
		}
		if blocks.open != "text" {
			blocks.start("text", object{"text": ""})
		}
		return blocks.delta("text_delta", "text", chunk.Text)
	}) {
		return
	}
	reason := "end_turn"
	for i, call := range turn.Calls {
		reason = "tool_use"
		blocks.start("tool_use", object{"id": fmt.Sprint("toolu_", i), "name": call.Name, "input": object{}})
		for _, half := range halves(string(call.Args)) {
			blocks.delta("input_json_delta", "partial_json", half)
		}
	}
	blocks.stop()
	if !turn.afterCalls(r.Context()) || turn.CutOff {
		return
	}
	if turn.Truncated {
		reason = "max_tokens"
	}
	if turn.Error != "" {
		named(w, "error", object{"error": object{"type": "api_error", "message": turn.Error}})
		return
	}
	named(w, "message_delta", object{
		"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": usage.Output},
	})
	named(w, "message_stop", object{})
}
