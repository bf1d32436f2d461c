package main

import (
	"context"

	"signoff/apps/incidents"
	"signoff/cmd/web/config"
	"signoff/skills"
	"signoff/views"
)

func (a *app) openIncidents(ctx context.Context) (*incidents.Desk, error) {
	return incidents.Open(ctx, incidents.Options{
		DB: a.db, Engine: a.engine,
		Skills:   func() *skills.Snapshot { return a.skills.Snapshot() },
		Channels: func() []string { return a.config.Load().Channels.Names() },
	})
}

func prometheusSection(c *config.Config) views.Section {
	section := views.Section{Title: "Prometheus", Hint: "None. Add its url under prometheus in the configuration, and the triage agent can query it."}
	if c.Prometheus != nil {
		section.Entries = []views.Entry{{
			Name: "prometheus", Detail: "Test runs a query.", Tools: []string{incidents.PrometheusTool},
			Test: func(ctx context.Context) (string, error) {
				_, err := c.Prometheus.Query(ctx, "vector(1)")
				return "Prometheus answers queries.", err
			},
		}}
	}
	return section
}
