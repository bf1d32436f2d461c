package plan

import (
	"context"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/skills"
)

// instructed returns the session as if the person had called, with /name, the
// skills that the model has just chosen from their request alone. It returns nil
// in any other state, so that no other result is ever taken for an instruction.
// Shown as a result, instructions make a small model say that it has followed them.
func (s *Session) instructed() *Session {
	at := len(s.Messages)
	var instructions []string
	for ; at > 0 && s.Messages[at-1].Role == llm.Result; at-- {
		result := s.Messages[at-1]
		if result.Tool != skills.ReadTool || !s.Succeeded[result.CallID] {
			return nil
		}
		instructions = slices.Insert(instructions, 0, result.Text)
	}
	if instructions == nil || at < 2 || s.Messages[at-2].Role != llm.User {
		return nil
	}
	told := *s
	told.Instructed = true
	told.Messages = slices.Clone(s.Messages[:at-1])
	told.Messages[at-2].Text = strings.Join(append(instructions, told.Messages[at-2].Text), "\n\n")
	return &told
}

// orSkill takes a call to a listed skill, as if that were a tool, for the choice of it.
func (s *Session) orSkill(call llm.Call) llm.Call {
	name := strings.ReplaceAll(call.Name, "_", "-")
	if s.tool(call.Name) != nil || s.tool(skills.ReadTool) == nil || s.Messages[0].Role != llm.System || !skills.Lists(s.Messages[0].Text, name) {
		return call
	}
	return llm.Call{Name: skills.ReadTool, Args: encode(map[string]string{"name": name})}
}

func readsSkill(call Call) bool { return call.Tool == skills.ReadTool }

// FollowSkill plans by the skills that a first plan has read. It gives no steps
// if they call for none.
func (s *Session) FollowSkill(ctx context.Context) (Plan, error) {
	told := s.instructed()
	if told == nil {
		return Plan{}, nil
	}
	p := planner{checker: told.checker(), following: true, whole: s.Request}
	d, err := p.compose(ctx)
	if err != nil || len(d.steps) == 0 {
		return Plan{}, err
	}
	return p.settle(ctx, d)
}

// secondLook is for a chat turn that read a skill, and then made no call. A failure costs only the look.
func (s *Session) secondLook(ctx context.Context) []Call {
	told := s.instructed()
	reply, err := told.ask(ctx, Executor, told.request())
	if err != nil {
		return nil
	}
	_, calls, _ := told.checked(ctx, reply)
	calls = slices.DeleteFunc(calls, func(c Call) bool { return readsSkill(c) || c.invalid })
	// Beside a call that can run, one that was lost or denied is shown, or half the job would pass for the whole.
	if !slices.ContainsFunc(calls, func(c Call) bool { return !hasProblem(c) }) {
		calls = nil
	}
	return told.orNamedFiles(calls)
}

func (s *Session) orNamedFiles(calls []Call) []Call {
	if len(calls) == 0 {
		for _, read := range s.readsOfNamedFiles() {
			calls = append(calls, s.Check(read))
		}
	}
	return calls
}
