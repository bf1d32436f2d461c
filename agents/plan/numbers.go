package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

var (
	numeral    = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	numberWord = regexp.MustCompile(`(?i)\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|dozen|half|twice|double|single)\b`)
)

// figuresIn gives the significant digits of each number, which 8%, 0.08 and 8,000 share.
func figuresIn(text string) (figures []string) {
	for _, number := range numeral.FindAllString(text, -1) {
		figures = append(figures, strings.Trim(strings.NewReplacer(".", "", ",", "").Replace(number), "0"))
	}
	return figures
}

// madeUpNumbers lists the required numbers of a step that nobody wrote, in any unit.
func (p planner) madeUpNumbers(t *tool.Tool, step Call) []tool.Field {
	if numberWord.MatchString(p.Request) {
		return nil
	}
	// The agent's prompt may hold a standing figure.
	written := figuresIn(p.Request + " " + p.Messages[0].Text)
	return slices.DeleteFunc(given(t, decode(step.Args)), func(f tool.Field) bool {
		number, ok := f.Value.(json.Number)
		return !ok || !f.Required || len(f.Path) > 1 || step.Sources[f.Path.String()] != FromModel || slices.Contains(written, figuresIn(number.String())[0])
	})
}

// missingNumber finds a lone step that rests on a number which the request does not
// give, and returns the question to ask in its place. A number may be implied, so
// the model is asked for it afresh: one that it makes up does not come out the same twice.
func (p planner) missingNumber(ctx context.Context, d draft) string {
	const format = `{"type":"object","properties":{"number":{"type":"string","maxLength":9}},"required":["number"],"additionalProperties":false}`
	const none = "not given"
	if len(d.steps) != 1 || hasProblem(d.steps[0]) || len(p.past.proposed) > 0 || !p.endsWithRequest() || p.hasHistory() {
		return ""
	}
	fields := p.madeUpNumbers(p.tool(d.steps[0].Tool), d.steps[0])
	if len(fields) == 0 {
		return ""
	}
	name := strings.ReplaceAll(paramOf(fields[0].Path), "_", " ")
	prompt := fmt.Sprintf("Text: %s\n\nWhat number does the text give for %q? Answer in JSON, with %q if it gives none.", p.Request, name, none)
	reply, _ := p.ask(ctx, Executor, llm.Request{Messages: []llm.Message{user(prompt)}, Format: json.RawMessage(format)})
	answer, _ := objectIn(reply) // a failure, or nonsense, leaves the plan as it is
	text, _ := answer["number"].(string)
	again := figuresIn(text)
	if strings.EqualFold(text, none) || len(again) > 0 && !slices.Contains(figuresIn(p.Request+" "+textOf(fields[0].Value)), again[0]) {
		return questionAbout(fields)
	}
	return ""
}

// hasHistory reports earlier turns, from which a number may follow.
func (s *Session) hasHistory() bool {
	return slices.ContainsFunc(s.Messages, func(m llm.Message) bool { return m.Role == llm.Assistant })
}
