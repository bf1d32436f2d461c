package agents

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/secret"
	"signoff/skills"
)

// DefaultAgent answers in a thread that names no agent.
const DefaultAgent = "assistant"

//go:embed builtin/*.yaml
var builtin embed.FS

// Builtin holds the agent files that ship with the engine, in the folder "builtin".
func Builtin() fs.FS { return builtin }

// Setup is what the operator grants. It is read afresh at each call, so a change
// reaches the runs in flight.
type Setup struct {
	// Servers are named by the part of a model's name before its first colon.
	Servers map[string]llm.Server
	// Model is the default, as SERVER:NAME. Left empty it is DefaultModel, or
	// another installed model while that one is missing.
	Model  string
	Tools  []*tool.Tool
	Agents []*spec.Agent
	// Screens tells an agent, by its name, what the person has selected on its page.
	Screens map[string]Screen
	Policy  *policy.Policy
	Secrets *secret.Set
	// Skills is optional. Its tools are added to Tools.
	Skills *skills.Library
	// Settle is optional. It returns once the tools that are on their way, such as a
	// starting MCP server's, have been configured, or are not worth more waiting.
	Settle func(ctx context.Context)
}

// Screen returns a short text that goes to the model with a person's message.
type Screen func(ctx context.Context, user string) (string, error)

type setup struct {
	Setup
	tools  map[string]*tool.Tool
	agents map[string]*spec.Agent
}

// Configure replaces the setup. After an error the old one stays.
func (e *Engine) Configure(s Setup) error {
	if s.Skills != nil {
		s.Tools = slices.Concat(s.Tools, s.Skills.Tools())
	}
	next := &setup{Setup: s, tools: map[string]*tool.Tool{}, agents: map[string]*spec.Agent{}}
	for _, t := range s.Tools {
		if err := t.Validate(); err != nil {
			return err
		}
		if next.tools[t.Name] != nil {
			return fmt.Errorf("two tools are named %s: rename one", t.Name)
		}
		next.tools[t.Name] = t
	}
	for _, agent := range s.Agents {
		next.agents[agent.Name] = agent
	}
	if s.Model != "" {
		if _, _, err := next.server(s.Model); err != nil {
			return err
		}
	}
	e.setup.Store(next)
	e.models.forget()
	e.Publish(TopicSetup)
	return nil
}

// Agents lists the agents by name.
func (e *Engine) Agents() []*spec.Agent {
	return sortedValues(e.setup.Load().agents)
}

// Agent returns one agent.
func (e *Engine) Agent(name string) (*spec.Agent, error) {
	s := e.setup.Load()
	if agent := s.agents[name]; agent != nil {
		return agent, nil
	}
	return nil, Refuse(ErrInvalid, "there is no agent %q; choose one of %v", name, slices.Sorted(maps.Keys(s.agents)))
}

// Tools lists the tools by name.
func (e *Engine) Tools() []*tool.Tool { return sortedValues(e.setup.Load().tools) }

// Tool returns one tool, or nil if it is gone.
func (e *Engine) Tool(name string) *tool.Tool { return e.setup.Load().tools[name] }

func sortedValues[T any](byName map[string]T) []T {
	values := make([]T, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}
