package agents

import (
	"path"

	"signoff/agents/policy"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Outlook is what the gate is expected to do with a workflow's step. It is for showing, and decides nothing.
type Outlook int

// The outlooks.
const (
	RunsUnasked Outlook = iota
	// MayAsk depends on the call's values, its origin, or what a model chooses.
	MayAsk
	Asks
	Denied
)

// Foresee gives a step's outlook under today's tools and rules. A loop or a parallel step has none of its own.
func (e *Engine) Foresee(step *workflow.Step) Outlook {
	return e.setup.Load().foresee(step, map[string]bool{})
}

func (s *setup) foresee(step *workflow.Step, seen map[string]bool) Outlook {
	switch step.Kind {
	case workflow.Ask:
		return Asks
	case workflow.Tool, workflow.Undo:
		return s.foreseeCall(s.tools[step.Target], "")
	case workflow.Agent, workflow.Workflow:
		if key := string(step.Kind) + " " + step.Target; !seen[key] {
			if seen[key] = true; s.mayAskInside(step, seen) {
				return MayAsk
			}
		}
	default:
	}
	return RunsUnasked
}

func (s *setup) mayAskInside(step *workflow.Step, seen map[string]bool) bool {
	asks := func(o Outlook) bool { return o == MayAsk || o == Asks }
	if d := s.workflows[step.Target]; d != nil && step.Kind == workflow.Workflow {
		for inner := range d.All() {
			if asks(s.foresee(inner, seen)) {
				return true
			}
		}
	}
	if agent := s.agents[step.Target]; agent != nil && step.Kind == workflow.Agent {
		for name, t := range s.tools {
			if s.granted(agent, name) == nil {
				continue
			}
			if other := s.delegates[name]; asks(s.foreseeCall(t, agent.Name)) || other != nil && asks(s.foresee(&workflow.Step{Kind: workflow.Agent, Target: other.Name}, seen)) {
				return true
			}
		}
	}
	return false
}

func (s *setup) foreseeCall(t *tool.Tool, agent string) Outlook {
	if t == nil {
		return MayAsk // an MCP server's tools are known only while it runs
	}
	possible := s.possibleActions(t, agent)
	switch {
	case possible[policy.Ask] && possible[policy.Allow]:
		return MayAsk
	case possible[policy.Ask]:
		return Asks
	case possible[policy.Allow]:
		return RunsUnasked
	}
	return Denied
}

// possibleActions gathers what the rules could say, up to the first that always matches.
func (s *setup) possibleActions(t *tool.Tool, agent string) map[policy.Action]bool {
	possible := map[policy.Action]bool{}
	for _, rule := range s.Policy.Rules() {
		if fits, _ := path.Match(rule.Agent, agent); !rule.Covers(t.Name) || rule.Agent != "" && !fits {
			continue
		}
		if possible[rule.Action] = true; rule.When == "" && rule.Origin == "" {
			return possible
		}
	}
	possible[policy.Ask] = possible[policy.Ask] || !t.ReadOnly
	possible[policy.Allow] = possible[policy.Allow] || t.ReadOnly || t.ReadOnlyCall != nil
	return possible
}
