package agents

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"signoff/agents/workflow"
	"signoff/store"
)

// longestSleep bounds the harm of a clock that jumps or a machine that was suspended.
const longestSleep = time.Minute

// RunSchedules starts workflows at their ticks, until ctx ends or Shutdown. A tick is stored with
// its run, so it fires once. Of the ticks that were missed, one is made up.
func (e *Engine) RunSchedules(ctx context.Context) {
	if !e.enlist() {
		return
	}
	defer e.background.Done()
	changes := e.Subscribe(TopicSetup)
	defer changes.Close()
	for {
		next, err := e.fireDue(ctx, time.Now())
		if err != nil && ctx.Err() == nil {
			slog.Error("a schedule could not start its run, and will be tried again", "error", err)
		}
		var alarm <-chan time.Time
		if err != nil || !next.IsZero() {
			alarm = time.After(min(max(time.Until(next), 0), longestSleep) + pauseAfter(err))
		}
		select {
		case <-alarm:
		case <-changes.Ready:
		case <-ctx.Done():
			return
		case <-e.working.Done():
			return
		}
	}
}

func pauseAfter(err error) time.Duration {
	if err != nil {
		return time.Second
	}
	return 0
}

// fireDue returns the next tick of any schedule, or zero if there is none.
func (e *Engine) fireDue(ctx context.Context, now time.Time) (next time.Time, err error) {
	stored, err := e.db.Schedules(ctx)
	if err != nil {
		return next, err
	}
	for _, d := range e.Workflows() {
		if d.Schedule == nil {
			continue
		}
		tick, failure := e.fire(ctx, d, stored[d.Name], now)
		delete(stored, d.Name)
		if err = errors.Join(err, failure); !tick.IsZero() && (next.IsZero() || tick.Before(next)) {
			next = tick
		}
	}
	for name := range stored {
		err = errors.Join(err, e.db.Write(ctx, func(tx *store.Tx) error { return tx.DeleteSchedule(name) }))
	}
	return next, err
}

func (e *Engine) fire(ctx context.Context, d *workflow.Definition, last store.Schedule, now time.Time) (next time.Time, err error) {
	moved := store.Schedule{Workflow: d.Name, Times: d.Schedule.Zone + " " + d.Schedule.Cron, LastTick: now}
	move := func(tx *store.Tx) error { return tx.MoveSchedule(moved, last.LastTick) }
	switch tick := d.Schedule.Next(last.LastTick); {
	case last.Times != moved.Times: // new times count from now
		err = e.db.Write(ctx, move)
	case tick.IsZero() || tick.After(now):
		return tick, nil
	default:
		_, err = e.StartWorkflow(ctx, Start{
			Workflow: d.Name, Input: d.Schedule.Input, By: OriginSchedule, Origin: OriginSchedule,
			Also: func(tx *store.Tx, _ string) error { return move(tx) },
		})
		if errors.Is(err, ErrInvalid) {
			slog.Error("a schedule's tick was passed over", "workflow", d.Name, "error", err)
			err = e.db.Write(ctx, move)
		}
	}
	if errors.Is(err, store.ErrConflict) {
		err = nil // another node had the tick
	}
	return d.Schedule.Next(now), err
}
