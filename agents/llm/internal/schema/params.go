package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Params gives a tool's schema as providers want it: an object at the top, with no choice of shapes there, and
// items for every array. whole is false if that lost a constraint.
func Params(schema json.RawMessage) (params json.RawMessage, whole bool) {
	root, whole := object(schema), true
	flat := flattener{root: schema, properties: object(nil), seen: map[string]bool{}}
	flat.add(root, true)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "enum", "const", "not"} {
		_, had := root.Delete(keyword)
		whole = whole && !had
	}
	root.Set("type", encode("object"))
	root.Set("properties", encode(flat.properties))
	if len(flat.required) > 0 {
		root.Set("required", encode(flat.required))
	} else {
		root.Delete("required")
	}
	return rewrite(encode(root), func(schema *members) {
		if slices.Contains(types(schema), "array") && schema.Value("items") == nil {
			schema.Set("items", json.RawMessage("{}"))
		}
	}), whole
}

// flattener gathers the properties of a schema and of those that it is made of.
type flattener struct {
	root       json.RawMessage
	properties *members
	required   []string
	// seen holds the references that were followed, so that a recursive one ends.
	seen map[string]bool
}

// add takes in a schema. One that is only a choice does not always apply, and so requires nothing.
func (f *flattener) add(schema *members, always bool) {
	for property := object(schema.Value("properties")).Oldest(); property != nil; property = property.Next() {
		value := property.Value
		if earlier := f.properties.Value(property.Key); earlier != nil && !bytes.Equal(earlier, value) {
			value = encode(map[string]any{"anyOf": []json.RawMessage{earlier, value}})
		}
		f.properties.Set(property.Key, value)
	}
	for _, name := range read[[]string](schema.Value("required")) {
		if always && !slices.Contains(f.required, name) {
			f.required = append(f.required, name)
		}
	}
	if ref := read[string](schema.Value("$ref")); strings.HasPrefix(ref, "#/") && !f.seen[ref] {
		f.seen[ref] = true
		f.add(object(Resolve(f.root, ref)), always)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, part := range read[[]json.RawMessage](schema.Value(keyword)) {
			f.add(object(part), always && keyword == "allOf")
		}
	}
}

// Resolve follows a JSON Pointer such as #/$defs/address.
func Resolve(root json.RawMessage, ref string) json.RawMessage {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, key := range strings.Split(ref, "/")[1:] {
		root = read[map[string]json.RawMessage](root)[unescape.Replace(key)]
	}
	return root
}

// Plain reduces a result of Params to names, types and descriptions, which every provider takes.
func Plain(params json.RawMessage) json.RawMessage {
	return rewrite(params, func(schema *members) {
		kinds := slices.DeleteFunc(types(schema), func(kind string) bool {
			return !slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean"}, kind)
		})
		properties := object(schema.Value("properties"))
		required := slices.DeleteFunc(read[[]string](schema.Value("required")), func(name string) bool {
			return properties.Value(name) == nil
		})
		plain := object(nil)
		if len(kinds) > 0 {
			plain.Set("type", encode(kinds[0]))
		}
		if description := read[string](schema.Value("description")); description != "" {
			plain.Set("description", encode(description))
		}
		if slices.Index(kinds, "array") == 0 {
			plain.Set("items", encode(object(schema.Value("items"))))
		}
		if slices.Index(kinds, "object") == 0 {
			for property := properties.Oldest(); property != nil; property = property.Next() {
				property.Value = encode(object(property.Value)) // true and false become {}
			}
			plain.Set("properties", encode(properties))
			if len(required) > 0 {
				plain.Set("required", encode(required))
			}
		}
		*schema = *plain
	})
}
