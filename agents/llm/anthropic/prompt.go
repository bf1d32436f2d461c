package anthropic

import (
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
)

var (
	// Newer models sign thinking together with all that came before it: tools, system prompt and messages.
	movedThinking = provider.Feature{Name: "thinking after a changed prefix", Refusal: `bound to a different`}
	anyThinking   = provider.Feature{Name: "thinking", Refusal: `signature|thinking.? blocks?`, Transient: true}
)

// echo is the shape of a reply that had thinking, which must come back in its place.
type echo struct {
	Origin string `json:"origin"`
	// Prefix is the digest of the prompt that the reply followed.
	Prefix string `json:"prefix"`
	// Blocks holds thinking whole, and of text and calls only the type.
	Blocks []object `json:"blocks"`
}

type turn struct {
	Role    llm.Role `json:"role"`
	Content []object `json:"content"`
}

// prompt is what the model reads, in the order in which it reads and caches it.
type prompt struct {
	tools, system []object
	turns         []turn
	// prefix is the digest of all that has been written.
	prefix string
}

func (p *prompt) write(a *provider.Attempt, messages []llm.Message) {
	p.extend(p.tools)
	for _, message := range provider.MendCalls(messages, provider.UsualID) {
		role, blocks := llm.User, textBlocks(message.Text)
		switch message.Role {
		case llm.Assistant:
			role, blocks = llm.Assistant, replyBlocks(message, p.shape(a, message))
		case llm.Result:
			result := object{"type": "tool_result", "tool_use_id": message.CallID}
			if blocks != nil {
				result["content"] = blocks
			}
			blocks = []object{result}
		default:
		}
		p.extend(blocks)
		switch last := len(p.turns) - 1; {
		case blocks == nil:
		case last < 0 && message.Role == llm.System:
			p.system = append(p.system, blocks...)
		case last >= 0 && p.turns[last].Role == role:
			p.turns[last].Content = append(p.turns[last].Content, blocks...)
		default:
			p.turns = append(p.turns, turn{role, blocks})
		}
	}
}

func (p *prompt) extend(blocks []object) {
	p.prefix = provider.Digest(append([]byte(p.prefix), provider.Encode(blocks)...))
}

// shape gives the blocks of a message's echo, if the model takes them here.
func (p *prompt) shape(a *provider.Attempt, message llm.Message) []object {
	echo := provider.ReadEcho[echo](a, message.Echo)
	if echo.Blocks == nil || echo.Prefix != p.prefix && !a.Use(movedThinking) || !a.Use(anyThinking) {
		return nil
	}
	return echo.Blocks
}

// textBlocks gives none for blank text, which the API refuses.
func textBlocks(text string) []object {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []object{{"type": "text", "text": text}}
}

// replyBlocks fills a reply's shape with its text and calls. Those that have no place in it come last.
func replyBlocks(message llm.Message, shape []object) (blocks []object) {
	text := textBlocks(message.Text)
	var calls []object
	for _, call := range message.Calls {
		calls = append(calls, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": call.Args})
	}
	if text == nil && calls == nil {
		return nil
	}
	for _, block := range shape {
		switch block["type"] {
		case "text":
			blocks, text = append(blocks, text...), nil
		case "tool_use":
			next := min(1, len(calls))
			blocks, calls = append(blocks, calls[:next]...), calls[next:]
		default:
			blocks = append(blocks, block)
		}
	}
	blocks = slices.Concat(blocks, text, calls)
	// A message may not end in thinking.
	for last := len(blocks) - 1; blocks[last]["type"] != "text" && blocks[last]["type"] != "tool_use"; last-- {
		blocks = blocks[:last]
	}
	return blocks
}

// markForCache sets the four breakpoints that a request may have. Threads share the tools and the system prompt;
// the last turn is cached for the next request, and the user's turn before it finds the previous request's.
func (p *prompt) markForCache() {
	marked := [][]object{p.tools, p.system}
	for _, turn := range slices.Backward(p.turns) {
		if turn.Role == llm.User && len(marked) < 4 {
			marked = append(marked, turn.Content)
		}
	}
	for _, blocks := range marked {
		if len(blocks) > 0 {
			blocks[len(blocks)-1]["cache_control"] = object{"type": "ephemeral"}
		}
	}
}
