package agents

import (
	"encoding/json"

	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/workflow"
	"signoff/store"
)

// caller is what the gate needs of a run. It is a copy, and so safe outside the lock.
type caller struct {
	store.Run
	// agent is nil for a workflow's own step, which has node.
	agent    *spec.Agent
	node     *workflow.Step
	askReads bool
	whyAsk   string
}

// caller takes the step that calls, or nil.
func (r *Run) caller(s *Step) caller {
	c := caller{Run: r.Run, agent: r.Definition.Agent, askReads: r.Definition.AskReads, whyAsk: r.Definition.WhyAsk}
	if s != nil {
		c.node = s.Node
	}
	return c
}

func (c caller) asPolicySees(toolName string, readOnly bool, args json.RawMessage) policy.Call {
	call := policy.Call{Tool: toolName, Args: args, ReadOnly: readOnly, Origin: c.Origin}
	switch {
	case c.agent != nil:
		call.Agent = c.agent.Name
	case c.node.Undoes != nil:
		call.Agent, call.Workflow = c.node.Undoes.Agent, c.node.Undoes.Workflow
	default:
		call.Workflow = c.Agent
	}
	return call
}

// AsPolicySees gives a step's call as the gate shows it to the rules: as it was asked for,
// and as it was prepared. It is nil for a step that is no tool call.
func (r *Run) AsPolicySees(s *Step) []policy.Call {
	if s.Node != nil && s.Node.Kind != workflow.Tool && s.Node.Kind != workflow.Undo {
		return nil
	}
	c := r.caller(s)
	return []policy.Call{c.asPolicySees(s.Call.Tool, s.ReadOnly, s.Call.Args), c.asPolicySees(s.Call.Tool, s.ReadOnly, s.Args)}
}
