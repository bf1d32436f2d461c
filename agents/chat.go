package agents

import (
	"context"
	"encoding/json"

	"signoff/agents/plan"
	"signoff/agents/tool"
)

// nextInChat: the calls of one turn are independent, so each goes ahead as soon
// as it may, and the model is asked again when all have settled.
func (r *Run) nextInChat() (task, *Step) {
	if turn := lastOf(r.Proposals); turn != nil {
		if step := firstStep(turn.Steps, func(s *Step) bool { return s.task() != nil }); step != nil {
			return step.task(), step
		}
		if firstStep(turn.Steps, func(s *Step) bool { return !s.Settled() }) != nil {
			return nil, nil
		}
	}
	return (*journal).takeTurn, nil
}

func (j *journal) takeTurn(*Step) error {
	loop, typed := j.run.loopReason(), j.run.Definition.Agent.Output
	var turn plan.Turn
	var output json.RawMessage
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		if loop != "" {
			return &loopError{loop, session.Advice(loopRemedy)}
		}
		if typed == nil || len(session.Tools) > 0 {
			if turn, err = session.Turn(ctx); err != nil || len(turn.Calls) > 0 {
				return err
			}
		}
		if typed != nil {
			output, err = session.Answer(ctx, typed)
		} else {
			output, err = tool.Encode(turn.Text)
		}
		return err
	}, func() error {
		if len(turn.Calls) > 0 {
			return j.propose(plan.Plan{Text: turn.Text, Steps: turn.Calls})
		}
		return j.end(runEnded{Status: Succeeded, Output: output})
	})
}
