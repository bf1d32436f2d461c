package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

var (
	plainWord   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_./-]*$`)
	specialWord = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
)

// Write spells decoded JSON as YAML on one line. Any text but a plain word is quoted,
// so that none is read back as something else; Go's escapes are all YAML's too.
func Write(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		if plainWord.MatchString(v) && !specialWord.MatchString(v) {
			return v
		}
		return strconv.Quote(v)
	case json.Number:
		if mantissa, exponent, ok := strings.Cut(strings.ToLower(v.String()), "e"); ok && !strings.Contains(mantissa, ".") {
			return mantissa + ".0e" + exponent // without a point, YAML reads it as text
		}
	case []any:
		for _, item := range v {
			parts = append(parts, Write(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		return "{" + strings.Join(entries(v), ", ") + "}"
	}
	return fmt.Sprint(value)
}

// WriteBlock spells an object to follow a key's colon, with one entry a line.
func WriteBlock(object map[string]any, indent string) string {
	if len(object) == 0 {
		return " {}"
	}
	return "\n" + indent + strings.Join(entries(object), "\n"+indent)
}

func entries(object map[string]any) (written []string) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		written = append(written, Write(key)+": "+Write(object[key]))
	}
	return written
}

// EscapeAll copies an object, with Escape applied to each text in it.
func EscapeAll(object map[string]any) map[string]any {
	escaped, _ := mapLeaves(object, func(leaf any) (any, error) { // it cannot fail
		if text, ok := leaf.(string); ok {
			return Escape(text), nil
		}
		return leaf, nil
	})
	return escaped.(map[string]any)
}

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
