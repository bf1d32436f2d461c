package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"signoff/store"
)

// journal is a run that is being written to. Everyone in this process shares one
// journal for a run, and holds its lock except inside outside and aside.
type journal struct {
	engine *Engine
	id     string
	users  int // guarded by journals.mu

	stored atomic.Pointer[stored]
	// writing is set while the store may be ahead of stored.
	writing atomic.Bool

	mu  sync.Mutex
	run *Run
	// outdated is set when run may differ from the store, and discards counts how often that was so.
	outdated     bool
	discards     int
	discardCause error
	staged       batch
	// flusher stores what is staged if nothing else does soon.
	flusher *time.Timer
	// resumed marks a run that was found under way. It may have crashed the process, so each of its calls is recorded first.
	resumed bool
	// stopSeen reports that the work under way has been interrupted for the run's stop.
	stopSeen bool
	// indexed is the text that this journal last gave the search.
	indexed string
	// checkedFor is the setup that park last looked at.
	checkedFor *setup

	// interrupts cancel what is being done outside the lock. Each says whether its work has an effect.
	interrupts map[*context.CancelFunc]bool
	// busy holds the steps whose tasks run beside the executor, and fault the first error of one.
	busy  map[string]bool
	fault error
	// changed tells an executor that waits for those tasks to look again.
	changed chan struct{}
}

// withJournal runs f with the run's journal locked and up to date, and returns once what f staged is stored.
// If another node has written first, f runs again.
func (e *Engine) withJournal(ctx context.Context, runID string, f func(*journal) error) error {
	j := e.pin(runID)
	defer j.unpin()
	const mostTries = 8
	for tries := 1; ; tries++ {
		promised, err := j.locked(ctx, f)
		if promised != nil {
			<-promised.done
			err = cmp.Or(err, promised.err)
		}
		if !errors.Is(err, store.ErrStale) || tries == mostTries {
			return err
		}
	}
}

func (j *journal) locked(ctx context.Context, f func(*journal) error) (*receipt, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.catchUp(ctx); err != nil {
		return nil, err
	}
	if err := j.refresh(ctx); err != nil {
		return nil, err
	}
	err := f(j)
	if j.staged.receipt != nil {
		return j.staged.receipt, err
	}
	return nil, cmp.Or(err, j.flush())
}

func (j *journal) signal() {
	select {
	case j.changed <- struct{}{}:
	default:
	}
}

func (j *journal) refresh(ctx context.Context) error {
	if !j.outdated {
		return nil
	}
	run, err := j.engine.replay(ctx, j.id)
	if err == nil {
		j.run, j.outdated, j.indexed, j.resumed = run, false, "", working(run.Status)
		j.remember()
		err = j.payOwed()
	}
	return err
}

// outside stores what is staged, and then runs slow work without the lock, so that decisions
// and cancelling stay quick. Whatever was read from the run before it has to be checked afterwards.
func (j *journal) outside(parent context.Context, work func(ctx context.Context)) error {
	if err := j.flushAndHold(); err != nil {
		return err
	}
	return j.unlocked(parent, false, work)
}

// forEffect is outside for a call with an effect, which a patient stop waits for.
func (j *journal) forEffect(parent context.Context, work func(ctx context.Context)) error {
	if err := j.flushAndHold(); err != nil {
		return err
	}
	return j.unlocked(parent, true, work)
}

// voided says why work that began at a count of discards cannot be used, or is nil.
func (j *journal) voided(discards int) error {
	switch {
	case j.discards != discards:
		return fmt.Errorf("the start of this work was not stored: %w", j.discardCause)
	case j.lost():
		return store.ErrStale
	}
	return nil
}

// aside is outside for work that has no effect, and so need not wait for the disk.
func (j *journal) aside(parent context.Context, work func(ctx context.Context)) error {
	if j.resumed {
		if err := j.flush(); err != nil {
			return err
		}
	}
	j.flushSoon()
	before := j.discards
	if err := j.unlocked(parent, false, work); err != nil {
		return err
	}
	return j.voided(before)
}

func (j *journal) unlocked(parent context.Context, hasEffect bool, work func(ctx context.Context)) error {
	ctx, cancel := context.WithCancel(parent)
	if j.interrupts == nil {
		j.interrupts = map[*context.CancelFunc]bool{}
	}
	j.interrupts[&cancel] = hasEffect
	j.mu.Unlock()
	func() {
		defer j.mu.Lock()
		defer cancel()
		work(ctx)
	}()
	delete(j.interrupts, &cancel)
	return j.refresh(context.WithoutCancel(parent))
}

// undisturbed reports whether work begun on a step at its change number seq is still wanted.
func (j *journal) undisturbed(stepID string, seq int) bool {
	return j.run.Step(stepID).lastChange == seq && j.run.stopping == nil && j.engine.working.Err() == nil
}
