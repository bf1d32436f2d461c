package llmtest

import (
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/llm"
)

// longestReply is the highest max_tokens that the scripted model allows.
const longestReply = 64_000

type messagesBlock struct {
	Type, Text, Thinking, Signature, ID, Name string
	Content                                   []messagesBlock
	Input                                     json.RawMessage
	ToolUseID                                 string          `json:"tool_use_id"`
	CacheControl                              json.RawMessage `json:"cache_control"`
}

type messagesRequest struct {
	Model    string
	System   []messagesBlock
	Messages []struct {
		Role    llm.Role
		Content []messagesBlock
	}
	Tools []struct {
		Name, Description string
		InputSchema       json.RawMessage `json:"input_schema"`
		CacheControl      json.RawMessage `json:"cache_control"`
	}
	OutputConfig struct {
		Format struct{ Schema json.RawMessage }
	} `json:"output_config"`
	Temperature *float64
	MaxTokens   int `json:"max_tokens"`
}

// reading is a request to the Messages API, as it is read block by block.
type reading struct {
	llm.Request
	// breakpoints are the numbers of messages after which the client asks for caching.
	breakpoints []int
	refusal     string
}

func (w messagesRequest) read() (r reading) {
	r.Request = llm.Request{Format: w.OutputConfig.Format.Schema, MaxTokens: w.MaxTokens, Exact: isZero(w.Temperature)}
	for _, tool := range w.Tools {
		r.Tools = append(r.Tools, llm.Tool{Name: tool.Name, Description: tool.Description, Params: tool.InputSchema})
		if tool.CacheControl != nil {
			r.breakpoints = append(r.breakpoints, 0)
		}
	}
	for _, block := range w.System {
		r.add(llm.System, block, true)
	}
	for _, message := range w.Messages {
		if message.Role != llm.User && message.Role != llm.Assistant || len(message.Content) == 0 {
			r.refusal = "messages: each must be the user's or the assistant's, and have non-empty content"
		}
		for i, block := range message.Content {
			r.add(message.Role, block, i == 0 || message.Role == llm.User)
		}
	}
	nameResults(r.Messages)
	if len(r.breakpoints) > 4 {
		r.refusal = "A maximum of 4 blocks with cache_control may be provided."
	}
	if w.MaxTokens < 1 || w.MaxTokens > longestReply {
		r.refusal = fmt.Sprintf("max_tokens: %d > %d, or it is missing", w.MaxTokens, longestReply)
	}
	return r
}

func (r *reading) add(role llm.Role, block messagesBlock, newMessage bool) {
	if newMessage {
		r.Messages = append(r.Messages, llm.Message{Role: role})
	}
	last := len(r.Messages) - 1
	message := &r.Messages[last]
	switch block.Type {
	case "text":
		message.Text += block.Text
		if strings.TrimSpace(block.Text) == "" {
			r.refusal = "messages: text content blocks must contain non-whitespace text"
		}
	case "thinking":
		message.Thinking += block.Thinking
		if block.Signature != signature(block.Thinking, r.Tools, r.Messages[:last]) {
			r.refusal = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
		}
	case "tool_use":
		message.Calls = append(message.Calls, llm.Call{ID: block.ID, Name: block.Name, Args: block.Input})
	case "tool_result":
		*message = llm.Message{Role: llm.Result, CallID: block.ToolUseID}
		for _, inner := range block.Content {
			r.add(role, inner, false)
		}
	}
	if block.CacheControl != nil {
		r.breakpoints = append(r.breakpoints, len(r.Messages))
	}
}
