package openai

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"signoff/agents/llm"
)

// maxCallID is the longest id that OpenAI accepts.
const maxCallID = 40

// object is a part of a request. The SDK's types hold schemas in maps, which
// would lose the order of their properties.
type object = map[string]any

// echo is what some servers need back with a call to carry on their reasoning.
type echo struct {
	// Origin keeps these fields from other servers and models, which refuse them.
	Origin           string            `json:"origin"`
	ExtraContent     json.RawMessage   `json:"extra_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

func (m *chatModel) origin() string { return m.name + " at " + m.server.Address() }

func (m *chatModel) body(req llm.Request) object {
	messages := make([]object, len(req.Messages))
	for i, message := range req.Messages {
		messages[i] = m.message(message)
	}
	body := object{"model": m.name, "messages": messages, "stream": true}
	if !m.refuses("stream_options") {
		body["stream_options"] = object{"include_usage": true}
	}
	if req.Exact && !m.refuses("temperature") {
		body["temperature"] = 0
	}
	if req.MaxTokens > 0 {
		// The older spelling goes first: a server that lacks the newer one ignores it silently.
		field := "max_tokens"
		if m.refuses(field) {
			field = "max_completion_tokens"
		}
		body[field] = req.MaxTokens
	}
	if len(req.Format) > 0 {
		// Strict mode would refuse any schema with an optional property.
		body["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "reply", "schema": req.Format}}
	}
	if len(req.Tools) > 0 {
		tools := make([]object, len(req.Tools))
		for i, tool := range req.Tools {
			function := object{"name": tool.Name, "description": tool.Description}
			if len(tool.Params) > 0 {
				function["parameters"] = tool.Params
			}
			tools[i] = object{"type": "function", "function": function}
		}
		body["tools"] = tools
	}
	return body
}

func (m *chatModel) message(from llm.Message) object {
	message := object{"role": from.Role, "content": from.Text}
	if from.Role == llm.Result {
		message["tool_call_id"] = callID(from.CallID)
	}
	var calls []object
	for _, c := range from.Calls {
		call := object{"id": callID(c.ID), "type": "function", "function": object{"name": c.Name, "arguments": string(c.Args)}}
		var back echo
		if json.Unmarshal(c.Echo, &back) == nil && back.Origin == m.origin() {
			if back.ExtraContent != nil {
				call["extra_content"] = back.ExtraContent
			}
			if back.ReasoningDetails != nil {
				message["reasoning_details"] = back.ReasoningDetails
			}
		}
		calls = append(calls, call)
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}

func callID(id string) string {
	if len(id) <= maxCallID {
		return id
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:maxCallID]
}
