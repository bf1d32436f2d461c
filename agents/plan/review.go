package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

const verdictFormat = `{"type":"object","properties":{"part_missing":{"type":"boolean"},"step_unwanted":{"type":"boolean"},"feedback":{"type":"string","maxLength":200}},"required":["part_missing","step_unwanted","feedback"],"additionalProperties":false}`

const verdictQuestions = `Answer in JSON. "part_missing": does the plan leave out a part of my request? ` +
	`"step_unwanted": does it do something I did not ask for? "feedback": if so, what to change; else "".`

const unreviewed = "The reviewer gave no verdict, so only the checks in code have seen this plan."

// review asks the reviewer two narrow questions. It returns an objection, and
// whether the planner can act on it. Only a cancelled context is an error: a
// reviewer that fails does not cost the person the plan.
func (p planner) review(ctx context.Context, sentences []string) (objection string, actionable bool, err error) {
	var prompt strings.Builder
	prompt.WriteString("Review this plan for my request:\n")
	for i, sentence := range sentences {
		fmt.Fprintf(&prompt, "%d. %s\n", i+1, sentence)
	}
	req := p.request(user(prompt.String() + verdictQuestions))
	req.Format = json.RawMessage(verdictFormat)
	reply, err := p.ask(ctx, Reviewer, req)
	if err != nil && ctx.Err() != nil {
		return "", false, err
	}
	verdict, _ := objectIn(reply) // no object is no verdict
	missing, saidMissing := verdict["part_missing"].(bool)
	unwanted, saidUnwanted := verdict["step_unwanted"].(bool)
	feedback, _ := verdict["feedback"].(string)
	if err != nil || !saidMissing || !saidUnwanted {
		return unreviewed, false, nil
	}
	// A small model sets flags at random, so an objection counts only with a reason.
	if feedback = strings.TrimSpace(feedback); feedback == "" || !missing && !unwanted {
		return "", false, nil
	}
	return "The reviewer: " + shorten(feedback, 300), true, nil
}
