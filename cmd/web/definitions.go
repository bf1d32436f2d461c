package main

import (
	"io/fs"
	"path/filepath"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/apps/customers"
	"signoff/apps/incidents"
	"signoff/handlers"
)

// definitions ties the editor to the configuration in force.
func (a *app) definitions() handlers.Definitions {
	general, _ := fs.Sub(agents.Builtin(), "builtin") // a fixed name, which is valid
	data, _ := filepath.Abs(a.flags.Data)             // the loader has done the same
	return handlers.Definitions{
		Folder:           data,
		Checker:          func() handlers.Checker { return a.config.Load() },
		Problems:         func() spec.Problems { return a.config.Load().Problems },
		BuiltInAgents:    []fs.FS{general, customers.Agents(), incidents.Agents()},
		BuiltInWorkflows: []fs.FS{incidents.Workflows()},
		Reload: func() error {
			loaded, err := a.loader.Load()
			if err != nil {
				return err
			}
			return a.configure(loaded)
		},
	}
}
