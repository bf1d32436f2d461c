package workflow

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Given is a value that a call had. Schema is its parameter's, or for a list, that of its items.
type Given struct {
	Value  any
	Schema *jsonschema.Schema
}

// Declaration is the YAML of an input that takes values like this one.
func (g Given) Declaration() string {
	const longestExample = 60
	parts := g.keywords()
	example, isText := g.Value.(string)
	if !isText {
		example = Write(g.Value)
	}
	if strings.Contains(example, "\n") || isText && len(example) > longestExample {
		parts = append(parts, "format: multiline")
	} else if example != "" && len(example) <= longestExample {
		parts = append(parts, "description: "+Write("For example "+example))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (g Given) keywords() []string {
	kind := "object"
	switch v := g.Value.(type) {
	case string:
		kind = "string"
	case bool:
		kind = "boolean"
	case json.Number:
		if kind = "number"; g.Schema.Type != kind && !strings.ContainsAny(v.String(), ".eE") {
			kind = "integer"
		}
	case []any:
		if len(v) == 0 {
			return []string{"type: array"}
		}
		return []string{"type: array", "items: {" + strings.Join(Given{v[0], g.Schema}.keywords(), ", ") + "}"}
	}
	keywords := []string{"type: " + cmp.Or(g.Schema.Type, kind)}
	if g.Schema.Enum != nil {
		keywords = append(keywords, "enum: "+Write(g.Schema.Enum))
	}
	return keywords
}
