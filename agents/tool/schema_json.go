package tool

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// MarshalJSON gives the whole schema, with Signoff's keywords.
func (s *Schema) MarshalJSON() ([]byte, error) { return s.whole, nil }

// UnmarshalJSON reads a schema. Properties keep their order, and the integers of
// an enum or const keep all 64 bits.
func (s *Schema) UnmarshalJSON(data []byte) error {
	var root jsonschema.Schema
	if err := json.Unmarshal(data, &root); err != nil {
		return err
	}
	restore(&root, data)
	parsed, err := NewSchema(&root)
	if err == nil {
		*s = *parsed
	}
	return err
}

// restore puts back what the library's decoder lost of raw.
func restore(schema *jsonschema.Schema, raw json.RawMessage) {
	if schema == nil {
		return
	}
	_, keywords := members(raw)
	var enum []any
	if Decode(keywords["enum"], &enum) == nil && enum != nil {
		schema.Enum, _ = withGoNumbers(enum).([]any)
	}
	var constant any
	if Decode(keywords["const"], &constant) == nil {
		schema.Const = new(withGoNumbers(constant))
	}
	schema.PropertyOrder, _ = members(keywords["properties"])

	for keyword, inner := range map[string]*jsonschema.Schema{
		"items": schema.Items, "additionalProperties": schema.AdditionalProperties, "contains": schema.Contains,
		"not": schema.Not, "if": schema.If, "then": schema.Then, "else": schema.Else,
	} {
		restore(inner, keywords[keyword])
	}
	for keyword, named := range map[string]map[string]*jsonschema.Schema{
		"properties": schema.Properties, "patternProperties": schema.PatternProperties, "$defs": schema.Defs, "definitions": schema.Definitions,
	} {
		_, sources := members(keywords[keyword])
		for name, inner := range named {
			restore(inner, sources[name])
		}
	}
	for keyword, listed := range map[string][]*jsonschema.Schema{
		"allOf": schema.AllOf, "anyOf": schema.AnyOf, "oneOf": schema.OneOf, "prefixItems": schema.PrefixItems, "items": schema.ItemsArray,
	} {
		var sources []json.RawMessage
		if json.Unmarshal(keywords[keyword], &sources) == nil && len(sources) == len(listed) {
			for i, inner := range listed {
				restore(inner, sources[i])
			}
		}
	}
}

// members reads an object's names in order, and their values. Anything else has none.
func members(raw json.RawMessage) (names []string, values map[string]json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil, nil
	}
	values = map[string]json.RawMessage{}
	for decoder.More() {
		token, _ := decoder.Token()
		name, isName := token.(string)
		var value json.RawMessage
		if !isName || decoder.Decode(&value) != nil {
			break
		}
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = value
	}
	return slices.Clip(names), values
}
