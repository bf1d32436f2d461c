package views

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"signoff/agents/tool"
)

// Past these, a value is shown as JSON, which stays compact whatever its shape.
const (
	deepestResult = 4
	mostColumns   = 8
	mostItems     = 200
)

// part is a field of an object, or an item of a list.
type part struct {
	label string
	value json.RawMessage
}

func itemsOf(value json.RawMessage) (items []json.RawMessage) {
	_ = json.Unmarshal(value, &items) // what is no list has no items
	return items
}

func fieldsOf(value json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &fields) // what is no object has no fields
	return fields
}

func isNested(value json.RawMessage) bool {
	return bytes.HasPrefix(value, []byte("{")) || bytes.HasPrefix(value, []byte("["))
}

// partsOf is nil for a value that is better shown as plainText.
func partsOf(value json.RawMessage, depth int) (parts []part) {
	small := len(value) <= longestResult && depth < deepestResult
	if small || depth == 0 {
		fields := fieldsOf(value)
		for _, name := range inReadingOrder(fields) {
			parts = append(parts, part{fieldLabel(tool.Path{name}), fields[name]})
		}
	}
	if !small {
		return parts
	}
	if items := itemsOf(value); len(items) <= mostItems && slices.ContainsFunc(items, isNested) {
		for i, item := range items {
			parts = append(parts, part{fieldLabel(tool.Path{i}), item})
		}
	}
	return parts
}

// inReadingOrder puts the fields that say which record this is before the others.
func inReadingOrder(fields map[string]json.RawMessage) []string {
	rank := func(name string) int { return -slices.Index([]string{"title", "name", "id"}, name) }
	return slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
}

// tableOf lays out a list of flat records under their fields' labels. It is nil for any other value.
func tableOf(value json.RawMessage) [][]string {
	var records []map[string]json.RawMessage
	if json.Unmarshal(value, &records) != nil {
		return nil
	}
	columns := map[string]json.RawMessage{}
	for _, record := range records {
		if len(record) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(record)), isNested) {
			return nil
		}
		maps.Copy(columns, record)
	}
	if len(columns) == 0 || len(columns) > mostColumns {
		return nil
	}
	rows := make([][]string, len(records)+1)
	for _, name := range inReadingOrder(columns) {
		rows[0] = append(rows[0], fieldLabel(tool.Path{name}))
		for i, record := range records {
			rows[i+1] = append(rows[i+1], plainText(record[name]))
		}
	}
	return rows
}

// plainText gives a list of one-line values a line each, and nothing for a value that holds nothing.
func plainText(value json.RawMessage) string {
	if slices.Contains([]string{"", "null", "[]", "{}"}, string(value)) {
		return ""
	}
	var lines []string
	for _, item := range itemsOf(value) {
		line := tool.Text(item)
		if isNested(item) || line == "" || strings.Contains(line, "\n") {
			return indentedJSON(value)
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return indentedJSON(value)
	}
	return strings.Join(lines, "\n")
}
