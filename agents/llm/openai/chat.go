package openai

import (
	"context"
	"encoding/json"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/schema"
)

var (
	usage     = provider.Feature{Name: "stream_options", Refusal: `stream_options`}
	maxTokens = provider.Feature{
		Name:    "max_tokens",
		Refusal: `max_completion_tokens|(support|unknown|unrecognized).*max_tokens|max_tokens.*(not |deprecated)`,
	}
	toolChoice = provider.Feature{Name: "tool_choice", Refusal: `tool.choice`}
	// OpenAI's models from gpt-5.6 on reason by default, and cannot while they have tools.
	reasoningWithTools = provider.Feature{Name: "reasoning with tools", Refusal: `tools with reasoning_effort`}
	// Gemini, up to 2.5.
	formatWithTools = provider.Feature{
		Name:    "a format with tools",
		Refusal: `function calling with a response|(response.format|json mode).*(with|and) (tool|function)`,
	}
	// Anthropic.
	looseFormat = provider.Feature{Name: "a format that is not strict", Refusal: `json_schema\.strict`}
	jsonMode    = provider.Feature{Name: "json_object", Refusal: `response.format|json_object|json mode`}
	// Some of OpenAI's models have tools, or anything at all, only in the Responses API.
	chatCompletions = provider.Feature{Name: "chat completions", Refusal: `v1/responses|reasoning_effort`}
)

// chatExchange puts a request to the chat completions API.
func chatExchange(ctx context.Context, a *provider.Attempt, req llm.Request) provider.Exchange {
	if a.Refuses(chatCompletions) {
		return responsesExchange(ctx, a, req)
	}
	body := object{"model": a.Model(), "stream": true}
	if a.Use(usage) {
		body["stream_options"] = object{"include_usage": true}
	}
	if a.Greedy(req) {
		body["temperature"] = 0
	}
	if limit := a.Limit(req); limit > 0 {
		// The older spelling goes first: a server that lacks the newer one ignores it silently.
		if a.Use(maxTokens) {
			body["max_tokens"] = limit
		} else {
			body["max_completion_tokens"] = limit
		}
	}
	if len(req.Tools) > 0 && (len(req.Format) == 0 || a.Use(formatWithTools)) {
		addChatTools(a, body, req)
	}
	if len(req.Format) > 0 && !addChatFormat(a, body, req.Format) {
		req.Messages = provider.AskForFormat(req.Messages, req.Format)
	}
	body["messages"] = chatMessages(a, req.Messages)
	if !a.HasParams() { // the operator wrote them for this API
		a.Use(chatCompletions)
	}
	reply := &chatReply{attempt: a, atIndex: map[int]*partialCall{}}
	return provider.Exchange{Path: "chat/completions", Body: body, Read: reader(reply)} //nolint:bodyclose // the caller of Read closes it
}

func addChatTools(a *provider.Attempt, body object, req llm.Request) {
	var tools []object
	for _, tool := range a.Tools(req) {
		function := object{"name": tool.Name, "description": tool.Description, "parameters": tool.Params}
		tools = append(tools, object{"type": "function", "function": function})
	}
	if tools == nil {
		return
	}
	body["tools"] = tools
	if !a.Use(reasoningWithTools) {
		body["reasoning_effort"] = "none"
	}
	if len(req.Format) > 0 && a.Use(toolChoice) {
		body["tool_choice"] = "none"
	}
}

// addChatFormat asks for as much of a format as the server takes, and reports whether that is its schema.
func addChatFormat(a *provider.Attempt, body object, format json.RawMessage) bool {
	// OpenAI's strict mode would refuse any schema with an optional property.
	described := object{"name": "reply", "schema": format}
	if !a.Use(looseFormat) {
		described["strict"], described["schema"] = true, schema.Strict(format)
	}
	if a.Constrain(format) {
		body["response_format"] = object{"type": "json_schema", "json_schema": described}
		return true
	}
	if schema.OfObject(format) && a.Use(jsonMode) {
		body["response_format"] = object{"type": "json_object"}
	}
	return false
}
