package main

import (
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"

	"signoff/agents"
	"signoff/apps/customers"
	"signoff/apps/incidents"
	"signoff/cmd/web/config"
	"signoff/handlers"
	"signoff/skills"
)

// configure puts a configuration in force.
func (a *app) configure(c *config.Config) error {
	a.configuring.Lock()
	defer a.configuring.Unlock()
	servers, err := a.servers.update(c, a.flags.Model)
	if err != nil {
		return err
	}
	a.models = servers
	before := a.config.Swap(c)
	for _, problem := range c.Problems {
		if before == nil || !slices.Contains(before.Problems, problem) {
			slog.Warn(problem.String())
		}
	}
	a.workspace.SetSecrets(c.Secrets)
	a.outbox.Configure(c.Notifications)
	a.configureExtensions(before, c)
	return a.configureEngine()
}

// configureEngine needs the configuring lock.
func (a *app) configureEngine() error {
	c := a.config.Load()
	rules, err := c.Policy.WithDefaults(incidents.DefaultRules())
	if err != nil {
		return err
	}
	return a.engine.Configure(agents.Setup{
		Skills: a.skills, Settle: a.mcp.Settle, Announce: a.outbox.Announce,
		Servers: a.models, Model: a.flags.Model, Agents: c.Agents, Policy: rules, Secrets: c.Secrets,
		Workflows: incidents.ForChannels(c.Workflows, c.Channels.Names()),
		Tools:     slices.Concat(builtInTools(a.workspace, a.customers, a.incidents), c.Tools, a.mcp.Tools()),
		Screens:   map[string]agents.Screen{customers.Agent: a.customers.Context},
	})
}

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
