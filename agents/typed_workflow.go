package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Workflow is a workflow whose input and result are Go types. In is a struct or None.
type Workflow[In, Out any] struct {
	// Definition is of the same kind as a YAML file gives. Set its Description,
	// Schedule or Webhook before it is part of a Setup.
	Definition *workflow.Definition

	uses Setup
}

// FlowStep is a step over a state of type S. Do, Call and Consult make one. The state is
// stored as JSON between steps, so only its exported fields last.
type FlowStep[S any] struct {
	node      workflow.Step
	functions map[string]workflow.Func
	condition func(S) bool
	rescue    []FlowStep[S]
	uses      Setup
}

// NewWorkflow chains steps. start makes the first state of the input, and finish
// the result of the last. These two, and every function but Do's, must be quick and have no effect.
func NewWorkflow[In, S, Out any](name string, start func(In) S, finish func(S) Out, steps ...FlowStep[S]) (*Workflow[In, Out], error) {
	input, err := schemaUnless[None, In]()
	if err == nil && (!spec.ValidName(name) || len(steps) == 0) {
		err = fmt.Errorf("it needs a step, and a name of 1 to 64 letters, digits, _ or -")
	}
	w := &Workflow[In, Out]{Definition: &workflow.Definition{
		Name: name, Input: input, State: workflow.FuncValue("start"), Output: workflow.FuncValue("finish"),
		Functions: map[string]workflow.Func{
			"finish": ofState(finish),
			"start": func(ctx context.Context, in workflow.Arguments) (json.RawMessage, error) {
				return ofState(start)(ctx, workflow.Arguments{State: in.Input})
			},
		},
	}}
	w.Definition.Steps = compileSteps(steps, w.Definition.Functions, &w.uses)
	if err = cmp.Or(err, w.Definition.CheckIDs()); err != nil {
		return nil, fmt.Errorf("workflow %s: %w", name, err)
	}
	return w, w.Definition.Check(w.uses.catalogue()).Err()
}

func compileSteps[S any](steps []FlowStep[S], functions map[string]workflow.Func, uses *Setup) (nodes []*workflow.Step) {
	for _, s := range steps {
		node := s.node
		for role, function := range s.functions {
			functions[node.ID+role] = function
		}
		if s.condition != nil {
			node.If, functions[node.ID+".if"] = workflow.FuncValue(node.ID+".if"), ofState(s.condition)
		}
		if node.OnFailure != nil {
			node.OnFailure = &workflow.Branch{Steps: compileSteps(s.rescue, functions, uses)}
		}
		uses.Tools, uses.Agents = appendNew(uses.Tools, s.uses.Tools...), appendNew(uses.Agents, s.uses.Agents...)
		nodes = append(nodes, &node)
	}
	return nodes
}

func (w *Workflow[In, Out]) addTo(s *Setup) {
	s.Workflows = appendNew(s.Workflows, w.Definition)
	s.Tools, s.Agents = appendNew(s.Tools, w.uses.Tools...), appendNew(s.Agents, w.uses.Agents...)
}

// Run returns once the workflow has ended or waits at a card. The engine's Setup must be With the workflow.
func (w *Workflow[In, Out]) Run(ctx context.Context, e *Engine, input In, given ...Option) (Result[Out], error) {
	encoded, err := tool.Encode(input)
	if err != nil {
		return Result[Out]{}, err
	}
	o := optionsOf(given)
	row, err := e.StartWorkflow(ctx, Start{Workflow: w.Definition.Name, Input: encoded, Key: o.key, By: o.by, Origin: OriginGo})
	if err != nil {
		return Result[Out]{}, err
	}
	return Resume[Out](ctx, e, row.ID)
}

// Do is a step of the program's own code. It passes no gate and is repeated after a
// crash, so an effect belongs in a tool.
func Do[S any](id string, do func(context.Context, *S) error) FlowStep[S] {
	return FlowStep[S]{
		node:      workflow.Step{ID: id, Kind: workflow.Function, Target: id + ".do"},
		functions: map[string]workflow.Func{".do": changing(func(ctx context.Context, state *S, _ None) error { return do(ctx, state) })},
	}
}

// Call is a step that calls a tool through the gate. keep, which may be nil, puts the result in the state.
func Call[S, Args, Got any](id string, t *tool.Tool, args func(S) Args, keep func(*S, Got)) FlowStep[S] {
	return passing(workflow.Step{ID: id, Kind: workflow.Tool, Target: t.Name}, Setup{Tools: []*tool.Tool{t}}, args, keep)
}

// Consult is a step that asks an agent, whose message is the input that its prompt does not show.
func Consult[S, In, Out any](id string, agent *Agent[In, Out], input func(S) In, keep func(*S, Out)) FlowStep[S] {
	return passing(workflow.Step{ID: id, Kind: workflow.Agent, Target: agent.Spec.Name}, Setup{}.With(agent), input, keep)
}

func passing[S, In, Out any](node workflow.Step, uses Setup, input func(S) In, keep func(*S, Out)) FlowStep[S] {
	node.Input = workflow.FuncValue(node.ID + ".input")
	functions := map[string]workflow.Func{".input": ofState(input)}
	if keep != nil {
		node.State = workflow.FuncValue(node.ID + ".keep")
		functions[".keep"] = changing(func(_ context.Context, state *S, out Out) error { keep(state, out); return nil })
	}
	return FlowStep[S]{node: node, functions: functions, uses: uses}
}

// If skips the step unless the condition holds.
func (s FlowStep[S]) If(condition func(S) bool) FlowStep[S] {
	s.condition = condition
	return s
}

// Within limits the time of a call, or of an agent's whole run.
func (s FlowStep[S]) Within(limit time.Duration) FlowStep[S] {
	s.node.Timeout = limit
	return s
}

// Retrying makes up to so many attempts, where repeating is safe. The pause starts at backoff, and doubles.
func (s FlowStep[S]) Retrying(attempts int, backoff time.Duration) FlowStep[S] {
	s.node.Retry = &workflow.Retry{Attempts: min(attempts, workflow.MaxAttempts), Backoff: backoff}
	return s
}

// OnFailure runs steps, or none, if the step fails. The workflow then goes on.
func (s FlowStep[S]) OnFailure(steps ...FlowStep[S]) FlowStep[S] {
	s.node.OnFailure, s.rescue = &workflow.Branch{}, slices.Clone(steps)
	return s
}

func ofState[S, T any](of func(S) T) workflow.Func {
	return func(_ context.Context, in workflow.Arguments) (json.RawMessage, error) {
		var state S
		if err := decodeInto(in.State, &state); err != nil {
			return nil, err
		}
		return tool.Encode(of(state))
	}
}

func changing[S, T any](change func(context.Context, *S, T) error) workflow.Func {
	return func(ctx context.Context, in workflow.Arguments) (json.RawMessage, error) {
		var state S
		var output T
		if err := cmp.Or(decodeInto(in.State, &state), decodeInto(in.Output, &output)); err != nil {
			return nil, err
		}
		if err := change(ctx, &state, output); err != nil {
			return nil, err
		}
		return tool.Encode(state)
	}
}

func (s Setup) catalogue() workflow.Catalogue {
	catalogue := workflow.Catalogue{Tools: map[string]*tool.Tool{}, Agents: map[string]*spec.Agent{}}
	for _, t := range s.Tools {
		catalogue.Tools[t.Name] = t
	}
	for _, agent := range s.Agents {
		catalogue.Agents[agent.Name] = agent
	}
	return catalogue
}
