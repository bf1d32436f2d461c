package plan

import (
	"fmt"
	"slices"
	"strings"

	"signoff/agents/tool"
)

// leaveOut removes from args the quoted values that only the model vouches for.
// It also returns those without which the job would be another one.
func (c checker) leaveOut(t *tool.Tool, args map[string]any, settled map[string]bool) (leftOut []Value, needed []tool.Field) {
	var invented []tool.Field
	for _, field := range given(t, args) {
		if field.Quoted && !settled[paramOf(field.Path)] && c.sources.of(field) == FromModel && !isEmptyHolder(field.Value) {
			invented = append(invented, field)
			leftOut = append(leftOut, Value{Path: wayBack(args, field.Path), Value: field.Value})
		}
	}
	for _, field := range slices.Backward(invented) {
		essential := field.Required
		left := remove(args, field.Path)
		if _, inList := field.Path[len(field.Path)-1].(int); inList {
			essential = left == 0 || c.sources.resembles(field.Value)
		}
		if essential || field.Filter && !t.ReadOnly {
			needed = append(needed, field)
		}
	}
	slices.Reverse(needed)
	return leftOut, needed
}

func isEmptyHolder(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

// wayBack is the path that puts a value back. For an item of a list it lies
// past the end, so that it appends and overwrites no item that moved up.
func wayBack(args map[string]any, path tool.Path) tool.Path {
	last := len(path) - 1
	index, inList := path[last].(int)
	if !inList {
		return path
	}
	list, _ := valueAt(args, path[:last]).([]any)
	return append(slices.Clone(path[:last]), len(list)+index)
}

func questionAbout(fields []tool.Field) string {
	const mostAsked = 3
	var questions []string
	for _, field := range fields[:min(len(fields), mostAsked)] {
		questions = append(questions, askFor(field))
	}
	return strings.Join(questions, " ")
}

func askFor(field tool.Field) string {
	var name string
	for _, part := range field.Path {
		if key, ok := part.(string); ok {
			name = strings.ReplaceAll(key, "_", " ")
		}
	}
	if field.Value == "" {
		return fmt.Sprintf("Which %s do you mean?", name)
	}
	return fmt.Sprintf("Which %s do you mean? The model wrote “%s”, which you did not give.", name, shorten(textOf(field.Value), 80))
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
