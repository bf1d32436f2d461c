package tool

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Field is one value of a call, or a declared place that has none.
type Field struct {
	Path Path
	// Value is nil where the call gives none.
	Value any
	// Schema is empty for a value that nothing declares.
	Schema *jsonschema.Schema
	// Required is relative to the object that holds the field.
	Required bool
	// Quoted values may not come from a model alone.
	Quoted bool
	// Filter values narrow a call, so leaving one out widens its effect.
	Filter bool
	// Hidden values are not offered to models.
	Hidden bool
}

// Fields lists the leaves of args in declared order, with the declared
// properties that args lacks. An empty list or object is a leaf.
func (s *Schema) Fields(args map[string]any) []Field {
	if len(args) == 0 && len(s.root.Properties) == 0 {
		return nil
	}
	return appendLeaves(nil, Field{Value: args, Schema: s.root})
}

func appendLeaves(leaves []Field, field Field) []Field {
	before := len(leaves)
	switch value := field.Value.(type) {
	case map[string]any:
		for _, name := range propertyNames(field.Schema) {
			required := slices.Contains(field.Schema.Required, name)
			leaves = appendLeaves(leaves, field.child(name, value[name], field.Schema.Properties[name], required))
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if field.Schema.Properties[name] == nil {
				leaves = appendLeaves(leaves, field.child(name, value[name], field.Schema.AdditionalProperties, false))
			}
		}
	case []any:
		for index, item := range value {
			leaves = appendLeaves(leaves, field.child(index, item, field.Schema.Items, field.Required))
		}
	}
	if len(leaves) == before {
		return append(leaves, field)
	}
	return leaves
}

func (f Field) child(part, value any, schema *jsonschema.Schema, required bool) Field {
	if schema == nil {
		schema = &jsonschema.Schema{}
	}
	return Field{
		Path: f.Path.with(part), Value: value, Schema: schema, Required: required,
		Quoted: f.Quoted || marked(schema, markQuoted),
		Filter: f.Filter || marked(schema, markFilter),
		Hidden: f.Hidden || marked(schema, markHidden),
	}
}
