package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// written is a call spelled out in a text, at text[start:end]. A malformed one
// has no Args.
type written struct {
	llm.Call
	start, end int
}

// callOpening is how a call begins, even one that is not valid JSON.
var callOpening = regexp.MustCompile(`^\{\s*["']?name["']?\s*:\s*["']?([\w.-]+)["']?\s*,?\s*["']?(?:arguments|parameters)\b`)

// callsIn finds the calls in a text, in one pass.
func callsIn(text string) []written {
	var found []written
	for at := 0; ; {
		skip := strings.IndexByte(text[at:], '{')
		if skip < 0 {
			return found
		}
		start := at + skip
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(text[start:])).Decode(&object)
		if err == nil {
			at = start + len(object)
			for _, call := range asCalls(object) {
				found = append(found, written{call, start, at})
			}
			continue
		}
		at = len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at = start + max(1, int(syntax.Offset)-1)
		}
		if opening := callOpening.FindStringSubmatch(text[start:]); opening != nil {
			at = max(at, closingBrace(text, start))
			found = append(found, written{llm.Call{Name: opening[1]}, start, at})
		}
	}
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

// asCalls reads the shapes in which models write calls.
func asCalls(object json.RawMessage) []llm.Call {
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
			found.Args = encode(decoded)
		}
		calls = append(calls, found)
	}
	return calls
}

const cutMark = "\x00"

// emptyWrapping is what is left of the lists, fences and tags around calls that were cut out.
var emptyWrapping = regexp.MustCompile("(?:(?:```\\w*|<tool_call>|<\\|python_tag\\|>|\\[TOOL_CALLS\\]|\\[)\\s*)*\x00(?:[\\s,;]*\x00)*(?:\\s*(?:\\]|</tool_call>|```(?:\\n|$)))*")

// noCalls is a model's way of saying that no tool fits.
var noCalls = regexp.MustCompile(`^\s*(?:<tool_call>\s*(?:\[\s*\])?\s*(?:</tool_call>)?|\[\s*\]\s*$)`)

// without returns the text less the given calls.
func without(text string, calls []written) string {
	if len(calls) == 0 {
		return strings.TrimSpace(noCalls.ReplaceAllString(text, ""))
	}
	var out strings.Builder
	at := 0
	for _, call := range calls {
		if call.start >= at {
			out.WriteString(text[at:call.start] + cutMark)
			at = call.end
		}
	}
	return strings.TrimSpace(emptyWrapping.ReplaceAllString(out.String()+text[at:], ""))
}
