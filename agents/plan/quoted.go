package plan

import (
	"fmt"
	"slices"
	"strings"

	"signoff/agents/tool"
)

// invented lists the quoted values that only the model vouches for. An optional one that is blank names nothing, and stays.
func (c checker) invented(t *tool.Tool, args map[string]any, settled map[string]bool) (invented []tool.Field) {
	fields := given(t, args)
	records := map[string][]tool.Field{}
	for _, field := range fields {
		records[recordOf(field)] = append(records[recordOf(field)], field)
	}
	for _, field := range fields {
		meant := isBlank(field.Value) && (field.Value != "" || !field.Required && !inList(field))
		if !field.Quoted || settled[paramOf(field.Path)] || meant {
			continue
		}
		if c.sources.of(field) == FromModel || c.borrowed(field, records[recordOf(field)]) {
			invented = append(invented, field)
		}
	}
	return invented
}

// leaveOut removes invented values from args. It also returns those without which the job would be another one.
func (c checker) leaveOut(t *tool.Tool, args map[string]any, invented []tool.Field) (leftOut []Value, needed []tool.Field) {
	for _, field := range invented {
		leftOut = append(leftOut, Value{Path: wayBack(args, field.Path), Value: field.Value})
	}
	var filters []tool.Field
	for _, field := range slices.Backward(invented) {
		left := remove(args, field.Path)
		narrows := field.Filter && !t.ReadOnly
		switch {
		case inList(field) && (left == 0 || c.sources.resembles(field.Value)):
			needed = append(needed, field)
		case !inList(field) && (field.Required || narrows && c.sources.resembles(field.Value)):
			needed = append(needed, field)
		case narrows:
			filters = append(filters, field)
		}
	}
	if !identified(t, args) {
		needed = append(needed, filters...)
	}
	slices.Reverse(needed)
	return leftOut, needed
}

// Identifies is a keyword for a quoted parameter's schema. Set to true, it
// promises that the parameter picks each record by itself, and that the tool
// asks where it cannot. Leaving out a filter beside it then widens nothing.
const Identifies = "identifies"

func identified(t *tool.Tool, args map[string]any) bool {
	for name, property := range t.Params.Root().Properties {
		if property.Extra[Identifies] == true && args[name] != nil && !isBlank(args[name]) {
			return true
		}
	}
	return false
}

func recordOf(field tool.Field) string { return field.Path[:len(field.Path)-1].String() }

func inList(field tool.Field) bool {
	_, isIndex := field.Path[len(field.Path)-1].(int)
	return isIndex
}

// wayBack is the path that puts a value back. For an item of a list it lies
// past the end, so that it appends and overwrites no item that moved up.
func wayBack(args map[string]any, path tool.Path) tool.Path {
	last := len(path) - 1
	index, isIndex := path[last].(int)
	if !isIndex {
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
