package tool

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// Declared returns an object without the fields that the schema does not name, at any
// depth. An inner object whose schema names none is kept whole. A nil Schema keeps nothing.
func (s *Schema) Declared(raw json.RawMessage) (json.RawMessage, error) {
	args, err := DecodeArgs(raw)
	if err != nil || s == nil || len(s.root.Properties) == 0 {
		return json.RawMessage("{}"), err
	}
	dropUndeclared(args, s.root)
	return Encode(args)
}

func dropUndeclared(value any, schema *jsonschema.Schema) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			if schema.Items != nil {
				dropUndeclared(item, schema.Items)
			}
		}
	case map[string]any:
		for name, inner := range v {
			if property := schema.Properties[name]; property != nil {
				dropUndeclared(inner, property)
			} else if len(schema.Properties) > 0 {
				delete(v, name)
			}
		}
	}
}
