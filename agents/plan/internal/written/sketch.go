package written

import (
	"encoding/json"
	"slices"

	"signoff/agents/llm"
)

// Sketch lists the calls of a text that is still being written. The last has as much of its arguments as there is.
func Sketch(text string) (calls []llm.Call) {
	for _, call := range Find(text) {
		if call.Args == nil {
			call.Args = json.RawMessage("{}")
			for _, whole := range closings(text[call.Start:call.End]) {
				if found := InObject([]byte(whole)); len(found) == 1 && found[0].Args != nil {
					call.Args = found[0].Args
					break
				}
			}
		}
		calls = append(calls, call.Call)
	}
	return calls
}

// closings gives two ways to end unfinished JSON: where it stops, and before its last member.
func closings(text string) []string {
	var open []byte
	closed := func(at int) string {
		ends := slices.Clone(open)
		slices.Reverse(ends)
		return text[:at] + string(ends)
	}
	lastComma, depthThen, inString := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"' && !inString:
			inString, open = true, append(open, '"')
		case c == '"' || !inString && (c == '}' || c == ']') && len(open) > 0:
			inString, open = false, open[:len(open)-1]
		case inString:
		case c == '{' || c == '[':
			open = append(open, c+2) // its closing bracket
		case c == ',':
			lastComma, depthThen = i, len(open)
		}
	}
	whole := closed(len(text))
	open = open[:min(depthThen, len(open))]
	return []string{whole, closed(lastComma)}
}
