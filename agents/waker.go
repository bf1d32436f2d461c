package agents

import (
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
}

func newLocalWaker(working context.Context, db *store.DB, advance func(string) error) *localWaker {
	return &localWaker{working: working, db: db, advance: advance, again: map[string]bool{}}
}

func (w *localWaker) start(ctx context.Context) error {
	due, err := w.db.DueRuns(ctx, time.Now())
	for _, id := range due {
		w.wake(id)
	}
	return err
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
	w.mu.Unlock()
	w.workers.Wait()
}
