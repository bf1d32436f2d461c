package main

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/cmd/web/config"
	"signoff/handlers"
	"signoff/skills"
)

// configureExtensions passes a configuration on to the skills and the MCP servers. It waits for no server.
func (a *app) configureExtensions(before, c *config.Config) {
	switch {
	case a.skills == nil:
		a.skills = skills.Open(c.Skills)
	case !sameSkillOptions(before.Skills, c.Skills):
		a.skills.Configure(c.Skills)
	}
	a.mcp.Configure(c.MCP)
}

// sameSkillOptions spares a large library a reload when something else was saved.
func sameSkillOptions(a, b skills.Options) bool {
	sameSecrets := maps.Equal(a.Secrets.Sources(), b.Secrets.Sources())
	a.Secrets, b.Secrets = nil, nil
	return sameSecrets && reflect.DeepEqual(a, b)
}

// mcpChanged gives the engine the servers' tools as they are now.
func (a *app) mcpChanged() {
	a.configuring.Lock()
	defer a.configuring.Unlock()
	if err := a.configureEngine(); err != nil {
		slog.Error("the MCP servers' tools are not in force", "error", err)
	}
}

func (a *app) watchSkills(ctx context.Context) {
	if err := a.skills.Watch(ctx, func(*skills.Snapshot) { a.engine.Publish(handlers.TopicSkills) }); err != nil {
		slog.Warn("changes to skills need a restart", "error", err)
	}
}

// skillProblems adds to the skills' own problems the agents that name a skill which is not there.
func skillProblems(found *skills.Snapshot, agents []*spec.Agent) spec.Problems {
	problems := found.Report()
	for _, agent := range agents {
		missing := slices.DeleteFunc(slices.Clone(agent.Skills), func(name string) bool { return found.Get(name) != nil })
		if len(missing) > 0 && !agent.HasAllSkills() {
			message := fmt.Sprintf("no source holds the skill %s; add it, or take it out of skills", strings.Join(missing, ", "))
			problems = append(problems, spec.Problem{File: agent.Source, Line: 1, Message: message, Warning: true})
		}
	}
	return problems
}
