package config

import (
	"signoff/agents/spec"
	"signoff/agents/workflow"
)

func (l *Loader) readTrust(c *Config, section *spec.Node) {
	for _, entry := range section.List() {
		if path := l.path(entry); path != "" && samePlace(path, l.options.Project) {
			c.Trusted = true
		}
	}
}

// restrain gives the agent in force when an untrusted project offers one. Such a
// project may not pose as an agent that people know, nor choose where their words go.
func (c *Config) restrain(offered, existing *spec.Agent) *spec.Agent {
	if existing != nil {
		c.warnUntrusted(offered.Source, 1, "this file does not replace the agent "+existing.Name)
		return existing
	}
	restrained := *offered
	if len(restrained.Models()) > 0 {
		c.warnUntrusted(offered.Source, offered.ModelLine(), "model is ignored")
		restrained.Model, restrained.Roles = "", nil
	}
	return &restrained
}

// restrainWorkflow is restrain for workflows: an untrusted project starts nothing by itself.
func (c *Config) restrainWorkflow(offered, existing *workflow.Definition) *workflow.Definition {
	switch {
	case existing != nil:
		c.warnUntrusted(offered.Source, 1, "this file does not replace the workflow "+existing.Name)
		return existing
	case offered.Schedule == nil && !offered.Webhook:
		return offered
	}
	c.warnUntrusted(offered.Source, 1, "its schedule and webhook are off")
	restrained := *offered
	restrained.Schedule, restrained.Webhook = nil, false
	return &restrained
}

func (c *Config) warnUntrusted(file string, line int, message string) {
	message += " until the project is listed under trusted_projects in " + c.File
	c.Problems = append(c.Problems, spec.Problem{File: file, Line: line, Message: message, Warning: true})
}
