// Package schema rewrites JSON Schemas into forms that hosted providers accept, and keeps the order of their
// properties. A result only informs the model: calls and answers are checked against the original.
package schema

import (
	"encoding/json"
	"slices"

	orderedmap "github.com/wk8/go-ordered-map/v2"
)

// members is a JSON object that keeps its order, and the text of its values.
type members = orderedmap.OrderedMap[string, json.RawMessage]

// read decodes a keyword. One of the wrong type tells the model nothing, like an absent one.
func read[T any](value json.RawMessage) T {
	var decoded T
	_ = json.Unmarshal(value, &decoded)
	return decoded
}

// object gives no members for anything that is not an object.
func object(value json.RawMessage) *members {
	decoded := orderedmap.New[string, json.RawMessage]()
	if !isObject(value) || json.Unmarshal(value, decoded) != nil {
		return orderedmap.New[string, json.RawMessage]()
	}
	return decoded
}

func isObject(value json.RawMessage) bool {
	for _, b := range value {
		if b > ' ' {
			return b == '{'
		}
	}
	return false
}

// encode is for values made of valid JSON, which always encode.
func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// types reads the keyword type, which is one name or a list.
func types(schema *members) []string {
	if name := read[string](schema.Value("type")); name != "" {
		return []string{name}
	}
	return read[[]string](schema.Value("type"))
}

// OfObject reports whether only a JSON object can fit the schema.
func OfObject(schema json.RawMessage) bool {
	return slices.Equal(types(object(schema)), []string{"object"})
}

// rewrite applies change to a schema and to every schema in it, innermost first.
func rewrite(value json.RawMessage, change func(*members)) json.RawMessage {
	if list := read[[]json.RawMessage](value); list != nil {
		for i, item := range list {
			list[i] = rewrite(item, change)
		}
		return encode(list)
	}
	if !isObject(value) {
		return value
	}
	schema := object(value)
	for keyword := schema.Oldest(); keyword != nil; keyword = keyword.Next() {
		switch keyword.Key {
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf":
			keyword.Value = rewrite(keyword.Value, change)
		case "properties", "patternProperties", "$defs", "definitions":
			named := object(keyword.Value)
			for member := named.Oldest(); member != nil; member = member.Next() {
				member.Value = rewrite(member.Value, change)
			}
			keyword.Value = encode(named)
		}
	}
	change(schema)
	return encode(schema)
}
