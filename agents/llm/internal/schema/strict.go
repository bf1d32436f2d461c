package schema

import (
	"encoding/json"
	"slices"
	"strings"
)

var (
	strictKeywords = []string{
		"type", "description", "title", "properties", "required", "additionalProperties", "items",
		"enum", "const", "anyOf", "allOf", "$ref", "$defs", "definitions",
	}
	strictFormats = []string{
		"date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid",
	}
)

// Strict gives an answer's schema as Anthropic's grammars take it. Objects that list their properties are
// closed, and constraints such as minimum move into the description.
func Strict(schema json.RawMessage) json.RawMessage {
	return rewrite(schema, func(schema *members) {
		if schema.Value("oneOf") != nil && schema.Value("anyOf") == nil {
			choices, _ := schema.Delete("oneOf")
			schema.Set("anyOf", choices)
		}
		if schema.Value("properties") != nil {
			schema.Set("additionalProperties", encode(false))
		}
		kept := object(nil)
		var notes []string
		for keyword := schema.Oldest(); keyword != nil; keyword = keyword.Next() {
			knownFormat := keyword.Key == "format" && slices.Contains(strictFormats, read[string](keyword.Value))
			if knownFormat || slices.Contains(strictKeywords, keyword.Key) {
				kept.Set(keyword.Key, keyword.Value)
			} else if !strings.HasPrefix(keyword.Key, "$") {
				notes = append(notes, keyword.Key+" "+string(keyword.Value))
			}
		}
		if notes != nil {
			description := read[string](schema.Value("description")) + " (" + strings.Join(notes, ", ") + ")"
			kept.Set("description", encode(strings.TrimSpace(description)))
		}
		*schema = *kept
	})
}
