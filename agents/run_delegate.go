package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/plan"
	"signoff/agents/spec"
	"signoff/agents/tool"
)

// messageParam is the one parameter of an agent that has no input.
const messageParam = "message"

// agentTool is the tool by which one agent asks another. It has no effect of its
// own: each call of the other agent passes the gate.
func agentTool(agent *spec.Agent) *tool.Tool {
	params := agent.Input
	if params == nil {
		params, _ = tool.NewSchema(&jsonschema.Schema{ // a fixed schema, which resolves
			Type: "object", Required: []string{messageParam}, Properties: map[string]*jsonschema.Schema{messageParam: {Type: "string"}},
		})
	}
	return &tool.Tool{
		Name: agent.ToolName(), Description: cmp.Or(agent.Description, "Ask the agent "+agent.Name+"."), Params: params, ReadOnly: true,
		Sentence: func(json.RawMessage) string { return "Ask the agent " + agent.Name },
		Run: func(context.Context, json.RawMessage) (json.RawMessage, error) {
			return nil, errors.New("only the engine can ask an agent")
		},
	}
}

// act makes a call that the gate has let through.
func (j *journal) act(s *Step, r ruling, authority string) error {
	agent := j.engine.setup.Load().delegates[r.tool.Name]
	if agent == nil {
		return j.callTool(s, r.tool, j.intent(r, authority))
	}
	input, message := r.Args, ""
	if agent.Input == nil {
		input = nil
		message, _ = objectOf(r.Args)[messageParam].(string)
	}
	child, err := draftAgent(agent, input, message, j.run.Owner)
	if err == nil {
		child.Definition.Model, child.Definition.Evidence = cmp.Or(agent.Model, j.run.Definition.Model), j.run.evidence()
		child.Definition.WhyAsk = cmp.Or(s.Call.WhyAsk(), j.run.Definition.WhyAsk)
	}
	return j.startChild(s, child, err)
}

// evidence is what a sub-agent may quote from. It leaves out the asking model's
// words, or a made-up value would gain a source by being passed on.
func (r *Run) evidence() []plan.Evidence {
	evidence := slices.Clone(r.Definition.Evidence)
	if r.ParentID == "" {
		evidence = append(evidence, plan.Evidence{Source: plan.FromPerson, Text: r.Definition.Request + "\n" + plainValues(r.Definition.Input)})
	}
	for _, s := range r.Steps {
		if s.Status == Succeeded && s.ChildID == "" {
			text, _ := shorten(tool.Text(s.Output), spillBytes, "")
			evidence = append(evidence, plan.Evidence{Source: plan.FromResult, Text: text})
		}
	}
	return evidence
}

// Delegate returns the agent that a tool asks, or nil if it is any other tool.
func (e *Engine) Delegate(toolName string) *spec.Agent { return e.setup.Load().delegates[toolName] }
