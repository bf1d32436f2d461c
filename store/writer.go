package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

const maxBatch = 256

// Write runs change atomically, and returns once it is on disk. Writes that wait
// together share one commit, and one that fails does not fail the others. Once
// change has begun ctx no longer stops it, so the result is always the truth.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	return db.submit(ctx, &write{change: change})
}

// WriteRepeatable is Write for a change that seldom fails, and may be run again from its start. It spares a savepoint.
func (db *DB) WriteRepeatable(ctx context.Context, change func(*Tx) error) error {
	return db.submit(ctx, &write{change: change, repeatable: true})
}

func (db *DB) submit(ctx context.Context, w *write) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w.done = make(chan error, 1)
	select {
	case db.writer.queue <- w:
		return <-w.done
	case <-db.writer.stopping:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

type write struct {
	change     func(*Tx) error
	repeatable bool
	err        error
	done       chan error
}

type writer struct {
	dialect dialect
	// indexed is called after a commit that gave the search text.
	indexed  func()
	queue    chan *write
	stopping chan struct{}
	stopped  chan struct{}
}

func startWriter(d dialect, indexed func()) *writer {
	w := &writer{dialect: d, indexed: indexed, queue: make(chan *write), stopping: make(chan struct{}), stopped: make(chan struct{})}
	go w.serve()
	return w
}

func (w *writer) stop() {
	close(w.stopping)
	<-w.stopped
}

func (w *writer) serve() {
	defer close(w.stopped)
	for {
		select {
		case <-w.stopping:
			return
		case first := <-w.queue:
			batch := w.gather(first)
			failure := w.commit(batch, true)
			if errors.Is(failure, errRepeat) {
				failure = w.commit(batch, false)
			}
			for _, each := range batch {
				if errors.Is(failure, ErrDiskFull) || errors.Is(failure, ErrUnavailable) {
					each.err = failure
				} else if failure != nil && each.err == nil {
					each.err = fmt.Errorf("write to the database: %w", failure)
				}
				each.done <- each.err
			}
		}
	}
}

// gather puts the repeatable writes first, so that repeating them repeats no other.
func (w *writer) gather(first *write) []*write {
	var repeatable, others []*write
	for next := first; ; {
		if next.repeatable {
			repeatable = append(repeatable, next)
		} else {
			others = append(others, next)
		}
		if next = nil; len(repeatable)+len(others) < maxBatch {
			select {
			case next = <-w.queue:
			default:
			}
		}
		if next == nil {
			return append(repeatable, others...)
		}
	}
}

var errRepeat = errors.New("a write without a savepoint failed")

func (w *writer) commit(batch []*write, hopeful bool) error {
	tx, err := w.dialect.begin()
	for _, each := range batch {
		switch {
		case err != nil:
		case !hopeful || !each.repeatable:
			err = each.underSavepoint(tx)
		case each.attempt(tx) != nil:
			err = errRepeat
		}
	}
	cause := context.Cause(tx.ctx)
	if err = cmp.Or(err, w.dialect.finish(tx, err == nil)); err != nil {
		return cmp.Or(cause, w.dialect.fault(err), err)
	}
	if tx.indexed {
		w.indexed()
	}
	return nil
}

// underSavepoint returns an error only if the whole transaction is lost.
func (each *write) underSavepoint(tx *Tx) error {
	if err := tx.run("SAVEPOINT one"); err != nil {
		return err
	}
	if each.err = each.attempt(tx); each.err != nil && tx.run("ROLLBACK TO SAVEPOINT one") != nil {
		return each.err
	}
	return tx.run("RELEASE SAVEPOINT one")
}

func (each *write) attempt(tx *Tx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a write panicked: %v", cause)
		}
	}()
	return each.change(tx)
}
