package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/spec"
)

// valueChecker holds one Value against the schema that it must fit.
type valueChecker struct {
	*checker
	seen sight
	line int
}

// value returns the value's own schema, as far as it is known before the run.
func (c *checker) value(v *Value, name string, want *jsonschema.Schema, seen sight) *jsonschema.Schema {
	if v == nil || v.function != "" {
		return nil
	}
	return valueChecker{c, seen, v.line}.tree(v.tree, name, want, v.lines)
}

func (c valueChecker) tree(tree any, name string, want *jsonschema.Schema, lines map[string]int) *jsonschema.Schema {
	want = cmp.Or(want, &jsonschema.Schema{})
	var have *jsonschema.Schema
	switch v := tree.(type) {
	case nil:
	case *template:
		have = c.template(v)
	case map[string]any:
		have = c.object(v, name, want, lines)
	case []any:
		have = &jsonschema.Schema{Type: "array"}
		for i, item := range v {
			c.tree(item, fmt.Sprintf("%s[%d]", name, i), want.Items, nil)
		}
	default:
		have = &jsonschema.Schema{Type: literalType(v)}
		if len(want.Enum) > 0 && !slices.ContainsFunc(want.Enum, func(choice any) bool { return fmt.Sprint(choice) == fmt.Sprint(v) }) {
			c.errorf(c.line, "%s must be one of %v, not %v", name, want.Enum, v)
		}
	}
	numbers := []string{"integer", "number"}
	if have == nil || have.Type == "" || want.Type == "" || have.Type == want.Type || slices.Contains(numbers, have.Type) && slices.Contains(numbers, want.Type) {
		return have
	}
	remedy := ""
	if _, computed := tree.(*template); want.Type == "string" && computed {
		remedy = "; wrap it in string() or toJSON()"
	} else if want.Type == "string" {
		remedy = "; quote it"
	}
	c.errorf(c.line, "%s must be of type %s, and this is of type %s%s", name, want.Type, have.Type, remedy)
	return have
}

func literalType(value any) string {
	switch v := value.(type) {
	case bool:
		return "boolean"
	case json.Number:
		if strings.ContainsAny(v.String(), ".eE") {
			return "number"
		}
		return "integer"
	}
	return "string"
}

func closed(schema *jsonschema.Schema) bool {
	return schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil && len(schema.PatternProperties) == 0
}

func (c valueChecker) object(object map[string]any, name string, want *jsonschema.Schema, lines map[string]int) *jsonschema.Schema {
	have, misspelt := rootOf(nil), false
	have.Properties = map[string]*jsonschema.Schema{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		inner := c
		if inner.line = cmp.Or(lines[key], c.line); want.Properties[key] == nil && closed(want) {
			c.errorf(inner.line, "%s has no field %q; %s", name, key, spec.Suggest(key, slices.Sorted(maps.Keys(want.Properties))))
			misspelt = true
		}
		have.Properties[key] = cmp.Or(inner.tree(object[key], name+"."+key, want.Properties[key], nil), &jsonschema.Schema{})
	}
	for _, key := range want.Required {
		if property := want.Properties[key]; have.Properties[key] == nil && !misspelt && (property == nil || property.Default == nil) {
			c.errorf(c.line, "%s.%s is missing, and is required", name, key)
		}
	}
	return have
}

func (c valueChecker) template(t *template) (have *jsonschema.Schema) {
	for _, e := range t.expressions {
		for _, ref := range e.references {
			have = c.reference(ref)
		}
	}
	switch e := t.expressions[0]; {
	case !t.whole():
		return &jsonschema.Schema{Type: "string"}
	case e.plain:
		return have
	case e.program.Node().Type() == nil:
		return nil
	default:
		types := map[reflect.Kind]string{reflect.Bool: "boolean", reflect.String: "string", reflect.Int: "integer", reflect.Float64: "number", reflect.Slice: "array"}
		return &jsonschema.Schema{Type: types[e.program.Node().Type().Kind()]}
	}
}

func (c valueChecker) reference(ref reference) *jsonschema.Schema {
	schema, done := c.variable(ref)
	for ; schema != nil && done < len(ref); done++ {
		name, before := ref[done], strings.Join(ref[:done], ".")
		switch {
		case name == "":
			schema = schema.Items
		case schema.Type != "" && schema.Type != "object":
			c.errorf(c.line, "%s is of type %s, so it has no field %q", before, schema.Type, name)
			return nil
		case schema.Properties[name] == nil && closed(schema):
			c.errorf(c.line, "%s has no field %q; %s", before, name, spec.Suggest(name, slices.Sorted(maps.Keys(schema.Properties))))
			return nil
		default:
			schema = schema.Properties[name]
		}
	}
	return schema
}

// variable gives the schema of the start of a reference, and how many of its names that start has.
func (c valueChecker) variable(ref reference) (*jsonschema.Schema, int) {
	switch {
	case ref[0] == varInput:
		return rootOf(c.definition.Input), 1
	case ref[0] == varSteps:
		return c.result(ref[1]), 2
	case ref[0] == varState && c.definition.State == nil:
		c.errorf(c.line, "only a workflow made in Go has a state; use input, or steps.ID.output")
	case ref[0] != varState && !c.seen.inLoop:
		c.errorf(c.line, "%s exists only in the steps of a for_each", ref[0])
	case ref[0] == varItem:
		return c.seen.item, 1
	case ref[0] == varIndex:
		return &jsonschema.Schema{Type: "integer"}, 1
	}
	return nil, 1
}

func (c valueChecker) result(id string) *jsonschema.Schema {
	output, ended := c.seen.steps[id]
	if ended {
		result := rootOf(nil)
		result.Properties = map[string]*jsonschema.Schema{"output": cmp.Or(output, &jsonschema.Schema{}), "status": {Type: "string"}, "error": {Type: "string"}}
		return result
	}
	for s := range c.definition.All() {
		if s.ID == id {
			c.errorf(c.line, "the step %s has no result here: it comes later, runs in another branch, or is inside a loop, whose own output lists the results", id)
			return nil
		}
	}
	c.errorf(c.line, "unknown step %q; %s", id, spec.Suggest(id, slices.Sorted(maps.Keys(c.seen.steps))))
	return nil
}
