package audit

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/tool"
)

// longestKept bounds each value of a record, so that pruning large runs frees their space.
const longestKept = 4 << 10

// Record is what stays of entries once their run is pruned. It takes over their memory.
// Names, times, rules, notes and digests stay whole.
func Record(entries []Entry) ([]byte, error) {
	for i := range entries {
		e := &entries[i]
		e.Pruned, e.Error = true, shorten(e.Error)
		e.Proposed, e.Args, e.Output = shortenJSON(e.Proposed), shortenJSON(e.Args), shortenJSON(e.Output)
		for j := range e.Cards {
			card := &e.Cards[j]
			card.Args, card.Preview = shortenJSON(card.Args), shorten(card.Preview)
		}
	}
	return tool.Encode(entries)
}

// shorten leaves enough to prove what the whole was.
func shorten(text string) string {
	if len(text) <= longestKept {
		return text
	}
	return fmt.Sprintf("%s… [%d bytes, SHA-256 %x]", strings.ToValidUTF8(text[:longestKept/4], ""), len(text), sha256.Sum256([]byte(text)))
}

// shortenJSON shortens an object's values one by one, so a file's path outlasts its long content.
func shortenJSON(value json.RawMessage) json.RawMessage {
	const mostFields = 32
	if len(value) <= longestKept {
		return value
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || len(fields) > mostFields {
		return shortenWhole(value)
	}
	for name, field := range fields {
		fields[name] = shortenWhole(field)
	}
	encoded, _ := tool.Encode(fields) // its parts were just decoded
	return encoded
}

func shortenWhole(value json.RawMessage) json.RawMessage {
	text := tool.Text(value)
	if len(text) <= longestKept {
		return value
	}
	encoded, _ := tool.Encode(shorten(text)) // a string always encodes
	return encoded
}
