package agents

import (
	"slices"

	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// sourcesOf says where each value of a workflow's call came from. An agent's answer is a model's own.
func (r *Run) sourcesOf(s *Step, t *tool.Tool) map[string]plan.Source {
	sources := map[string]plan.Source{}
	for _, field := range t.Params.Fields(objectOf(s.Call.Args)) {
		if field.Value != nil && len(field.Path) > 0 {
			sources[field.Path.String()] = r.sourceOf(s.lane, s.Node.Input.UsesAt(field.Path))
		}
	}
	return sources
}

func (r *Run) sourceOf(l *lane, uses workflow.Uses) plan.Source {
	var fromModel func(l *lane, uses workflow.Uses) bool
	visited := map[*Step]bool{}
	fromModel = func(l *lane, uses workflow.Uses) bool {
		inputs := make([]*Step, 0, len(uses.Steps)+1)
		for _, id := range uses.Steps {
			inputs = append(inputs, r.find(l, id))
		}
		if round := l.round(); uses.Other && round != nil {
			inputs = append(inputs, round.owner)
		}
		return slices.ContainsFunc(inputs, func(s *Step) bool {
			if s == nil || visited[s] {
				return false
			}
			visited[s] = true
			passedOn := s.Node.Kind == workflow.Compute || s.Node.Kind == workflow.ForEach
			return s.Node.Kind == workflow.Agent || passedOn && fromModel(s.lane, s.Node.Input.UsesAt(nil))
		})
	}
	switch {
	case fromModel(l, uses):
		return plan.FromModel
	case uses.Steps == nil && uses.Other && l.round() != nil && r.Shared == nil:
		return r.sourceOf(l.round().owner.lane, l.round().owner.Node.Input.UsesAt(nil)) // an item comes from where its list does
	case uses.Steps != nil || uses.Other:
		return plan.FromResult
	case uses.Input:
		return plan.FromPerson
	}
	return plan.FromWorkflow
}
