package tool

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Tell is Describe for people: Run ship with zip code “1”, rows 1 and 4 more.
func (t *Tool) Tell(raw json.RawMessage) string {
	if t.Sentence != nil {
		return t.Sentence(raw)
	}
	if values := t.Params.Tell(raw); values != "" {
		return "Run " + t.Name + " with " + values
	}
	return "Run " + t.Name
}

// Tell words the first few values of a call for people. It is empty if there are none.
func (s *Schema) Tell(raw json.RawMessage) string {
	const mostShown = 4
	args, _ := DecodeArgs(raw)
	var labels []string
	items := map[string][]any{}
	for _, field := range s.Fields(args) {
		if field.Value == nil || len(field.Path) == 0 {
			continue
		}
		label, index := labelOf(field.Path)
		if items[label] == nil {
			labels = append(labels, label)
		}
		if len(items[label]) <= index { // a record in a list goes by its first value
			items[label] = append(items[label], field.Value)
		}
	}
	var parts []string
	for _, label := range labels[:min(len(labels), mostShown)] {
		parts = append(parts, label+" "+tellItems(items[label]))
	}
	if len(labels) > mostShown {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}

// labelOf words a path as far as its first list, and gives the place in that list.
func labelOf(path Path) (label string, index int) {
	for _, part := range path {
		name, isName := part.(string)
		if !isName {
			index, _ = part.(int)
			break
		}
		label += " " + strings.ReplaceAll(name, "_", " ")
	}
	return strings.TrimPrefix(label, " "), index
}

func tellItems(items []any) string {
	switch len(items) {
	case 1:
		return tellValue(items[0])
	case 2:
		return tellValue(items[0]) + " and " + tellValue(items[1])
	}
	return fmt.Sprintf("%s and %d more", tellValue(items[0]), len(items)-1)
}

func tellValue(value any) string {
	const longest = 40
	switch value := value.(type) {
	case []any, map[string]any:
		return "empty" // only an empty one is a leaf
	case string:
		if short := fmt.Sprintf("%.*s", longest, value); short != value {
			value = short + "…"
		}
		return "“" + value + "”"
	}
	return fmt.Sprint(value)
}
