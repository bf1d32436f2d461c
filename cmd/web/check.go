package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/skills"
	"signoff/store"
)

type checkCommand struct {
	FilesOnly bool `env:"-" help:"Do not try the model, MCP servers, programs and interpreters."`
}

func (c *checkCommand) Run(ctx context.Context, f *flags) error {
	loader, err := f.loader()
	if err != nil {
		return err
	}
	loaded, broken := loader.Load() // its error is among the problems
	if broken == nil && !c.FilesOnly {
		loaded.Problems = append(loaded.Problems, liveProblems(ctx, f, loaded)...)
	}
	found := skills.Open(loaded.Skills).Snapshot()
	loaded.Problems = append(loaded.Problems, skillProblems(found, loaded.Agents)...)
	for _, problem := range loaded.Problems {
		fmt.Println(problem)
	}
	if err := loader.CheckWorkspace(); err != nil {
		return err
	}
	if f.Database != "" && !c.FilesOnly {
		if _, err := store.Served(ctx, f.Database); err != nil {
			return err
		}
	}
	if loaded.Problems.Err() != nil {
		return errors.New("mend the problems above")
	}
	_, err = fmt.Printf("No errors in the configuration or in %d agents, %d workflows and %d skills.\n", len(loaded.Agents), len(loaded.Workflows), len(found.Skills))
	return err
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
