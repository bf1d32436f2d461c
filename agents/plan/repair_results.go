package plan

import (
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan/internal/words"
	"signoff/agents/plan/internal/written"
)

// onlyReports holds for closing words that tell of the reads, and not of what they found:
// they name a tool, have no word of a result that the request lacks, or come after a skill's own steps.
func (s *Session) onlyReports(text string) bool {
	past := s.past()
	if s.overResults() == nil {
		return false
	}
	if slices.ContainsFunc(past.proposed, func(call Call) bool { return call.Tool == s.Instructor }) {
		return true
	}
	if len(past.reads) == 0 {
		return false
	}
	_, since := s.asked()
	var found []string
	for _, message := range since {
		if message.Role == llm.Result {
			found = append(found, message.Text)
		}
	}
	results, request := words.Of(strings.Join(found, " | ")), words.Of(s.Request)
	tells := func(word string) bool { return results.Has(words.Of(word)) && !request.Has(words.Of(word)) }
	return slices.ContainsFunc(past.proposed, func(call Call) bool { return strings.Contains(text, call.Tool) }) ||
		!slices.ContainsFunc(words.Token.FindAllString(text, mostWords), tells)
}

// mostWords is how much of a reply is held against the results.
const mostWords = 200

// calledTools stands in for the calls. Without it a small model says that it cannot act.
const calledTools = "I have called the tools."

// overResults asks for the closing words of a thread's first turn with no tools or calls in sight.
// Later turns get nil: the server would have to read their whole thread again.
func (s *Session) overResults() *llm.Request {
	request, since := s.asked()
	if !s.makes(PlainResults) || len(since) == 0 || s.hasHistory() {
		return nil
	}
	asked, found := []string{request.Text}, []string{}
	for _, message := range since {
		switch {
		case message.Role == llm.User:
			asked = append(asked, message.Text)
		case message.Role == llm.Result && message.Tool == s.Instructor:
			asked = slices.Insert(asked, 0, message.Text)
		case message.Role == llm.Result:
			found = append(found, message.Tool+" gave:\n"+message.Text)
		}
	}
	if len(found) == 0 {
		return nil
	}
	var messages []llm.Message
	if s.Messages[0].Role == llm.System {
		messages = append(messages, llm.Message{Role: llm.System, Text: withoutCalls(s.Messages[0].Text)})
	}
	return &llm.Request{Messages: append(messages,
		user(strings.Join(asked, "\n\n")),
		llm.Message{Role: llm.Assistant, Text: calledTools},
		user(strings.Join(found, "\n\n")+"\n\nNow give me the answer from these results, with their names and figures."),
	)}
}

// withoutCalls drops the paragraphs of a prompt that spell calls out, as examples do.
func withoutCalls(prompt string) string {
	hasCall := func(paragraph string) bool { return len(written.Find(paragraph)) > 0 }
	return strings.Join(slices.DeleteFunc(strings.Split(prompt, "\n\n"), hasCall), "\n\n")
}

// hasHistory reports earlier turns of the thread.
func (s *Session) hasHistory() bool {
	return slices.ContainsFunc(s.Messages[:len(s.Messages)-s.Since], func(m llm.Message) bool { return m.Role == llm.Assistant })
}
