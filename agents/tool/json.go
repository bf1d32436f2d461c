package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Encode writes v as compact JSON with sorted keys and no HTML escapes, so equal
// values give equal bytes.
func Encode(v any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, fmt.Errorf("encode JSON: %w", err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// DecodeArgs reads a JSON object. Numbers are json.Number, so none is rounded.
// Empty input and null are the empty object.
func DecodeArgs(raw json.RawMessage) (map[string]any, error) {
	var args map[string]any
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := Decode(raw, &args); err != nil {
			return nil, fmt.Errorf("expected a JSON object: %w", err)
		}
	}
	if args == nil {
		args = map[string]any{}
	}
	return args, nil
}

// Text is a JSON value as people and models read it: a string without its
// quotes, and anything else as it is.
func Text(value json.RawMessage) string {
	var text string
	if len(value) > 0 && value[0] != '{' && value[0] != '[' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// Decode is json.Unmarshal that rounds no number.
func Decode(raw []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0 {
		return errors.New("there is more text after the value")
	}
	return nil
}

// Path leads to a value inside arguments: a string is a key, an int an index.
type Path []any

// String spells the path as the API does: customers[0].city.
func (p Path) String() string {
	var out strings.Builder
	for _, part := range p {
		if index, ok := part.(int); ok {
			out.WriteString("[" + strconv.Itoa(index) + "]")
			continue
		}
		if out.Len() > 0 {
			out.WriteByte('.')
		}
		fmt.Fprint(&out, part)
	}
	return out.String()
}

func (p Path) with(part any) Path { return append(p[:len(p):len(p)], part) }

// Set puts value at the path inside args, making the objects and lists on the
// way. An index past the end of its list appends.
func (p Path) Set(args map[string]any, value any) { p.set(args, value) }

func (p Path) set(into, value any) any {
	if len(p) == 0 {
		return value
	}
	if index, ok := p[0].(int); ok {
		list, _ := into.([]any)
		if index >= len(list) {
			return append(list, p[1:].set(nil, value))
		}
		list[index] = p[1:].set(list[index], value)
		return list
	}
	object, ok := into.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	key := fmt.Sprint(p[0])
	object[key] = p[1:].set(object[key], value)
	return object
}

// UnmarshalJSON reads a path back with its indexes as ints.
func (p *Path) UnmarshalJSON(data []byte) error {
	var parts []any
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for i, part := range parts {
		if index, ok := part.(float64); ok {
			if index < 0 || index > math.MaxInt32 {
				return fmt.Errorf("a path cannot hold the index %v", index)
			}
			parts[i] = int(index)
		}
	}
	*p = parts
	return nil
}
