package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/agents/monitor"
	"signoff/agents/retention"
	"signoff/apps/customers"
	"signoff/cmd/web/config"
	"signoff/handlers"
	"signoff/views"
)

func (f *flags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// startUpkeep delivers notifications, prunes and reports in the background. Call stop after the
// engine's own, so that the last runs are still reported.
func (s *server) startUpkeep(ctx context.Context, handler *handlers.Server) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	reporter := monitor.New(s.db, s.engine, handler.Metrics())
	pruner := retention.Pruner{DB: s.db, Engine: s.engine, ForgetCall: customers.ForgetCall}
	var work sync.WaitGroup
	work.Go(func() { reporter.Run(ctx) })
	work.Go(func() { s.outbox.Run(ctx, s.url) })
	work.Go(func() { pruner.Run(ctx, func() time.Duration { return s.config.Load().Retention }) })
	return func() {
		cancel()
		work.Wait()
	}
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
