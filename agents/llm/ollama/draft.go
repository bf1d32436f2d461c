package ollama

import (
	"regexp"
	"strings"

	"github.com/ollama/ollama/api"

	"signoff/agents/llm/internal/remote"
)

// longestHead is the room for a call's name and the keys round it.
const longestHead = 256

var (
	// afterName ends where the key of a call's arguments begins.
	afterName = regexp.MustCompile(`"name"\s*:\s*"[^"]*"\s*,\s*"$`)
	callHead  = regexp.MustCompile(`"name"\s*:\s*"[^"]*"\s*,\s*"arguments"\s*:`)
)

// drafter makes llm.Chunk.Draft from the tokens that Ollama holds back while it waits for a whole call.
type drafter struct {
	// tail is the end of the draft, since the last head of a call.
	tail         string
	heads, calls int
}

// add returns the next piece of the draft.
func (d *drafter) add(part api.ChatResponse) string {
	var piece strings.Builder
	if part.Message.Content == "" && part.Message.Thinking == "" {
		for _, held := range part.Logprobs {
			piece.WriteString(d.write(held.Token))
		}
	}
	// A call that no tokens spelled, or that the model spells in its own way, is shown once it is whole.
	for _, call := range part.Message.ToolCalls {
		d.calls++
		if d.heads < d.calls {
			d.heads++
			piece.WriteString(remote.DraftHead(call.Function.Name) + call.Function.Arguments.String())
		}
	}
	return piece.String()
}

func (d *drafter) write(token string) string {
	if token == "parameters" && afterName.MatchString(d.tail) { // Llama's word
		token = "arguments"
	}
	between := callHead.Split(d.tail+token, -1)
	d.heads += len(between) - 1
	d.tail = between[len(between)-1]
	d.tail = d.tail[max(0, len(d.tail)-longestHead):]
	return token
}
