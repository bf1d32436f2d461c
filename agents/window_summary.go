package agents

import (
	"fmt"
	"slices"
	"strings"

	"signoff/agents/llm"
)

// mostSummarised is how many of the turns that no longer fit may have a line in the summary.
const mostSummarised = 40

// summarise gives a line for each of the latest turns that fits room: what was asked, what was
// called, and how the reply began. Code writes it, so it costs no request and makes nothing up.
func summarise(turns [][]Message, room int) (summary string, count int) {
	const longestRequest, longestReply = 160, 100
	var lines []string
	for _, turn := range slices.Backward(turns) {
		var line, reply string
		for _, m := range turn {
			switch m.Role {
			case llm.User:
				line += " User: " + headline(m.Text, longestRequest)
			case llm.Result:
				line += fmt.Sprintf(" [%s %s]", m.Tool, m.Status)
			default:
				reply = m.Text
			}
			if m.undone != "" {
				line += " " + headline(m.undone, longestRequest)
			}
		}
		if reply != "" {
			line += " You: " + headline(reply, longestReply)
		}
		if room -= weight(line, len(line)); room < 0 {
			break
		}
		lines = append(lines, "-"+line)
	}
	if lines == nil {
		return "", 0
	}
	slices.Reverse(lines)
	return "Earlier in this conversation, in short:\n" + strings.Join(lines, "\n"), len(lines)
}
