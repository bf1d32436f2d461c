package spec

import (
	"maps"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/tool"
)

var propertyName = regexp.MustCompile(`^[\p{L}_][\p{L}\p{N}_-]*$`)

// Schema reads a mapping of names to JSON Schemas, such as a tool's params or an
// agent's input. A property is required unless it has a default or is optional,
// and no others are accepted. An absent or faulty mapping gives nil.
func (n *Node) Schema() *tool.Schema {
	if n == nil {
		return nil
	}
	before := len(n.doc.problems)
	root := &jsonschema.Schema{Type: "object"}
	n.readProperties(root)
	if len(n.doc.problems) > before {
		return nil
	}
	schema, err := tool.NewSchema(root)
	if err != nil {
		n.Errorf("%s: %v", n.Key, err)
		return nil
	}
	return schema
}

func (n *Node) readProperties(object *jsonschema.Schema) {
	object.Properties = map[string]*jsonschema.Schema{}
	object.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for _, entry := range n.Entries() {
		if !propertyName.MatchString(entry.Key) {
			entry.Errorf("the name %q must start with a letter, and hold only letters, digits, _ or -", entry.Key)
		}
		property, optional := entry.property()
		object.Properties[entry.Key] = property
		object.PropertyOrder = append(object.PropertyOrder, entry.Key)
		if !optional {
			object.Required = append(object.Required, entry.Key)
		}
	}
}

func (n *Node) property() (schema *jsonschema.Schema, optional bool) {
	schema = &jsonschema.Schema{}
	if n.kind != mapping {
		n.mustBe("a schema, such as {type: string}")
		return schema, false
	}
	before := len(n.doc.problems)
	readers := keywordReaders(schema, &optional)
	fields := n.Fields(slices.Sorted(maps.Keys(readers))...)
	// The type comes first, since it decides how a default and an enum are read.
	schema.Type = fields["type"].schemaType()
	for _, entry := range n.children {
		if read := readers[entry.Key]; read != nil {
			read(entry)
		}
	}
	if len(n.doc.problems) == before {
		if _, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true}); err != nil {
			n.Errorf("%s: its pattern or default is wrong: %v", n.Key, err)
		}
	}
	return schema, optional || schema.Default != nil
}

// keywordReaders lists the keywords that a property may have. JSON Schema would
// ignore a misspelt one, and so drop the limit that it was meant to set.
func keywordReaders(s *jsonschema.Schema, optional *bool) map[string]func(*Node) {
	text := func(into *string) func(*Node) { return func(n *Node) { *into = n.Text() } }
	count := func(into **int) func(*Node) { return func(n *Node) { *into = new(n.Count(0)) } }
	bound := func(into **float64) func(*Node) { return func(n *Node) { *into = new(n.bound()) } }
	choices := func(into *[]any) func(*Node) { return func(n *Node) { *into = n.valuesOf(s.Type) } }
	mark := func(n *Node) {
		if s.Extra == nil {
			s.Extra = map[string]any{}
		}
		s.Extra[n.Key] = n.Bool()
	}
	return map[string]func(*Node){
		"type": nil, "quoted": mark, "filter": mark,
		"title": text(&s.Title), "description": text(&s.Description), "pattern": text(&s.Pattern), "format": text(&s.Format),
		"minLength": count(&s.MinLength), "maxLength": count(&s.MaxLength), "minItems": count(&s.MinItems), "maxItems": count(&s.MaxItems),
		"minimum": bound(&s.Minimum), "maximum": bound(&s.Maximum), "multipleOf": bound(&s.MultipleOf),
		"exclusiveMinimum": bound(&s.ExclusiveMinimum), "exclusiveMaximum": bound(&s.ExclusiveMaximum),
		"enum": choices(&s.Enum), "examples": choices(&s.Examples),
		"const":       func(n *Node) { s.Const = new(n.valueOf(s.Type)) },
		"optional":    func(n *Node) { *optional = n.Bool() },
		"uniqueItems": func(n *Node) { s.UniqueItems = n.Bool() },
		"items":       func(n *Node) { s.Items, _ = n.property() },
		"properties":  func(n *Node) { n.readProperties(s) },
		"required": func(n *Node) {
			n.Errorf("remove required: a property is required unless it has a default or optional: true")
		},
		"default": func(n *Node) {
			var err error
			if s.Default, err = tool.Encode(n.valueOf(s.Type)); err != nil {
				n.mustBe("a value that JSON can hold")
			}
		},
	}
}

func (n *Node) schemaType() string {
	types := []string{"string", "integer", "number", "boolean", "array", "object"}
	name := n.Text()
	if name != "" && !slices.Contains(types, name) {
		n.Errorf("unknown type %q; %s", name, Suggest(name, types))
	}
	return name
}

// valueOf keeps 1.10 as written where a string is due.
func (n *Node) valueOf(schemaType string) any {
	if schemaType == "string" {
		return n.Text()
	}
	return n.Value()
}

func (n *Node) valuesOf(schemaType string) []any {
	var values []any
	for _, item := range n.List() {
		values = append(values, item.valueOf(schemaType))
	}
	if n.kind == empty || n.kind == list && values == nil {
		n.mustBe("a list of at least one value")
	}
	return values
}

// bound refuses an integer that the validator's float64 would round.
func (n *Node) bound() float64 {
	const exact = 1 << 53
	switch v := n.value.(type) {
	case float64:
		return v
	case int64:
		if v >= -exact {
			return float64(v)
		}
	case uint64:
		if v <= exact {
			return float64(v)
		}
	}
	n.mustBe("a number between -2^53 and 2^53")
	return 0
}
