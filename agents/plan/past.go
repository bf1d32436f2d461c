package plan

import (
	"slices"
	"strings"

	"signoff/agents/llm"
)

// past is what earlier plans for the same request proposed, before the person
// sent them back with a note.
type past struct {
	proposed  []Call
	succeeded []Call
}

// past reads Messages back to the one that Request begins with.
func (s *Session) past() past {
	var p past
	for _, message := range slices.Backward(s.Messages) {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(message.Text), "\n")
		if message.Role == llm.User && strings.HasPrefix(strings.TrimSpace(s.Request), firstLine) {
			return p
		}
		for _, call := range message.Calls {
			step := Call{Tool: call.Name, Args: call.Args}
			p.proposed = append(p.proposed, step)
			if s.Succeeded[call.ID] {
				p.succeeded = append(p.succeeded, step)
			}
		}
	}
	return past{}
}

// did reports that a step is a write that has already succeeded.
func (p past) did(s *Session, step Call) bool {
	t := s.tool(step.Tool)
	if t == nil || t.ReadOnly || step.Problem != "" || step.Question != "" {
		return false
	}
	return slices.ContainsFunc(p.succeeded, func(done Call) bool {
		if done.Tool != step.Tool {
			return false
		}
		args := decode(done.Args)
		for _, name := range unknownParams(t, args, nil) {
			delete(args, name)
		}
		tidy(t, args)
		if len(step.Open) > 0 {
			// What the executor filled in last time cannot be compared.
			for _, open := range step.Open {
				delete(args, open.Param)
			}
			return len(args) > 0 && string(encode(args)) == string(step.Args)
		}
		canonical, err := t.Params.Check(encode(args))
		return err == nil && string(canonical) == string(step.Args)
	})
}
