package ollama

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	rewrite "signoff/agents/llm/internal/schema"
)

// maxInlined bounds the growth of a schema whose definitions use each other many times.
const maxInlined = 200

// keywords is one schema. A boolean schema has none.
type keywords map[string]json.RawMessage

// narrower rewrites a JSON Schema in the few keywords that Ollama keeps. The
// result only informs the model: calls are checked against the original.
type narrower struct {
	root    json.RawMessage
	inlined int
}

func parameters(schema json.RawMessage) (api.ToolFunctionParameters, error) {
	if len(schema) > 0 && !json.Valid(schema) {
		return api.ToolFunctionParameters{}, fmt.Errorf("%.100q is not JSON", schema)
	}
	root := (&narrower{root: schema}).property(schema, []string{"#"})
	if root.Properties == nil {
		root.Properties = api.NewToolPropertiesMap()
	}
	return api.ToolFunctionParameters{Type: "object", Required: root.Required, Properties: root.Properties}, nil
}

// read decodes a keyword. One of the wrong type tells the model nothing, like an absent one.
func read[T any](value json.RawMessage) T {
	var decoded T
	_ = json.Unmarshal(value, &decoded)
	return decoded
}

// property converts a schema. open holds the references being inlined, so that a recursive one ends.
func (n *narrower) property(schema json.RawMessage, open []string) api.ToolProperty {
	var property api.ToolProperty
	merged := keywords{}
	n.gather(&property, merged, schema, open)
	property.Type = read[api.PropertyType](merged["type"])
	for _, value := range read[[]json.RawMessage](merged["enum"]) {
		property.Enum = append(property.Enum, value)
	}
	if value, ok := merged["const"]; ok {
		property.Enum = []any{value}
	}
	property.Description = describe(merged)
	return property
}

// gather adds a schema's subschemas to property and its keywords to merged,
// after those of the schemas that it refers to.
func (n *narrower) gather(property *api.ToolProperty, merged keywords, schema json.RawMessage, open []string) {
	own := read[keywords](schema)
	if ref := read[string](own["$ref"]); strings.HasPrefix(ref, "#") {
		target := rewrite.Resolve(n.root, ref)
		if slices.Contains(open, ref) || n.inlined >= maxInlined {
			merged["type"] = read[keywords](target)["type"]
		} else {
			n.inlined++
			n.gather(property, merged, target, append(slices.Clip(open), ref))
		}
	}
	for _, part := range read[[]json.RawMessage](own["allOf"]) {
		n.gather(property, merged, part, open)
	}
	maps.Copy(merged, own)

	for _, choice := range slices.Concat(read[[]json.RawMessage](own["anyOf"]), read[[]json.RawMessage](own["oneOf"])) {
		property.AnyOf = append(property.AnyOf, n.property(choice, open))
	}
	if items, ok := own["items"]; ok {
		property.Items = n.property(items, open)
	}
	property.Required = append(property.Required, read[[]string](own["required"])...)
	for field := read[*members](own["properties"]).Oldest(); field != nil; field = field.Next() {
		if property.Properties == nil {
			property.Properties = api.NewToolPropertiesMap()
		}
		property.Properties.Set(field.Key, n.property(field.Value, open))
	}
}

// describe appends to the description the constraints that Ollama would drop.
func describe(schema keywords) string {
	var notes []string
	for _, keyword := range []string{
		"format", "pattern", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "default",
	} {
		var value bytes.Buffer
		if json.Compact(&value, schema[keyword]) == nil {
			notes = append(notes, keyword+" "+value.String())
		}
	}
	description := read[string](schema["description"])
	if len(notes) == 0 {
		return description
	}
	return strings.TrimSpace(description + " (" + strings.Join(notes, ", ") + ")")
}
