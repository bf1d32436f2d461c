package agents

import (
	"cmp"
	"context"
	"sync"

	"signoff/store"
)

// journal is a run that is being written to. Everyone in this process shares one
// journal for a run, and holds its lock except inside outside. It is dropped with
// its last user, so a waiting run takes no memory.
type journal struct {
	engine *Engine
	id     string
	users  int // guarded by journals.mu

	mu  sync.Mutex
	run *Run
	// outdated is set when a failed write left run ahead of the store.
	outdated bool
	staged   batch
	// indexed is the text that this journal last gave the search.
	indexed string
	// checkedFor is the setup that park last looked at.
	checkedFor *setup

	// interrupts cancel what is being done outside the lock.
	interrupts map[*context.CancelFunc]bool
	// busy holds the steps whose tasks run beside the executor, and fault the first error of one.
	busy  map[string]bool
	fault error
	// changed tells an executor that waits for those tasks to look again.
	changed chan struct{}
}

type journals struct {
	mu   sync.Mutex
	open map[string]*journal
}

// withJournal runs f with the run's journal locked and up to date.
func (e *Engine) withJournal(ctx context.Context, runID string, f func(*journal) error) error {
	e.journals.mu.Lock()
	j := e.journals.open[runID]
	if j == nil {
		if e.journals.open == nil {
			e.journals.open = map[string]*journal{}
		}
		j = &journal{engine: e, id: runID, outdated: true, interrupts: map[*context.CancelFunc]bool{}, busy: map[string]bool{}, changed: make(chan struct{}, 1)}
		e.journals.open[runID] = j
	}
	j.users++
	e.journals.mu.Unlock()
	defer func() {
		e.journals.mu.Lock()
		defer e.journals.mu.Unlock()
		if j.users--; j.users == 0 {
			delete(e.journals.open, runID)
		}
	}()

	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.refresh(ctx); err != nil {
		return err
	}
	err := f(j)
	return cmp.Or(err, j.flush())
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
		j.run, j.outdated, j.indexed = run, false, ""
	}
	return err
}

// outside runs slow work without the lock, so that decisions and cancelling stay
// quick. Whatever was read from the run before it has to be checked afterwards.
func (j *journal) outside(parent context.Context, work func(ctx context.Context)) error {
	if err := j.flush(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(parent)
	j.interrupts[&cancel] = true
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

// record is commit for work that runs outside the lock.
func (j *journal) record(each entry, also ...func(*store.Tx) error) (seq int, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.refresh(context.Background()); err != nil {
		return 0, err
	}
	err = j.commit([]entry{each}, also...)
	return len(j.run.Events), err
}
