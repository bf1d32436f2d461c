package main

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"signoff/cmd/web/config"
	"signoff/views"
)

// settings describes the configuration in force for the settings page.
func (a *app) settings() views.Settings {
	c := a.config.Load()
	return views.Settings{
		File: c.File, Workspace: a.flags.workspaceFolder(), Problems: c.Problems,
		Sections: []views.Section{
			mcpSection(a.mcp), commandSection(c), scriptSection(c.Skills), hostSection(c), channelSection(c), a.notificationSection(c),
			prometheusSection(c), secretSection(c), retentionSection(c),
		},
	}
}

func commandSection(c *config.Config) views.Section {
	section := views.Section{Title: "Command tools", Hint: "None. Add a program under tools in the configuration."}
	for _, command := range c.Commands {
		section.Entries = append(section.Entries, views.Entry{
			Name: command.Tool().Name, Detail: command.Tool().Description,
			Test: func(context.Context) (string, error) {
				return "Its programs and secrets were found. Nothing was run.", command.Test()
			},
		})
	}
	return section
}

func secretSection(c *config.Config) views.Section {
	section := views.Section{Title: "Secrets", Hint: "None. Name a variable or a file under secrets in the configuration."}
	sources := c.Secrets.Sources()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		section.Entries = append(section.Entries, views.Entry{
			Name: name, Detail: "Read from " + cmp.Or(sources[name].File, "$"+sources[name].Env),
			Test: func(context.Context) (string, error) {
				_, err := c.Secrets.Value(name)
				return "The secret " + name + " can be read.", err
			},
		})
	}
	return section
}
