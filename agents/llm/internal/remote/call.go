package remote

import (
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/llm"
)

// ParseCall makes a call from its arguments as the model wrote them. No
// arguments are an empty object; anything else that is no object is a fault.
func ParseCall(name, args string) llm.Call {
	call := llm.Call{Name: name, Args: json.RawMessage("{}")}
	switch args = strings.TrimSpace(args); {
	case args == "", args == "null":
	case args[0] == '{' && json.Valid([]byte(args)):
		call.Args = json.RawMessage(args)
	default:
		call.Fault = fmt.Sprintf("the arguments are not a JSON object: %.200s", args)
	}
	return call
}

// DraftHead begins a call in llm.Chunk.Draft. Its arguments follow.
func DraftHead(name string) string {
	quoted, _ := json.Marshal(name) // a string always encodes
	return "\n" + `{"name": ` + string(quoted) + `, "arguments": `
}
