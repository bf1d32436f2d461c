package agents

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"signoff/store"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 3 * time.Second
)

// waker gives each due run one goroutine, which ends when the run waits. That a run
// is due is in its row, so nothing need be remembered across a restart.
type waker struct {
	working context.Context
	db      *store.DB
	advance func(runID string) error

	mu sync.Mutex
	// again has a key for each run being advanced, true if it was woken meanwhile.
	again   map[string]bool
	workers sync.WaitGroup
	// alarm is the one timer of all runs, set for alarmAt.
	alarm   *time.Timer
	alarmAt time.Time
}

func newWaker(working context.Context, db *store.DB, advance func(string) error) *waker {
	return &waker{working: working, db: db, advance: advance, again: map[string]bool{}}
}

func (w *waker) start(ctx context.Context) error {
	now := time.Now()
	due, err := w.db.DueRuns(ctx, now)
	for _, id := range due {
		w.wake(id)
	}
	next, nextErr := w.db.NextWake(ctx, now)
	if !next.IsZero() {
		w.wakeAt(next)
	}
	return cmp.Or(err, nextErr)
}

func (w *waker) wakeAt(t time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.working.Err() != nil || w.alarm != nil && !t.Before(w.alarmAt) {
		return
	}
	w.clearAlarm()
	w.alarm, w.alarmAt = time.AfterFunc(time.Until(t), w.ring), t
}

func (w *waker) clearAlarm() {
	if w.alarm != nil {
		w.alarm.Stop()
		w.alarm = nil
	}
}

func (w *waker) ring() {
	w.mu.Lock()
	w.clearAlarm()
	w.mu.Unlock()
	if err := w.start(w.working); err != nil && w.working.Err() == nil {
		slog.Error("the runs that are due could not be read, and will be tried again", "error", err)
		w.wakeAt(time.Now().Add(time.Second))
	}
}

func (w *waker) wake(runID string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.working.Err() != nil {
		return
	}
	_, active := w.again[runID]
	w.again[runID] = active
	if !active {
		w.workers.Go(func() { w.work(runID) })
	}
}

func (w *waker) active() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.again))
}

func (w *waker) advancing(runID string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, active := w.again[runID]
	return active
}

func (w *waker) load() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.again)
}

func (w *waker) work(runID string) {
	for pause := firstRetry; w.working.Err() == nil; {
		err := w.advance(runID)
		if err == nil {
			if w.done(runID) {
				return
			}
			continue
		}
		if errors.Is(err, store.ErrStale) {
			continue // another node wrote first
		}
		slog.Error("a run could not go on, and will be tried again", "run", runID, "in", pause, "error", err)
		select {
		case <-time.After(pause):
			pause = min(2*pause, lastRetry)
		case <-w.working.Done():
		}
	}
}

func (w *waker) done(runID string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.again[runID] {
		w.again[runID] = false
		return false
	}
	delete(w.again, runID)
	return true
}

func (w *waker) wait() {
	// A wake that saw the engine working has added its worker once the lock is free.
	w.mu.Lock()
	clear(w.again)
	w.clearAlarm()
	w.mu.Unlock()
	w.workers.Wait()
}
