package agents

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"signoff/store"
)

// waker gets a due run advanced, by one executor at a time. That a run is due is
// in its row, so a waker need remember nothing across a restart.
type waker interface {
	// start wakes the runs that are due already.
	start(ctx context.Context) error
	wake(runID string)
	// wakeAt tells of a stored WakeAt that lies ahead.
	wakeAt(t time.Time)
	// wait returns when the engine has stopped working and no run is being advanced.
	wait()
}

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 10 * time.Second
)

// localWaker gives each due run a goroutine, which ends when the run waits.
type localWaker struct {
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

func newLocalWaker(working context.Context, db *store.DB, advance func(string) error) *localWaker {
	return &localWaker{working: working, db: db, advance: advance, again: map[string]bool{}}
}

func (w *localWaker) start(ctx context.Context) error {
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

func (w *localWaker) wakeAt(t time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.working.Err() != nil || w.alarm != nil && !t.Before(w.alarmAt) {
		return
	}
	w.clearAlarm()
	w.alarm, w.alarmAt = time.AfterFunc(time.Until(t), w.ring), t
}

func (w *localWaker) clearAlarm() {
	if w.alarm != nil {
		w.alarm.Stop()
		w.alarm = nil
	}
}

func (w *localWaker) ring() {
	w.mu.Lock()
	w.clearAlarm()
	w.mu.Unlock()
	if err := w.start(w.working); err != nil && w.working.Err() == nil {
		slog.Error("the runs that are due could not be read, and will be tried again", "error", err)
		w.wakeAt(time.Now().Add(time.Second))
	}
}

func (w *localWaker) wake(runID string) {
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

func (w *localWaker) work(runID string) {
	for pause := firstRetry; w.working.Err() == nil; {
		err := w.advance(runID)
		if err == nil {
			if w.done(runID) {
				return
			}
			continue
		}
		slog.Error("a run could not go on, and will be tried again", "run", runID, "in", pause, "error", err)
		select {
		case <-time.After(pause):
			pause = min(2*pause, lastRetry)
		case <-w.working.Done():
		}
	}
}

func (w *localWaker) done(runID string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.again[runID] {
		w.again[runID] = false
		return false
	}
	delete(w.again, runID)
	return true
}

func (w *localWaker) wait() {
	// A wake that saw the engine working has added its worker once the lock is free.
	w.mu.Lock()
	clear(w.again)
	w.clearAlarm()
	w.mu.Unlock()
	w.workers.Wait()
}
