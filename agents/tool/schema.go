package tool

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Signoff's own keywords on a parameter. Each also covers what is inside it.
const (
	// markQuoted: a model may not make the value up.
	markQuoted = "quoted"
	// markFilter: leaving the value out would widen the call's effect.
	markFilter = "filter"
	// markHidden: the parameter is for Prepare and people, and models are not offered it.
	markHidden = "hidden"
)

// Schema is the JSON Schema of an object: a tool's parameters, or an agent's
// input or answer. It never changes once made.
type Schema struct {
	root     *jsonschema.Schema
	resolved *jsonschema.Resolved
	whole    json.RawMessage
	offered  json.RawMessage
	digest   string
}

// NewSchema takes over root, which must describe an object.
func NewSchema(root *jsonschema.Schema) (*Schema, error) {
	if root.Type != "object" {
		return nil, fmt.Errorf("parameters must form an object, not %q", root.Type)
	}
	resolved, err := root.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		return nil, err
	}
	s := &Schema{root: root, resolved: resolved}
	if s.whole, err = json.Marshal(root); err != nil {
		return nil, err
	}
	s.digest = fmt.Sprintf("%x", sha256.Sum256(s.whole))
	forModel := root.CloneSchemas()
	removeMarks(forModel)
	if forModel.Properties == nil {
		forModel.Properties = map[string]*jsonschema.Schema{}
	}
	s.offered, err = json.Marshal(forModel)
	return s, err
}

// SchemaFor derives a schema from a struct. A field is required unless its json
// tag has omitempty or omitzero; its jsonschema tag is its description; and its
// tool tag may list quoted, filter and hidden:
//
//	City string `json:"city,omitempty" jsonschema:"Only this city" tool:"quoted,filter"`
func SchemaFor[T any]() (*Schema, error) {
	root, err := jsonschema.For[T](nil)
	if err != nil {
		return nil, err
	}
	if err := applyTags(root, reflect.TypeFor[T]()); err != nil {
		return nil, err
	}
	return NewSchema(root)
}

// Offered is the schema that a model sees: no hidden parameters, and none of
// Signoff's keywords.
func (s *Schema) Offered() json.RawMessage { return s.offered }

// Digest is the same for equal schemas, and for no others.
func (s *Schema) Digest() string { return s.digest }

// Root is the schema's tree, for reading only.
func (s *Schema) Root() *jsonschema.Schema { return s.root }

func applyTags(schema *jsonschema.Schema, t reflect.Type) error {
	if schema == nil {
		return nil
	}
	// Go's nil would make every list and pointer nullable, which confuses small models.
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return applyTags(schema, t.Elem())
	case reflect.Slice, reflect.Array:
		return applyTags(schema.Items, t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			property := schema.Properties[cmp.Or(name, field.Name)]
			if property == nil {
				continue
			}
			if err := applyMarks(property, field); err != nil {
				return err
			}
			if err := applyTags(property, field.Type); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}

func applyMarks(property *jsonschema.Schema, field reflect.StructField) error {
	for _, mark := range strings.FieldsFunc(field.Tag.Get("tool"), func(r rune) bool { return r == ',' }) {
		if mark != markQuoted && mark != markFilter && mark != markHidden {
			return fmt.Errorf("field %s: the tool tag takes quoted, filter and hidden, not %q", field.Name, mark)
		}
		if property.Extra == nil {
			property.Extra = map[string]any{}
		}
		property.Extra[mark] = true
	}
	return nil
}

func marked(schema *jsonschema.Schema, mark string) bool { return schema.Extra[mark] == true }

func removeMarks(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	schema.Extra = nil
	schema.Required = slices.DeleteFunc(slices.Clone(schema.Required), func(name string) bool {
		return schema.Properties[name] != nil && marked(schema.Properties[name], markHidden)
	})
	maps.DeleteFunc(schema.Properties, func(_ string, p *jsonschema.Schema) bool { return marked(p, markHidden) })
	schema.PropertyOrder = slices.DeleteFunc(slices.Clone(schema.PropertyOrder), func(name string) bool { return schema.Properties[name] == nil })
	for _, property := range schema.Properties {
		removeMarks(property)
	}
	removeMarks(schema.Items)
}

// propertyNames lists an object's properties in their declared order.
func propertyNames(schema *jsonschema.Schema) []string {
	if len(schema.PropertyOrder) == len(schema.Properties) {
		return schema.PropertyOrder
	}
	return slices.Sorted(maps.Keys(schema.Properties))
}
