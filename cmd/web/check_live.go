package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/tool/mcp"
	"signoff/cmd/web/config"
	"signoff/views"
)

// livePatience is how long check waits for a server. npx may have to download one first.
const livePatience = time.Minute

// liveProblems tries what the configuration names, and calls no tool. Each is a warning, since the files may be meant for another machine.
func liveProblems(ctx context.Context, f *flags, c *config.Config) (problems spec.Problems) {
	ctx, cancel := context.WithTimeout(ctx, livePatience)
	defer cancel()
	warn := func(format string, args ...any) {
		message := strings.Join(strings.Fields(c.Secrets.Mask(fmt.Sprintf(format, args...))), " ")
		problems = append(problems, spec.Problem{File: c.File, Line: 1, Message: message, Warning: true})
	}
	manager := mcp.NewManager(func() {})
	defer manager.Close()
	manager.Configure(c.MCP)
	checkModels(ctx, f, c, warn)
	for _, section := range []views.Section{commandSection(c), scriptSection(c.Skills), secretSection(c)} {
		for _, entry := range section.Entries {
			if _, err := entry.Test(ctx); err != nil {
				warn("%s: %v", entry.Name, err)
			}
		}
	}
	_ = manager.Await(ctx) // one that is still connecting says so below
	for _, status := range manager.Status() {
		if status.State == mcp.Failed || status.State == mcp.Connecting {
			warn("the MCP server %s is %s: %s %s; try its command or URL by hand, or set disabled: true", status.Name, status.State, status.Error, status.Output)
		}
	}
	return problems
}

func checkModels(ctx context.Context, f *flags, c *config.Config, warn func(string, ...any)) {
	servers, err := new(modelServers).update(c, f.Model)
	if err != nil {
		warn("%v", err)
		return
	}
	wanted := []string{f.Model}
	for _, agent := range c.Agents {
		wanted = append(wanted, agent.Models()...)
	}
	for _, model := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		survey := agents.ProbeModel(ctx, servers, model)
		switch server := survey.DefaultServer(); {
		case servers[server.Name] == nil:
			warn("the model %s names no server; write SERVER:NAME", model)
		case server.Error != "":
			warn("%s", server.Error)
		case !survey.Ready():
			warn("%s does not have the model %s; run ollama pull %[2]s, or download it on the first page", server.Address, strings.TrimPrefix(survey.Default, server.Name+":"))
		}
	}
}
