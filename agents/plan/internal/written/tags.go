package written

import (
	"regexp"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

var (
	functionTag  = regexp.MustCompile(`^<function=([\w.-]{1,128})>`)
	parameterTag = regexp.MustCompile(`^\s*<parameter=([^<>\s]{1,128})>`)
)

// tagsAt reads a call in Qwen3-Coder's syntax, <function=NAME><parameter=KEY>VALUE</parameter></function>,
// or in Llama's, which has a JSON object between the function's tags.
func tagsAt(text string, start int) (found []Call, end int) {
	const closing = "</function>"
	opening := functionTag.FindStringSubmatch(text[start:])
	if opening == nil {
		return nil, start + 1
	}
	call := Call{Call: llm.Call{Name: opening[1]}, Start: start, End: len(text), Untyped: true}
	rest := text[start+len(opening[0]):]
	args := map[string]any{}
	for key := parameterTag.FindStringSubmatch(rest); key != nil; key = parameterTag.FindStringSubmatch(rest) {
		var value string
		value, rest, _ = strings.Cut(rest[len(key[0]):], "</parameter>")
		// The syntax puts each value on lines of its own.
		args[key[1]] = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
	}
	body, after, closed := strings.Cut(rest, closing)
	if !closed {
		return []Call{call}, call.End
	}
	call.End = len(text) - len(after)
	var err error
	if body = strings.TrimSpace(body); body != "" {
		if len(args) > 0 {
			return []Call{call}, call.End
		}
		args, err = tool.DecodeArgs([]byte(body))
	}
	if err == nil {
		call.Args, _ = tool.Encode(args) // texts and decoded JSON always encode
	}
	return []Call{call}, call.End
}
