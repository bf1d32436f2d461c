package workflow

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/agents/tool"
)

// Value is JSON whose strings may hold ${{ expressions }}, or else the name of a Go function.
type Value struct {
	function string
	source   json.RawMessage
	// tree is source with each string that has an expression replaced by a *template.
	tree any

	// line is where the value is in its file, and lines where each of its keys is.
	line  int
	lines map[string]int
}

// NewValue compiles the expressions in a value that JSON can hold.
func NewValue(value any) (*Value, error) {
	source, err := tool.Encode(value)
	if err != nil {
		return nil, err
	}
	v := &Value{source: source}
	if v.tree, err = decode(source); err == nil {
		v.tree, err = mapLeaves(v.tree, compileLeaf)
	}
	return v, err
}

// FuncValue is what the named one of Definition.Functions returns. The function must be quick, and have no effect.
func FuncValue(name string) *Value { return &Value{function: name} }

// Escape writes a text so that a Value gives it back as it is.
func Escape(text string) string {
	return strings.ReplaceAll(text, opening, opening+" '"+opening+"' "+closing)
}

// String is the value as it was written.
func (v *Value) String() string {
	switch {
	case v == nil:
		return ""
	case v.function != "":
		return v.function + "()"
	}
	return tool.Text(v.source)
}

type storedValue struct {
	Function string          `json:"go,omitempty"`
	Source   json.RawMessage `json:"is,omitempty"`
}

// MarshalJSON gives the value as it was written.
func (v *Value) MarshalJSON() ([]byte, error) { return tool.Encode(storedValue{v.function, v.source}) }

// UnmarshalJSON compiles what MarshalJSON gave.
func (v *Value) UnmarshalJSON(data []byte) error {
	var stored storedValue
	if err := json.Unmarshal(data, &stored); err != nil || stored.Function != "" {
		v.function = stored.Function
		return err
	}
	compiled, err := NewValue(stored.Source)
	if err == nil {
		*v = *compiled
	}
	return err
}

// Evaluate gives the value in a scope. What an expression yields is data, and is never evaluated again.
func (v *Value) Evaluate(scope *Scope) (json.RawMessage, error) {
	switch {
	case v == nil:
		return nil, nil
	case v.function != "":
		return scope.Call(v.function, scope.Arguments)
	}
	result, err := mapLeaves(v.tree, func(leaf any) (any, error) {
		if t, ok := leaf.(*template); ok {
			return t.evaluate(scope)
		}
		return leaf, nil
	})
	if err != nil {
		return nil, err
	}
	return tool.Encode(result)
}

// Uses is what a value is made of.
type Uses struct {
	// Steps are the ids of the steps whose results it reads.
	Steps []string
	// Input names the fields of the input that it reads. The empty name stands for any.
	Input []string
	// Other reports that it reads an item, the state or a function.
	Other bool
}

// UsesAt says what the part of the value at a path is made of.
func (v *Value) UsesAt(path tool.Path) (uses Uses) {
	if v == nil || v.function != "" {
		return Uses{Other: v != nil}
	}
	at := v.tree
	for _, part := range path {
		switch inner := at.(type) {
		case map[string]any:
			at = inner[fmt.Sprint(part)]
		case []any:
			if index, ok := part.(int); ok && index < len(inner) {
				at = inner[index]
			}
		}
	}
	for _, ref := range referencesIn(at) {
		switch ref[0] {
		case varSteps:
			uses.Steps = append(uses.Steps, ref[1])
		case varInput:
			field := ""
			if len(ref) > 1 {
				field = ref[1]
			}
			uses.Input = append(uses.Input, field)
		default:
			uses.Other = true
		}
	}
	return uses
}

func referencesIn(tree any) (found []reference) {
	_, _ = mapLeaves(tree, func(leaf any) (any, error) { // it cannot fail
		if t, ok := leaf.(*template); ok {
			for _, e := range t.expressions {
				found = append(found, e.references...)
			}
		}
		return leaf, nil
	})
	return found
}

// mapLeaves copies a JSON tree, with each leaf replaced.
func mapLeaves(tree any, replace func(any) (any, error)) (_ any, err error) {
	switch v := tree.(type) {
	case map[string]any:
		object := make(map[string]any, len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if object[name], err = mapLeaves(v[name], replace); err != nil {
				return nil, err
			}
		}
		return object, nil
	case []any:
		list := make([]any, len(v))
		for i := range v {
			if list[i], err = mapLeaves(v[i], replace); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return replace(tree)
}

func decode(raw json.RawMessage) (value any, err error) {
	if len(raw) > 0 {
		err = tool.Decode(raw, &value)
	}
	return value, err
}
