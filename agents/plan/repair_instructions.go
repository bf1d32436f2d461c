package plan

import (
	"slices"
	"strings"

	"signoff/agents/llm"
)

// withInstructions returns the session as if the person had given, before their request, the instructions that the model
// has just read. Shown as a result, they make a small model say that it has followed them. In any other state
// it returns the session itself, so that no other result is ever taken for an instruction.
func (s *Session) withInstructions() *Session {
	request, since := s.asked()
	var texts []string
	for _, message := range since {
		switch {
		case message.Role == llm.Assistant:
		case message.Role == llm.Result && message.Tool == s.Instructor && s.Succeeded[message.CallID]:
			texts = append(texts, message.Text)
		default:
			return s
		}
	}
	if !s.makes(Instructions) || texts == nil {
		return s
	}
	request.Text = strings.Join(append(texts, request.Text), "\n\n")
	told := *s
	told.Messages, told.Since = append(slices.Clone(s.Messages[:len(s.Messages)-s.Since-1]), request), 0
	return &told
}
