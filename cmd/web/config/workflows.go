package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Catalogue is what a workflow can name under this configuration.
func (c *Config) Catalogue() workflow.Catalogue {
	catalogue := workflow.Catalogue{
		Tools: map[string]*tool.Tool{}, Agents: map[string]*spec.Agent{}, Workflows: map[string]*workflow.Definition{},
		MayHaveTool: func(name string) bool { return !strings.ContainsAny(name, `*?[\`) && c.mayHaveTool(name) },
	}
	for _, t := range slices.Concat(c.builtIn, c.Tools) {
		catalogue.Tools[t.Name] = t
	}
	for _, agent := range c.Agents {
		catalogue.Agents[agent.Name] = agent
	}
	for _, d := range c.Workflows {
		catalogue.Workflows[d.Name] = d
	}
	return catalogue
}

// loadWorkflows checks each file against all that parsed, so that files may name each other in any order.
func (l *Loader) loadWorkflows(c *Config) {
	c.Workflows = l.options.BuiltInWorkflows
	catalogue, good := c.Catalogue(), map[string]*workflow.Definition{}
	inForce, folders := maps.Clone(catalogue.Workflows), l.folders("workflows")
	parsed := make([][]*workflow.Definition, len(folders))
	for i, folder := range folders {
		var problems []spec.Problem
		parsed[i], problems = spec.LoadFolder(os.DirFS(folder), ".", folder, workflow.Parse)
		c.Problems = append(c.Problems, problems...)
		for _, d := range slices.Concat(lastGood(l.goodWorkflows, problems), parsed[i]) {
			if i == 0 || c.Trusted || catalogue.Workflows[d.Name] == nil || catalogue.Workflows[d.Name].Source == d.Source {
				catalogue.Workflows[d.Name] = d
			}
		}
	}
	for i, folder := range folders {
		sound := slices.DeleteFunc(parsed[i], func(d *workflow.Definition) bool {
			problems := d.Check(catalogue)
			c.Problems = append(c.Problems, problems...)
			return problems != nil
		})
		for _, d := range slices.Concat(lastGood(l.goodWorkflows, c.Problems), sound) {
			if filepath.Dir(d.Source) != folder {
				continue
			}
			if good[d.Source] = d; i > 0 && !c.Trusted {
				d = c.restrainWorkflow(d, inForce[d.Name])
			}
			inForce[d.Name] = d
		}
	}
	l.goodWorkflows = good
	c.Workflows = slices.SortedFunc(maps.Values(inForce), func(a, b *workflow.Definition) int { return strings.Compare(a.Name, b.Name) })
}

// lastGood lists the kept versions of the files that have an error.
func lastGood[T any](byFile map[string]*T, problems []spec.Problem) (kept []*T) {
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		if slices.ContainsFunc(problems, func(p spec.Problem) bool { return !p.Warning && (p.File == file || p.File == filepath.Dir(file)) }) {
			kept = append(kept, byFile[file])
		}
	}
	return kept
}

// CheckWorkflow gives the problems that a file would have if it were saved.
func (c *Config) CheckWorkflow(file string, data []byte) (*workflow.Definition, spec.Problems) {
	d, problems := workflow.Parse(file, data)
	if d == nil {
		return nil, problems
	}
	if problems = d.Check(c.Catalogue()); problems != nil {
		return nil, problems
	}
	return d, nil
}

// CheckAgent is CheckWorkflow for an agent's file.
func (c *Config) CheckAgent(file string, data []byte) (*spec.Agent, spec.Problems) {
	agent, err := spec.ParseAgent(file, data)
	if problems, faulty := errors.AsType[spec.Problems](err); faulty {
		return nil, problems
	}
	if problems := c.checkNames(agent, true); problems != nil {
		return nil, problems
	}
	return agent, nil
}
