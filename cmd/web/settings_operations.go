package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/apps/incidents"
	"signoff/cmd/web/config"
	"signoff/views"
)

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

func (a *app) notificationSection(c *config.Config) views.Section {
	section := views.Section{Title: "Notifications", Hint: "No channel is told of waiting cards or failed runs. List channels under notifications.cards and notifications.failures."}
	backlogs, err := a.db.Backlogs(context.Background())
	for _, name := range c.Channels.Names() {
		var gets []string
		if slices.Contains(c.Notifications.Cards, name) {
			gets = append(gets, "waiting cards")
		}
		if slices.Contains(c.Notifications.Failures, name) {
			gets = append(gets, "failed runs")
		}
		if gets == nil {
			continue
		}
		entry := views.Entry{Name: name, Detail: "Is told of " + strings.Join(gets, " and ") + "."}
		if err != nil {
			entry.Fault = "the outbox cannot be read: " + err.Error()
		}
		for _, b := range backlogs {
			if b.Channel != name || b.Error == "" {
				continue
			}
			entry.State, entry.Fault = "failed", b.Error
			if b.Waiting > 0 {
				entry.Warnings = append(entry.Warnings, fmt.Sprintf("%s will be tried again from %s.", views.Count(b.Waiting, "notification"), b.NextAt.Format("15:04:05 MST")))
			}
			if b.Abandoned > 0 {
				entry.Warnings = append(entry.Warnings, views.Count(b.Abandoned, "notification")+" failed for a day, and will not be sent.")
			}
		}
		section.Entries = append(section.Entries, entry)
	}
	return section
}

func retentionSection(c *config.Config) views.Section {
	section := views.Section{Title: "Retention", Hint: "Everything is kept. Set retention.days in the configuration to prune old runs and threads."}
	if c.Retention > 0 {
		section.Entries = []views.Entry{{
			Name:   views.Count(int(c.Retention.Hours()/24), "day"),
			Detail: "Runs and threads that have not been used for longer are deleted. Open runs and the audit stay.",
		}}
	}
	return section
}
