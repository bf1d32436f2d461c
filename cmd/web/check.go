package main

import (
	"errors"
	"fmt"

	"signoff/skills"
)

type checkCommand struct{}

func (checkCommand) Run(f *flags) error {
	loader, err := f.loader()
	if err != nil {
		return err
	}
	loaded, _ := loader.Load() // its error is among the problems
	found := skills.Open(loaded.Skills).Snapshot()
	loaded.Problems = append(loaded.Problems, skillProblems(found, loaded.Agents)...)
	for _, problem := range loaded.Problems {
		fmt.Println(problem)
	}
	if err := loader.CheckWorkspace(); err != nil {
		return err
	}
	if loaded.Problems.Err() != nil {
		return errors.New("mend the problems above")
	}
	_, err = fmt.Printf("No errors in the configuration or in %d agents, %d workflows and %d skills.\n", len(loaded.Agents), len(loaded.Workflows), len(found.Skills))
	return err
}
