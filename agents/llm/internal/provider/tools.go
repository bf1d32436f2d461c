package provider

import (
	"fmt"
	"log/slog"
	"regexp"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/schema"
)

// richSchemas is blamed when a server objects to a schema and does not say whose.
var richSchemas = Feature{Name: "rich schemas", Refusal: `schema`, Transient: true}

// Tools gives the tools in a form that the server takes, so that one odd schema does not fail every request.
// A tool whose schema is refused is offered with a plain one, and if that is refused too, not at all.
func (a *Attempt) Tools(req llm.Request) []llm.Tool {
	var offered []llm.Tool
	for _, tool := range req.Tools {
		params, whole := schema.Params(tool.Params)
		name, refusal := tool.Name+" "+Digest(tool.Params), refusalOf(tool.Name, len(offered))
		if a.Refuses(richSchemas) || !a.Use(Feature{Name: "the schema of " + name, Refusal: refusal}) {
			params, whole = schema.Plain(params), false
			plain := Feature{Name: "the tool " + name, Refusal: refusal}
			if !a.Use(plain) {
				if !a.model.learned(plain.Name) {
					slog.Warn("a model refuses a tool's schema, so it is not offered",
						"model", a.Model(), "tool", tool.Name)
				}
				continue
			}
		}
		if !whole && len(tool.Params) > 0 {
			tool.Description += "\nIts arguments must fit this JSON Schema: " + string(tool.Params)
		}
		tool.Params = params
		offered = append(offered, tool)
	}
	return offered
}

// refusalOf matches the ways in which OpenAI, Anthropic and Gemini point at a tool, by name or by place.
func refusalOf(name string, place int) string {
	return fmt.Sprintf(`(schema|parameters) (for|of) (function|tool) \W?%[1]s[^\w-]|\W%[1]s\W functionDeclaration|`+
		`function_declarations\[%[2]d\]|tools[.\[]%[2]d\]?\.(custom|input_schema|function|parameters)\b`,
		regexp.QuoteMeta(name), place)
}

// NineCharacterID is the only form of a call's id that Mistral takes. Every provider takes it.
var NineCharacterID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

// UsualID is the form of a call's id that OpenAI and Anthropic take.
var UsualID = regexp.MustCompile(`^[\w-]{1,40}$`)

var notInName = regexp.MustCompile(`[^\w-]`)

// MendCalls gives earlier calls ids that are distinct and match valid, and names that a tool could have: a model
// may have made one up. Later messages never change what earlier ones get, so cached prefixes hold.
func MendCalls(messages []llm.Message, valid *regexp.Regexp) []llm.Message {
	messages = slices.Clone(messages)
	taken, unanswered := map[string]bool{}, map[string][]string{}
	for i := range messages {
		message := &messages[i]
		if ids := unanswered[message.CallID]; message.Role == llm.Result && len(ids) > 0 {
			unanswered[message.CallID], message.CallID = ids[1:], ids[0]
		}
		message.Calls = slices.Clone(message.Calls)
		for j := range message.Calls {
			call := &message.Calls[j]
			id := call.ID
			for taken[id] || !valid.MatchString(id) {
				id = Digest([]byte(id))[:9]
			}
			taken[id], unanswered[call.ID] = true, append(unanswered[call.ID], id)
			call.ID, call.Name = id, fmt.Sprintf("%.64s", notInName.ReplaceAllString(call.Name, "_"))
		}
	}
	return messages
}
