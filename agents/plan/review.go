package plan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

const verdictFormat = `{"type":"object","properties":{"complete":{"type":"boolean"},"needed":{"type":"boolean"},"feedback":{"type":"string","maxLength":200}},"required":["complete","needed","feedback"],"additionalProperties":false}`

const verdictQuestions = `Answer in JSON. "complete": does every part of my request have a step? ` +
	`"needed": did I ask for every step? "feedback": if not, what to change; else "".`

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
	complete, saidComplete := verdict["complete"].(bool)
	needed, saidNeeded := verdict["needed"].(bool)
	feedback, _ := verdict["feedback"].(string)
	feedback = shorten(strings.TrimSpace(feedback), 300)
	switch {
	case err != nil || !saidComplete || !saidNeeded:
		return unreviewed, false, nil
	case !complete:
		return "The reviewer: " + cmp.Or(feedback, "a part of the request has no step."), true, nil
	case !needed:
		return "The reviewer: " + cmp.Or(feedback, "a step was not asked for."), true, nil
	}
	return "", false, nil
}
