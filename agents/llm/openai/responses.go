package openai

import (
	"context"
	"encoding/json"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
)

// leastLimit is the lowest max_output_tokens that OpenAI accepts.
const leastLimit = 16

var (
	cacheKey           = provider.Feature{Name: "prompt_cache_key", Refusal: `prompt_cache_key`}
	encryptedReasoning = provider.Feature{
		Name:    "encrypted reasoning",
		Refusal: `encrypted.content is not supported|(parameter|field|argument).{0,20}\Winclude\W`,
	}
	// Reasoning cannot be read back under another account's key.
	earlierReasoning = provider.Feature{
		Name: "earlier reasoning", Refusal: `encrypted.content|\brs_|type .reasoning.`, Transient: true,
	}
)

// responsesEcho is what the model needs back with a reply, since the server is told to store nothing.
type responsesEcho struct {
	Origin    string            `json:"origin"`
	Reasoning []json.RawMessage `json:"reasoning_items,omitempty"`
	// Phase tells a remark on the way from a final answer.
	Phase string `json:"phase,omitempty"`
}

// responsesExchange puts a request to the Responses API.
func responsesExchange(ctx context.Context, a *provider.Attempt, req llm.Request) provider.Exchange {
	body := object{"model": a.Model(), "stream": true, "store": false}
	if a.Use(encryptedReasoning) {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if thread := llm.Affinity(ctx); thread != "" && a.Use(cacheKey) {
		body["prompt_cache_key"] = provider.Digest([]byte(thread))
	}
	if a.Greedy(req) {
		body["temperature"] = 0
	}
	if limit := a.Limit(req); limit > 0 {
		body["max_output_tokens"] = max(limit, leastLimit)
	}
	var tools []object
	for _, tool := range a.Tools(req) {
		// Unless told otherwise, this API makes a schema strict, and so every optional property required.
		tools = append(tools, object{
			"type": "function", "name": tool.Name, "description": tool.Description, "parameters": tool.Params,
			"strict": false,
		})
	}
	if tools != nil {
		body["tools"] = tools
		if len(req.Format) > 0 && a.Use(toolChoice) {
			body["tool_choice"] = "none"
		}
	}
	if a.Constrain(req.Format) {
		format := object{"type": "json_schema", "name": "reply", "schema": req.Format, "strict": false}
		body["text"] = object{"format": format}
	} else if len(req.Format) > 0 {
		req.Messages = provider.AskForFormat(req.Messages, req.Format)
	}
	input := []any{}
	for _, message := range provider.MendCalls(req.Messages, provider.UsualID) {
		input = append(input, inputItems(a, message)...)
	}
	body["input"] = input
	return provider.Exchange{Path: "responses", Body: body, Read: reader(&responsesReply{attempt: a})} //nolint:bodyclose // the caller of Read closes it
}

func inputItems(a *provider.Attempt, from llm.Message) []any {
	if from.Role == llm.Result {
		return []any{object{"type": "function_call_output", "call_id": from.CallID, "output": from.Text}}
	}
	if from.Role == llm.Assistant && from.Text == "" && len(from.Calls) == 0 {
		return nil // reasoning is refused without the item that followed it
	}
	var items []any
	echo := provider.ReadEcho[responsesEcho](a, from.Echo)
	if echo.Reasoning != nil && a.Use(earlierReasoning) {
		for _, item := range echo.Reasoning {
			items = append(items, item)
		}
	}
	if from.Text != "" || len(from.Calls) == 0 {
		message := object{"type": "message", "role": from.Role, "content": from.Text}
		if echo.Phase != "" {
			message["phase"] = echo.Phase
		}
		items = append(items, message)
	}
	for _, call := range from.Calls {
		items = append(items, object{
			"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": string(call.Args),
		})
	}
	return items
}
