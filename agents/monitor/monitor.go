// Package monitor turns what the engine stores into log lines and Prometheus metrics.
// Neither holds arguments, results, notes or messages.
package monitor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"signoff/agents"
	"signoff/store"
)

// lag is how long an event may take from its time stamp to its commit, and still be counted.
const lag = 2 * time.Second

// Monitor follows the store from outside, so it costs a run nothing.
type Monitor struct {
	db     *store.DB
	engine *agents.Engine
	// seen is the time up to which all has been reported.
	seen        time.Time
	runs, cards *prometheus.HistogramVec
}

// New reports on what happens from now on, to registry and to the default logger.
func New(db *store.DB, engine *agents.Engine, registry prometheus.Registerer) *Monitor {
	seconds := []float64{0.1, 1, 10, 60, 600, 3600, 86400}
	m := &Monitor{
		db: db, engine: engine, seen: time.Now(),
		runs: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "signoff_run_duration_seconds", Help: "Time from a run's start to its end.", Buckets: seconds,
		}, []string{"kind", "status"}),
		cards: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "signoff_card_wait_seconds", Help: "Time from a card's making to its closing, by verdict or by why it had none.", Buckets: seconds,
		}, []string{"outcome"}),
	}
	registry.MustRegister(m.runs, m.cards, gauges{db})
	return m
}

// Run reports until ctx ends, and then what is left. An idle engine wakes it for nothing.
func (m *Monitor) Run(ctx context.Context) {
	changes := m.engine.Subscribe(agents.TopicRuns, agents.TopicApprovals)
	defer changes.Close()
	reading := context.WithoutCancel(ctx)
	if !m.db.Shared() { // else another node, or the next start, reports it
		defer func() { m.report(reading, time.Now()) }()
	}
	for {
		until := time.Now()
		select {
		case <-time.After(lag):
			m.report(reading, until)
		case <-ctx.Done():
			return
		}
		select {
		case <-changes.Ready:
		case <-ctx.Done():
			return
		}
	}
}

func (m *Monitor) report(ctx context.Context, until time.Time) {
	cards, runs, err := m.take(ctx, until)
	if err != nil {
		slog.Warn("recent activity could not be read, and will be logged later", "error", err)
		return
	}
	m.seen = until
	for _, row := range cards {
		m.cardClosed(row)
	}
	for _, run := range runs {
		took := run.EndedAt.Sub(run.CreatedAt).Seconds()
		m.runs.WithLabelValues(run.Kind, run.Status).Observe(took)
		slog.Info("a run ended", "run", run.ID, "status", run.Status, "kind", run.Kind, "agent", run.Agent, "origin", run.Origin, "owner", run.Owner, "at", run.EndedAt, "seconds", took)
	}
}

// take reads what has yet to be reported. Nodes share one mark, so that only one of them counts and logs each thing.
func (m *Monitor) take(ctx context.Context, until time.Time) (cards []store.Approval, runs []store.Run, err error) {
	const name = "monitor"
	var mark time.Time
	if m.db.Shared() {
		if mark, err = m.db.Mark(ctx, name); err != nil || !mark.Before(until) {
			return nil, nil, err
		}
	}
	since := cmp.Or(mark, m.seen)
	if cards, err = m.db.ApprovalsClosed(ctx, since, until); err == nil {
		runs, err = m.db.RunsEnded(ctx, since, until)
	}
	if err == nil && m.db.Shared() {
		err = m.db.Write(ctx, func(tx *store.Tx) error { return tx.MoveMark(name, mark, until) })
	}
	if errors.Is(err, store.ErrConflict) {
		return m.take(ctx, until)
	}
	return cards, runs, err
}

func (m *Monitor) cardClosed(row store.Approval) {
	var card agents.Approval
	if err := json.Unmarshal(row.Card, &card); err != nil {
		slog.Warn("a card cannot be read", "card", row.ID, "error", err)
		return
	}
	message, outcome, by := "a card was decided", string(card.Verdict), card.DecidedBy
	switch card.Verdict {
	case "":
		message, outcome = "a card was closed", row.Status
	case card.Kind.Consent():
		by = card.Approvers()
	}
	m.cards.WithLabelValues(outcome).Observe(card.ClosedAt.Sub(card.CreatedAt).Seconds())
	slog.Info(message, "card", row.ID, "run", row.RunID, "tool", row.Tool, "outcome", outcome, "by", by, "at", row.ClosedAt)
}
