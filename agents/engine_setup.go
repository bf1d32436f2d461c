package agents

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/secret"
	"signoff/agents/workflow"
	"signoff/skills"
	"signoff/store"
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
	Model     string
	Tools     []*tool.Tool
	Agents    []*spec.Agent
	Workflows []*workflow.Definition
	// Screens tells an agent, by its name, what the person has selected on its page.
	Screens map[string]Screen
	Policy  *policy.Policy
	Secrets *secret.Set
	// Skills is optional. Its tools are added to Tools.
	Skills *skills.Library
	// RepairsOff names repairs that no model gets, so that their worth can be measured.
	RepairsOff []plan.Repair
	// Settle is optional. It returns once the tools that are on their way, such as a
	// starting MCP server's, have been configured, or are not worth more waiting.
	Settle func(ctx context.Context)
	// Announce is optional. It writes in the transaction that makes its news true, and must be quick.
	Announce func(*store.Tx, Announcement) error
}

// Screen returns a short text that goes to the model with a person's message.
type Screen func(ctx context.Context, user string) (string, error)

type setup struct {
	Setup
	tools     map[string]*tool.Tool
	agents    map[string]*spec.Agent
	workflows map[string]*workflow.Definition
	// delegates maps the name of an agent's tool to the agent.
	delegates  map[string]*spec.Agent
	readResult *tool.Tool
	// bundles maps a configured workflow to its *Bundle, once it has been run.
	bundles sync.Map
}

// Configure replaces the setup. After an error the old one stays.
func (e *Engine) Configure(s Setup) error {
	if s.Skills != nil {
		s.Tools = slices.Concat(s.Tools, s.Skills.Tools())
	}
	next := &setup{
		Setup: s, tools: map[string]*tool.Tool{}, agents: map[string]*spec.Agent{},
		workflows: map[string]*workflow.Definition{}, delegates: map[string]*spec.Agent{},
	}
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
	next.readResult = e.readResultTool()
	next.addDelegates()
	for _, d := range s.Workflows {
		next.workflows[d.Name] = d
	}
	if s.Model != "" {
		if _, _, err := next.server(s.Model); err != nil {
			return err
		}
	}
	e.setup.Store(next)
	e.models.forget()
	e.Publish(TopicSetup)
	if e.started.Load() {
		return e.wakeParked(e.working)
	}
	return nil
}

// addDelegates makes a tool of each agent that another one lists by name.
func (s *setup) addDelegates() {
	s.Tools = slices.Clip(s.Tools)
	for _, agent := range sortedValues(s.agents) {
		name := agent.ToolName()
		listed := slices.ContainsFunc(s.Agents, func(other *spec.Agent) bool { return slices.Contains(other.Tools, name) })
		if t := agentTool(agent); listed && s.tools[name] == nil && t.Validate() == nil {
			s.tools[name], s.delegates[name], s.Tools = t, agent, append(s.Tools, t)
		}
	}
}

func (e *Engine) wakeParked(ctx context.Context) error {
	parked, err := e.db.ParkedRuns(context.WithoutCancel(ctx))
	for _, id := range parked {
		e.waker.wake(id)
	}
	return err
}

// Policy is the rules in force.
func (e *Engine) Policy() *policy.Policy { return e.setup.Load().Policy }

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
func (e *Engine) Tool(name string) *tool.Tool {
	s := e.setup.Load()
	if s.tools[name] == nil && name == ReadResultTool {
		return s.readResult
	}
	return s.tools[name]
}

func sortedValues[T any](byName map[string]T) []T {
	values := make([]T, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values = append(values, byName[name])
	}
	return values
}

// settled returns the setup, once a tool that it lacks has had its time to arrive.
func (e *Engine) settled(ctx context.Context, toolName string) *setup {
	if s := e.setup.Load(); s.tools[toolName] == nil && s.Settle != nil {
		s.Settle(ctx)
	}
	return e.setup.Load()
}
