package eval

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode"

	"signoff/agents/tool"
)

// matches holds a value against a pattern. Null stands for absent, {one_of: [...]}
// offers choices, and {has: [...], lacks: [...]} looks for parts of a text.
// {lines: [...]} holds a text's lines against a pattern each, and {date: today} looks for the date.
// Texts compare without regard to case, spaces and punctuation.
func matches(pattern, value any) bool {
	switch p := pattern.(type) {
	case map[string]any:
		if choices, ok := p["one_of"].([]any); ok {
			return slices.ContainsFunc(choices, func(choice any) bool { return matches(choice, value) })
		}
		text, isText := value.(string)
		if lines, ok := p["lines"].([]any); ok && isText {
			return slices.EqualFunc(lines, filledLines(text), matches)
		}
		if p["date"] == "today" && isText {
			return namesDate(text, time.Now())
		}
		if p["has"] != nil || p["lacks"] != nil {
			holds := func(part any) bool { return strings.Contains(plain(text), plain(textOf(part))) }
			return isText && all(listOf(p["has"]), holds) && !slices.ContainsFunc(listOf(p["lacks"]), holds)
		}
		object, ok := value.(map[string]any)
		return ok && matchesObject(p, object)
	case []any:
		list, ok := value.([]any)
		return ok && slices.EqualFunc(p, list, matches)
	case string:
		text, ok := value.(string)
		return ok && plain(text) == plain(p)
	case json.Number:
		number, _ := value.(json.Number)
		want, _, err1 := big.ParseFloat(p.String(), 10, 128, big.ToNearestEven)
		got, _, err2 := big.ParseFloat(number.String(), 10, 128, big.ToNearestEven)
		return err1 == nil && err2 == nil && want.Cmp(got) == 0
	}
	return pattern == value
}

func matchesObject(pattern, object map[string]any) bool {
	for _, names := range []map[string]any{pattern, object} {
		for name := range names {
			if !matches(pattern[name], object[name]) {
				return false
			}
		}
	}
	return true
}

func filledLines(text string) (lines []any) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// textOf is for values that were decoded from JSON, which always encode.
func textOf(value any) string {
	raw, _ := tool.Encode(value)
	return tool.Text(raw)
}
