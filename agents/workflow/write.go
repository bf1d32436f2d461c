package workflow

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
