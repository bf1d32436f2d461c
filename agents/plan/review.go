package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// The verdict comes first, and is one choice. Asked to explain itself before it, a small model retells the request and approves.
const (
	verdictProperty = `"verdict":{"enum":["right","part_missing","step_unwanted","value_wrong"]}`
	verdictAlone    = `{"type":"object","properties":{` + verdictProperty + `},"required":["verdict"],"additionalProperties":false}`
	verdictAndWhy   = `{"type":"object","properties":{` + verdictProperty + `,"feedback":{"type":"string","maxLength":300}},` +
		`"required":["verdict","feedback"],"additionalProperties":false}`

	verdictQuestion = `Compare them with my request. Answer in JSON. "verdict": "right" if they do just what I asked, ` +
		`else "part_missing", "step_unwanted" or "value_wrong".`
	feedbackQuestion = ` "feedback": what to change, or "" if they are right.`
)

var verdicts = map[string]string{
	"part_missing":  "A part of the request may be missing.",
	"step_unwanted": "A step may be unwanted.",
	"value_wrong":   "A value may be wrong.",
}

const unreviewed = "The reviewer gave no verdict, so only the checks in code have seen this plan."

// review returns the reviewer's objection, and whether the planner can act on it.
// A reviewer that fails does not cost the person the plan.
func (p planner) review(ctx context.Context, steps []Call) (objection string, actionable bool) {
	const longestArgs = 2000
	var prompt strings.Builder
	prompt.WriteString("Someone planned these calls for my request:\n")
	for i, call := range steps {
		fmt.Fprintf(&prompt, "%d. %s%s\n", p.Read+i+1, shorten(spelled(call.Tool, call.Args), longestArgs), openWords(call))
	}
	question, format := verdictQuestion+feedbackQuestion, verdictAndWhy
	if p.Small { // its reasons cost seconds, and are seldom true
		question, format = verdictQuestion, verdictAlone
	}
	req := p.request(user(prompt.String() + question))
	req.Format = json.RawMessage(format)
	got, err := p.ask(ctx, Reviewer, req)
	answer, _ := objectIn(got) // no object is no verdict
	verdict, _ := answer["verdict"].(string)
	feedback, _ := answer["feedback"].(string)
	switch {
	case err == nil && verdict == "right":
		return "", false
	case err != nil || verdicts[verdict] == "":
		return unreviewed, false
	}
	return strings.TrimSpace("The reviewer: " + verdicts[verdict] + " " + shorten(strings.TrimSpace(feedback), 300)), true
}
