package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

// Agent is an agent whose input and answer are Go types. In is a struct or None.
// Out is a struct, or string for an answer in prose.
type Agent[In, Out any] struct {
	// Spec is the definition, the same as a YAML file gives.
	Spec *spec.Agent

	tools   []*tool.Tool
	helpers []Part
}

// NewAgent reads an agent file's YAML, in which In and Out stand for input and
// output. The tools join those that it lists. A prompt that names a field which In lacks is an error.
func NewAgent[In, Out any](name, yaml string, tools ...*tool.Tool) (*Agent[In, Out], error) {
	input, inputErr := schemaUnless[None, In]()
	output, outputErr := schemaUnless[string, Out]()
	if err := cmp.Or(inputErr, outputErr); err != nil {
		return nil, fmt.Errorf("agent %s: %w", name, err)
	}
	definition, err := spec.ParseTypedAgent(name+".yaml", []byte(yaml), input, output)
	if err != nil {
		return nil, err
	}
	for _, t := range tools {
		definition.Tools = appendNew(definition.Tools, t.Name)
	}
	return &Agent[In, Out]{Spec: definition, tools: tools}, nil
}

// Helper is any Agent.
type Helper interface {
	Part
	definition() *spec.Agent
}

// Asking returns the agent with others as its tools. Each works in a run of its own, under the same gate.
func (a *Agent[In, Out]) Asking(helpers ...Helper) *Agent[In, Out] {
	wider := &Agent[In, Out]{Spec: new(*a.Spec), tools: a.tools, helpers: slices.Clone(a.helpers)}
	for _, helper := range helpers {
		wider.Spec.Tools = appendNew(slices.Clip(wider.Spec.Tools), helper.definition().ToolName())
		wider.helpers = append(wider.helpers, helper)
	}
	return wider
}

func (a *Agent[In, Out]) definition() *spec.Agent { return a.Spec }

func (a *Agent[In, Out]) addTo(s *Setup) {
	s.Agents, s.Tools = appendNew(s.Agents, a.Spec), appendNew(s.Tools, a.tools...)
	for _, helper := range a.helpers {
		helper.addTo(s)
	}
}

// Ask sends a message, which may be empty if the input says it all, and returns
// once the agent has answered or waits at a card. The engine's Setup must be With the agent.
func (a *Agent[In, Out]) Ask(ctx context.Context, e *Engine, message string, input In, given ...Option) (Result[Out], error) {
	encoded, err := tool.Encode(input)
	if err != nil {
		return Result[Out]{}, err
	}
	o := optionsOf(given)
	if message == "" {
		message = a.Spec.Opening(encoded)
	}
	row, err := e.Send(ctx, Request{
		ThreadID: o.thread, Agent: a.Spec.Name, Input: encoded, Text: message, Mode: cmp.Or(o.mode, a.Spec.Mode), By: o.by, Origin: OriginGo,
	})
	if err != nil {
		return Result[Out]{}, err
	}
	return Resume[Out](ctx, e, row.ID)
}
