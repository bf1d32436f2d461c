package views

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/tool"
)

type inputKind int

const (
	textInput inputKind = iota
	// linesInput is a list of strings, one a line.
	linesInput
	choiceInput
	// jsonInput is a number, or whatever else is typed as JSON.
	jsonInput
)

// input is one control of a form made from a schema.
type input struct {
	tool.Field
	kind    inputKind
	text    string
	choices []string
}

func (in input) name() string { return "arg." + in.Path.String() }

// fallback tells what an empty control stands for, if the schema has a default.
func (in input) fallback() string {
	if in.Schema.Default == nil {
		return ""
	}
	return "Default: " + tool.Text(in.Schema.Default)
}

func (in input) multiline() bool {
	return in.kind == linesInput || in.Schema.Format == "multiline" || len(in.text) > 80 || strings.ContainsAny(in.text, "\r\n")
}

func formInputs(schema *tool.Schema, args map[string]any) (inputs []input) {
	args = maps.Clone(args)
	lists := map[string][]string{}
	for name, value := range args {
		if lines, ok := asLines(value); ok {
			lists[name], args[name] = lines, []any{} // an empty list is one field
		}
	}
	for _, field := range schema.Fields(args) {
		if len(field.Path) == 0 || field.Hidden && field.Value == nil {
			continue
		}
		in := input{Field: field, kind: jsonInput, text: valueText(field.Value)}
		_, isText := field.Value.(string)
		switch lines, isList := lists[field.Path.String()]; {
		case isList || field.Value == nil && takes(field.Schema, "array") && takes(field.Schema.Items, "string"):
			in.kind, in.text = linesInput, strings.Join(lines, "\n")
		case takes(field.Schema, "boolean"):
			in.kind, in.choices = choiceInput, []string{"true", "false"}
		case len(field.Schema.Enum) > 0:
			in.kind = choiceInput
			for _, choice := range field.Schema.Enum {
				in.choices = append(in.choices, valueText(choice))
			}
		case isText || field.Value == nil && takes(field.Schema, "string"):
			in.kind = textInput
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func takes(schema *jsonschema.Schema, kind string) bool {
	return schema != nil && (schema.Type == kind || slices.Contains(schema.Types, kind))
}

func asLines(value any) (lines []string, ok bool) {
	items, _ := value.([]any)
	for _, item := range items {
		line, _ := item.(string)
		if strings.TrimSpace(line) == "" || strings.ContainsAny(line, "\r\n") {
			return nil, false
		}
		lines = append(lines, line)
	}
	return lines, lines != nil
}

func valueText(value any) string {
	if value == nil {
		return ""
	}
	encoded, _ := tool.Encode(value) // it was decoded from JSON
	return tool.Text(encoded)
}

// UnixLines undoes what browsers do to the line ends of a form.
func UnixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// ReadArgs returns base with the changes that a person made in an ArgInputs form.
// A value that they did not touch keeps its exact bytes. One that they emptied is null.
func ReadArgs(schema *tool.Schema, base json.RawMessage, form url.Values) (json.RawMessage, error) {
	args, err := tool.DecodeArgs(base)
	if err != nil {
		return nil, err
	}
	for _, in := range formInputs(schema, args) {
		typed := UnixLines(form.Get(in.name()))
		if !form.Has(in.name()) || typed == UnixLines(in.text) {
			continue
		}
		value, err := in.read(typed)
		if err != nil {
			return nil, err
		}
		if in.Path.Set(args, value); value == nil {
			dropEmptiedItem(args, in.Path)
		}
	}
	return tool.Encode(withoutDropped(args))
}

func (in input) read(typed string) (any, error) {
	switch {
	case in.kind == textInput && (typed != "" || in.Required && len(in.Path) == 1):
		if crlf := strings.Count(in.text, "\r\n"); crlf > 0 && crlf == strings.Count(in.text, "\n") {
			return strings.ReplaceAll(typed, "\n", "\r\n"), nil
		}
		return typed, nil
	case strings.TrimSpace(typed) == "":
		return nil, nil
	case in.kind == linesInput:
		return slices.DeleteFunc(strings.Split(typed, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" }), nil
	case in.kind == choiceInput && slices.Contains(in.Schema.Enum, any(typed)):
		return typed, nil
	case json.Valid([]byte(typed)):
		return json.RawMessage(typed), nil
	case takes(in.Schema, "integer") || takes(in.Schema, "number"):
		return nil, fmt.Errorf("%s takes a number, such as 3, and %q is not one", in.Path, typed)
	}
	return nil, fmt.Errorf("%s takes JSON, and what it holds is not valid: check its quotes and brackets", in.Path)
}

// dropped stands for a list's item while the indexes of the others are still needed.
type dropped struct{}

// dropEmptiedItem marks an item of a top-level list once all of its fields are empty.
func dropEmptiedItem(args map[string]any, path tool.Path) {
	items, isList := args[fmt.Sprint(path[0])].([]any)
	if !isList || len(path) < 2 {
		return
	}
	index := path[1].(int)
	fields, _ := items[index].(map[string]any)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	if len(fields) == 0 {
		items[index] = dropped{}
	}
}

func withoutDropped(args map[string]any) map[string]any {
	for name, value := range args {
		if items, ok := value.([]any); ok {
			args[name] = slices.DeleteFunc(items, func(item any) bool { return item == dropped{} })
		}
	}
	return args
}

func decoded(raw json.RawMessage) map[string]any {
	args, _ := tool.DecodeArgs(raw) // arguments that are no object have no fields to show
	return args
}
