package tool

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Describe words a call for a model, which knows each value by its path. Code writes it
// from the arguments, so the sentence and the call cannot disagree.
func (t *Tool) Describe(raw json.RawMessage) string {
	if t.Sentence != nil {
		return t.Sentence(raw)
	}
	const mostShown, longest = 4, 40
	args, _ := DecodeArgs(raw)
	var values []string
	for _, field := range t.Params.Fields(args) {
		if field.Value == nil {
			continue
		}
		if len(values) == mostShown {
			values = append(values, "…")
			break
		}
		value := []rune(fmt.Sprint(field.Value))
		if len(value) > longest {
			value = append(value[:longest], '…')
		}
		values = append(values, field.Path.String()+" "+string(value))
	}
	if len(values) == 0 {
		return "Run " + t.Name
	}
	return "Run " + t.Name + " with " + strings.Join(values, ", ")
}
