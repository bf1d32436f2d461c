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
	switch {
	case (&trace{run: r}).value(l, uses):
		return plan.FromModel
	case uses.Steps == nil && uses.Other && l.round() != nil && r.Shared == nil:
		return r.sourceOf(l.round().owner.lane, l.round().owner.Node.Input.UsesAt(nil)) // an item comes from where its list does
	case uses.Steps != nil || uses.Other || r.inputHas(uses, plan.FromResult):
		return plan.FromResult
	case uses.Input != nil:
		return plan.FromPerson
	}
	return plan.FromWorkflow
}

// inputHas reports whether a value reads a field of the input that came from source.
func (r *Run) inputHas(uses workflow.Uses, source plan.Source) bool {
	for field, from := range r.Definition.InputSources {
		if from == source && (slices.Contains(uses.Input, field) || slices.Contains(uses.Input, "")) {
			return true
		}
	}
	return false
}

// inputSources says where each field that a step gives its sub-workflow came from.
func (r *Run) inputSources(s *Step) map[string]plan.Source {
	sources := map[string]plan.Source{}
	for field := range objectOf(s.Args) {
		sources[field] = r.sourceOf(s.lane, s.Node.Input.UsesAt(tool.Path{field}))
	}
	return sources
}

// composed reports whether the run's output holds a model's words.
func (r *Run) composed() bool {
	switch t := (&trace{run: r}); {
	case r.flow == nil:
		return true
	case r.Workflow().Output == nil:
		return t.lane(r.flow)
	default:
		return t.value(r.flow, r.Workflow().Output.UsesAt(nil))
	}
}

// trace follows a value back, and reports whether any part of it is a model's.
type trace struct {
	run     *Run
	visited map[*Step]bool
}

func (t *trace) value(l *lane, uses workflow.Uses) bool {
	if round := l.round(); uses.Other && round != nil && t.value(round.owner.lane, round.owner.Node.Input.UsesAt(nil)) {
		return true
	}
	return t.run.inputHas(uses, plan.FromModel) || slices.ContainsFunc(uses.Steps, func(id string) bool { return t.output(t.run.find(l, id)) })
}

func (t *trace) lane(l *lane) bool { return t.output(l.last) }

func (t *trace) output(s *Step) bool {
	if s == nil || t.visited[s] {
		return false
	}
	if t.visited == nil {
		t.visited = map[*Step]bool{}
	}
	t.visited[s] = true
	return s.composed || s.Node.Kind == workflow.Agent || slices.ContainsFunc(s.lanes, t.lane) ||
		s.Node.Kind == workflow.Compute && t.value(s.lane, s.Node.Input.UsesAt(nil))
}
