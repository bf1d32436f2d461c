package anthropic

import (
	"cmp"
	"context"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/schema"
)

// The API wants a limit on every reply. Every model allows the short one.
const (
	usualLimit = 32_000
	shortLimit = 4096
)

var (
	longReply = provider.Feature{Name: "a long reply", Refusal: `max_tokens: \d+ >|range of max_tokens`}
	// A budget for thinking, which the operator may have set, must fit in the limit.
	ownLimit   = provider.Feature{Name: "a limit of its own", Refusal: `must be greater than .?thinking`}
	caching    = provider.Feature{Name: "cache_control", Refusal: `cache_control`}
	toolChoice = provider.Feature{Name: "tool_choice", Refusal: `tool_choice`}
)

func exchange(_ context.Context, a *provider.Attempt, req llm.Request) provider.Exchange {
	body := object{"model": a.Model(), "stream": true, "max_tokens": limit(a, req)}
	if a.Greedy(req) {
		body["temperature"] = 0
	}
	var p prompt
	for _, tool := range a.Tools(req) {
		p.tools = append(p.tools, object{
			"name": tool.Name, "description": tool.Description, "input_schema": tool.Params,
		})
	}
	if p.tools != nil {
		body["tools"] = p.tools
		if len(req.Format) > 0 && a.Use(toolChoice) {
			body["tool_choice"] = object{"type": "none"}
		}
	}
	if a.Constrain(req.Format) {
		body["output_config"] = object{"format": object{"type": "json_schema", "schema": schema.Strict(req.Format)}}
	} else if len(req.Format) > 0 {
		req.Messages = provider.AskForFormat(req.Messages, req.Format)
	}
	p.write(a, req.Messages)
	if a.Use(caching) {
		p.markForCache()
	}
	if p.system != nil {
		body["system"] = p.system
	}
	body["messages"] = p.turns
	reply := &reply{attempt: a, prefix: p.prefix}
	return provider.Exchange{Path: "messages", Body: body, Read: reply.read}
}

func limit(a *provider.Attempt, req llm.Request) int {
	longest := cmp.Or(a.LongestReply(), usualLimit)
	if !a.Use(longReply) {
		longest = shortLimit
	}
	if req.MaxTokens > 0 && a.Use(ownLimit) {
		return min(a.Limit(req), longest)
	}
	return min(usualLimit, longest)
}
