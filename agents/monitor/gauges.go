package monitor

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"signoff/agents"
	"signoff/store"
)

// gauges reads the store at each scrape, so its figures hold across restarts.
type gauges struct{ db *store.DB }

// Describe sends nothing, which spares the start a query.
func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	send := func(name, help string, labels prometheus.Labels, value int64, err error) {
		desc := prometheus.NewDesc(name, help, nil, labels)
		if err != nil {
			out <- prometheus.NewInvalidMetric(desc, err)
			return
		}
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value))
	}
	for _, status := range []agents.Status{agents.Queued, agents.Running, agents.Waiting} {
		runs, err := g.db.CountRuns(ctx, string(status))
		send("signoff_runs_open", "Runs that have not ended.", prometheus.Labels{"status": string(status)}, int64(runs), err)
	}
	cards, err := g.db.CountOpenApprovals(ctx, store.ApprovalFilter{})
	send("signoff_cards_open", "Cards that wait for a person.", nil, int64(cards), err)
	size, err := g.db.Size(ctx)
	send("signoff_database_bytes", "Size of the database.", nil, size, err)

	backlogs, err := g.db.Backlogs(ctx)
	var waiting, failing int64
	for _, b := range backlogs {
		if waiting += int64(b.Waiting); b.Error != "" {
			failing++
		}
	}
	send("signoff_notifications_waiting", "Notifications that have yet to be delivered.", nil, waiting, err)
	send("signoff_channels_failing", "Channels with a notification whose last attempt failed.", nil, failing, err)
}
