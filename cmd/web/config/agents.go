package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

func (l *Loader) projectFolder() string { return filepath.Join(l.options.Project, ".signoff") }

// folders lists where agents or workflows are: the data folder's, then the project's. Started in the home
// folder, the two are one, and it is the operator's own.
func (l *Loader) folders(kind string) []string {
	own, project := filepath.Join(l.options.Data, kind), filepath.Join(l.projectFolder(), kind)
	if samePlace(own, project) {
		return []string{own}
	}
	return []string{own, project}
}

func (l *Loader) definitionFolders() []string {
	return slices.Concat(l.folders("agents"), l.folders("workflows"))
}

func (l *Loader) loadAgents(c *Config) {
	byName, good := map[string]*spec.Agent{}, map[string]*spec.Agent{}
	for _, agent := range l.options.BuiltInAgents {
		byName[agent.Name] = agent
	}
	folders, parsed := l.folders("agents"), [][]*spec.Agent{l.options.BuiltInAgents, slices.Collect(maps.Values(l.goodAgents))}
	for _, folder := range folders {
		agents, problems := spec.LoadAgents(os.DirFS(folder), ".", folder)
		parsed, c.Problems = append(parsed, agents), append(c.Problems, problems...)
	}
	c.agentTools = nil
	for _, agent := range slices.Concat(parsed...) {
		c.agentTools = append(c.agentTools, agent.ToolName())
	}
	parsed = parsed[len(parsed)-len(folders):]
	for i, folder := range folders {
		trusted := i == 0 || c.Trusted
		for _, agent := range l.soundAgents(c, parsed[i], folder, trusted) {
			good[agent.Source] = agent
			if !trusted {
				agent = c.restrain(agent, byName[agent.Name])
			}
			byName[agent.Name] = agent
		}
	}
	l.goodAgents = good
	c.Agents = slices.SortedFunc(maps.Values(byName), func(a, b *spec.Agent) int { return strings.Compare(a.Name, b.Name) })
}

// soundAgents gives a folder's sound agents, and the last good versions of its broken ones.
func (l *Loader) soundAgents(c *Config, parsed []*spec.Agent, folder string, trusted bool) []*spec.Agent {
	sound := slices.DeleteFunc(parsed, func(agent *spec.Agent) bool {
		problems := c.checkNames(agent, trusted)
		c.Problems = append(c.Problems, problems...)
		return problems != nil
	})
	for _, kept := range lastGood(l.goodAgents, c.Problems) {
		if filepath.Dir(kept.Source) == folder && !slices.ContainsFunc(sound, func(a *spec.Agent) bool { return a.Name == kept.Name }) {
			sound = append(sound, kept)
		}
	}
	return sound
}

func (c *Config) checkNames(agent *spec.Agent, trusted bool) []spec.Problem {
	var problems []spec.Problem
	unknown := func(kind, name string, known []string, line int) {
		message := fmt.Sprintf("unknown %s %q; %s", kind, name, spec.Suggest(name, known))
		problems = append(problems, spec.Problem{File: agent.Source, Line: line, Message: message})
	}
	for _, name := range agent.Tools {
		if !c.mayHaveTool(name) && name != tool.GroupMCP+":*" && name != tool.GroupCommands+":*" && !slices.Contains(c.agentTools, name) {
			unknown("tool", name, slices.Concat(c.knownTools(), c.agentTools), agent.ToolLine(name))
		}
	}
	for _, model := range agent.Models() {
		server, _, _ := strings.Cut(model, ":")
		servers := slices.Clone(builtInServers)
		for _, model := range c.Models {
			if !slices.Contains(servers, model.Name) {
				servers = append(servers, model.Name)
			}
		}
		if trusted && !slices.Contains(servers, server) && c.Pools[server] == nil {
			unknown("model server", server, servers, agent.ModelLine())
		}
	}
	return problems
}
