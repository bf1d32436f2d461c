package main

import (
	"errors"
	"fmt"
)

type checkCommand struct{}

func (checkCommand) Run(f *flags) error {
	loader, err := f.loader()
	if err != nil {
		return err
	}
	loaded, _ := loader.Load() // its error is among the problems
	for _, problem := range loaded.Problems {
		fmt.Println(problem)
	}
	if err := loader.CheckWorkspace(); err != nil {
		return err
	}
	if loaded.Problems.Err() != nil {
		return errors.New("mend the problems above")
	}
	_, err = fmt.Printf("No errors in the configuration or in %d agents.\n", len(loaded.Agents))
	return err
}
