package agents

import (
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/tool"
)

// shorten keeps the start and end of a long text, and says in between how much is
// missing and, if it is an attachment, where to find it.
func shorten(text string, longest int, attachment string) (excerpt string, shortened bool) {
	if len(text) <= longest {
		return text, false
	}
	head, tail := text[:longest*2/3], text[len(text)-longest/3:]
	gap := fmt.Sprintf("%d bytes left out", len(text)-len(head)-len(tail))
	if attachment != "" {
		gap += fmt.Sprintf("; all %d lines are in the file %s%s, which can be searched", strings.Count(text, "\n")+1, attachmentFolder, attachment)
	}
	return strings.ToValidUTF8(head, "") + "\n[… " + gap + " …]\n" + strings.ToValidUTF8(tail, ""), true
}

// shortenArgs shortens each long value of a call that is past, and keeps it a JSON object.
func shortenArgs(raw json.RawMessage, longest int) json.RawMessage {
	var args map[string]json.RawMessage
	if json.Unmarshal(raw, &args) != nil {
		return raw
	}
	for name, value := range args {
		if excerpt, cut := shorten(tool.Text(value), max(longest/len(args), shortestExcerpt/2), ""); cut {
			args[name], _ = tool.Encode(excerpt) // a string always encodes
		}
	}
	short, _ := tool.Encode(args) // its values are JSON already
	return short
}

// headline is the start of a text, on one line.
func headline(text string, longest int) string {
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*longest)]), " "))
	if len(line) > longest {
		return string(line[:longest-1]) + "…"
	}
	return string(line)
}
