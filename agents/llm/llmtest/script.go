// Package llmtest has scripted models for tests. A script answers in process,
// or over a socket in the wire format of Ollama, OpenAI or Anthropic.
package llmtest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// Turn is one scripted reply.
type Turn struct {
	Text, Thinking string
	Calls          []llm.Call
	// Raw becomes End.Raw. OpenAI's format does not carry it, and Ollama's only
	// when tools are offered.
	Raw string
	// Echo becomes End.Echo, in process. Over a socket, an echo is what the API makes of Thinking.
	Echo json.RawMessage
	// Chunks are streamed instead of Text.
	Chunks []string
	// Pause is called before each chunk, counting from 0, and may block until
	// ctx ends. The closing chunk counts too, so a Turn with Text pauses at 0 and 1.
	Pause func(ctx context.Context, chunk int)
	// Drafted is called when the calls have gone out as a draft and the reply has not ended. It may block like Pause.
	Drafted func(ctx context.Context)
	// Status answers with this HTTP failure instead of a reply.
	Status int
	// Error is the message of Status. Without Status, it ends the reply after its text.
	Error string
	// CutOff ends the reply with no closing record.
	CutOff bool
	// Truncated reports that the reply hit the token limit.
	Truncated bool
}

// Call is a tool call with the given JSON arguments. Arguments that are not an
// object arrive as a Fault, except from Ollama, which drops such a call.
func Call(name, argsJSON string) llm.Call {
	return llm.Call{Name: name, Args: json.RawMessage(argsJSON)}
}

// Script answers a request. It may be called concurrently.
type Script func(llm.Request) Turn

// Sequence gives the turns in order, and fails every request after the last.
func Sequence(turns ...Turn) Script {
	var asked atomic.Int64
	return func(llm.Request) Turn {
		n := int(asked.Add(1))
		if n > len(turns) {
			return Turn{Status: http.StatusInternalServerError, Error: fmt.Sprintf("request %d came after the script's %d turns", n, len(turns))}
		}
		return turns[n-1]
	}
}

// play sends the turn's thinking and text, and reports whether the listener is
// still there for the closing chunk.
func (t Turn) play(ctx context.Context, send func(llm.Chunk) bool) bool {
	texts := t.texts()
	for i := range len(texts) + 1 {
		if t.Pause != nil {
			t.Pause(ctx, i)
		}
		if ctx.Err() != nil {
			return false
		}
		if i == 0 && t.Thinking != "" && !send(llm.Chunk{Thinking: t.Thinking}) {
			return false
		}
		if i < len(texts) && !send(llm.Chunk{Text: texts[i]}) {
			return false
		}
	}
	return true
}

// draft sends the calls as a draft, and reports whether the listener is still there.
func (t Turn) draft(ctx context.Context, send func(llm.Chunk) bool) bool {
	for _, call := range t.Calls {
		if !send(llm.Chunk{Draft: remote.DraftHead(call.Name) + string(call.Args)}) {
			return false
		}
	}
	return t.afterCalls(ctx)
}

// afterCalls reports whether the listener is still there once Drafted has returned.
func (t Turn) afterCalls(ctx context.Context) bool {
	if t.Drafted != nil {
		t.Drafted(ctx)
	}
	return ctx.Err() == nil
}

func (t Turn) texts() []string {
	if len(t.Chunks) == 0 && t.Text != "" {
		return []string{t.Text}
	}
	return t.Chunks
}

// usage counts a token for each message read, and for each chunk and call written.
func (t Turn) usage(req llm.Request) llm.Usage {
	return llm.Usage{Input: len(req.Messages), Output: len(t.texts()) + len(t.Calls)}
}
