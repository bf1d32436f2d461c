package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Check holds arguments against the schema, and returns them in canonical form
// with defaults filled in and null left out. Its error names the parameter.
func (s *Schema) Check(raw json.RawMessage) (json.RawMessage, error) {
	args, err := DecodeArgs(raw)
	if err != nil {
		return nil, err
	}
	if _, err := complete(args, s.root, nil); err != nil {
		return nil, err
	}
	if err := s.resolved.Validate(withGoNumbers(args)); err != nil {
		return nil, readable(err)
	}
	return Encode(args)
}

// Coerce mends, in place, values that have the right meaning in the wrong type,
// as models and HTML forms write them: "3" for an integer, 3 for a string, one
// item for a list, a list or object spelled as a string. Only the schema decides,
// so a digit-only id stays a string.
func (s *Schema) Coerce(args map[string]any) { coerce(args, s.root) }

func coerce(value any, schema *jsonschema.Schema) any {
	if schema == nil || value == nil {
		return value
	}
	if text, ok := value.(string); ok && schema.Type != "string" && schema.Type != "" {
		value = parseAs(text, schema.Type)
	}
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = coerce(v[i], schema.Items)
		}
		return v
	case map[string]any:
		for name := range v {
			v[name] = coerce(v[name], schema.Properties[name])
		}
	case json.Number:
		if schema.Type == "string" {
			return v.String()
		}
	}
	if schema.Type == "array" {
		return []any{coerce(value, schema.Items)}
	}
	return value
}

func parseAs(text, kind string) any {
	source := text
	if kind == "boolean" {
		source = strings.ToLower(text)
	}
	var parsed any
	if Decode([]byte(source), &parsed) != nil {
		return text
	}
	var fits bool
	switch parsed.(type) {
	case json.Number:
		fits = kind == "integer" || kind == "number"
	case bool:
		fits = kind == "boolean"
	case []any:
		fits = kind == "array"
	case map[string]any:
		fits = kind == "object" || kind == "array"
	}
	if fits {
		return parsed
	}
	return text
}

// complete fills defaults, drops null where it means "not given", and writes
// integers in plain digits.
func complete(value any, schema *jsonschema.Schema, at Path) (_ any, err error) {
	if schema == nil {
		return value, nil
	}
	switch v := value.(type) {
	case json.Number:
		if wantsInteger(schema) {
			return exactInteger(v, at)
		}
	case []any:
		for i := range v {
			if v[i], err = complete(v[i], schema.Items, at.with(i)); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		fillDefaults(v, schema)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			property := schema.Properties[name]
			if property == nil && len(schema.PatternProperties) == 0 {
				property = schema.AdditionalProperties
			}
			if v[name], err = complete(v[name], property, at.with(name)); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

func fillDefaults(object map[string]any, schema *jsonschema.Schema) {
	for name, property := range schema.Properties {
		var fallback any
		switch {
		case object[name] != nil:
		case property.Default != nil && Decode(property.Default, &fallback) == nil:
			object[name] = fallback
		case property.Type != "" && property.Type != "null":
			delete(object, name)
		}
	}
}

// withGoNumbers copies a value for the validator, which takes json.Number for a string.
func withGoNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(v.String(), 10, 64); err == nil {
			return n
		}
		if n, err := v.Float64(); err == nil {
			return n
		}
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = withGoNumbers(v[i])
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for name := range v {
			object[name] = withGoNumbers(v[name])
		}
		return object
	}
	return value
}

var (
	validatorContext = regexp.MustCompile(`^(?:validating (\S+): )+(?:type: |required: )?`)
	schemaPointer    = strings.NewReplacer("/properties/", ".", "/items", "[]")
)

// readable turns the validator's chain of schema pointers into a parameter's name.
func readable(err error) error {
	const longest = 400
	match := validatorContext.FindStringSubmatch(err.Error())
	if match == nil {
		return err
	}
	problem := strings.TrimPrefix(err.Error(), match[0])
	if len(problem) > longest {
		problem = strings.ToValidUTF8(problem[:longest/2]+"…"+problem[len(problem)-longest/2:], "")
	}
	if match[1] == "root" {
		return errors.New(problem)
	}
	return fmt.Errorf("%s: %s", strings.TrimPrefix(schemaPointer.Replace(match[1]), "."), problem)
}
