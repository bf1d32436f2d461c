package plan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"signoff/agents/tool"
)

// encode is for values that were decoded from JSON or written here, which always encode.
func encode(value any) json.RawMessage {
	raw, _ := tool.Encode(value)
	return raw
}

// decode reads arguments, and takes anything but an object for none.
func decode(raw json.RawMessage) map[string]any {
	args, err := tool.DecodeArgs(raw)
	if err != nil {
		return map[string]any{}
	}
	return args
}

// given lists the values that args really holds.
func given(t *tool.Tool, args map[string]any) []tool.Field {
	return slices.DeleteFunc(t.Params.Fields(args), func(f tool.Field) bool { return f.Value == nil || len(f.Path) == 0 })
}

func paramOf(path tool.Path) string { return fmt.Sprint(path[0]) }

// remove takes the value at path out of args, and returns how many are left beside it.
func remove(args map[string]any, path tool.Path) int {
	above := path[:len(path)-1]
	switch holder := valueAt(args, above).(type) {
	case map[string]any:
		delete(holder, fmt.Sprint(path[len(above)]))
		return len(holder)
	case []any:
		index, _ := path[len(above)].(int)
		above.Set(args, slices.Delete(holder, index, index+1))
		return len(holder) - 1
	}
	return 0
}

func valueAt(value any, path tool.Path) any {
	for _, part := range path {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[fmt.Sprint(part)]
		case []any:
			index, _ := part.(int)
			if index >= len(holder) {
				return nil
			}
			value = holder[index]
		}
	}
	return value
}

// leaves lists the distinct texts and numbers in a value.
func leaves(value any) (found []string) {
	switch v := value.(type) {
	case map[string]any:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	case []any:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	case bool, nil:
	default:
		found = []string{textOf(v)}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

var zeroFraction = regexp.MustCompile(`\.0+$`)

func textOf(value any) string {
	if number, ok := value.(json.Number); ok {
		return zeroFraction.ReplaceAllString(number.String(), "")
	}
	return tool.Text(encode(value))
}

// isBlank reports an empty text, list or object, which names nothing.
func isBlank(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return value == ""
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
