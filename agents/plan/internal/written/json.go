package written

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// callOpening is how a call begins, even one that is not valid JSON.
var callOpening = regexp.MustCompile(`^\{\s*["']?name["']?\s*:\s*["']?([\w.-]+)["']?\s*,?\s*["']?(?:arguments|parameters)\b`)

// jsonAt reads the JSON that begins at start, and returns its calls and its end.
func jsonAt(text string, start int) (found []Call, end int) {
	var object json.RawMessage
	err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&object)
	if err == nil {
		end = start + len(object)
		for _, call := range InObject(object) {
			found = append(found, Call{Call: call, Start: start, End: end})
		}
		return found, end
	}
	end = len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = start + max(1, int(syntax.Offset)-1)
	}
	if opening := callOpening.FindStringSubmatch(text[start:]); opening != nil {
		end = max(end, closingBrace(text, start))
		found = []Call{{Call: llm.Call{Name: opening[1]}, Start: start, End: end}}
	}
	return found, end
}

// closingBrace guesses where a malformed call ends: where its braces balance,
// or else where the next call begins.
func closingBrace(text string, start int) int {
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '{':
			if i > start && callOpening.MatchString(text[i:]) {
				return i
			}
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// InObject reads the shapes in which models write calls.
func InObject(object json.RawMessage) []llm.Call {
	type call struct {
		Name, Tool                  string
		Arguments, Parameters, Args json.RawMessage
		Description                 string
	}
	type wrapped struct {
		call
		Function *call
	}
	var outer struct {
		wrapped
		ToolCalls []wrapped `json:"tool_calls"`
	}
	if json.Unmarshal(object, &outer) != nil {
		return nil
	}
	var calls []llm.Call
	for _, item := range append(outer.ToolCalls, outer.wrapped) {
		c := cmp.Or(item.Function, &item.call)
		name := cmp.Or(c.Name, c.Tool)
		args := cmp.Or(string(c.Arguments), string(c.Parameters), string(c.Args))
		// With a description it is a tool's definition, and no call.
		if name == "" || args == "" || c.Description != "" {
			continue
		}
		found := llm.Call{Name: name}
		if decoded, err := tool.DecodeArgs(json.RawMessage(tool.Text(json.RawMessage(args)))); err == nil {
			found.Args, _ = tool.Encode(decoded) // it was decoded from JSON
		}
		calls = append(calls, found)
	}
	return calls
}
