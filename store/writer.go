package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
)

const maxBatch = 256

// Tx is one atomic write. It is valid only inside the function given to Write.
type Tx struct {
	// ctx cannot end during a statement: interrupting one would roll back the whole batch.
	ctx        context.Context
	statements *statements
}

// watch stops all later statements after a fault of the disk. SQLite may have rolled
// the transaction back by itself, and each of them would then be committed alone.
func (tx *Tx) watch(err error) error {
	if fault := diskFault(err); fault != nil {
		ended, end := context.WithCancelCause(tx.ctx)
		end(fault)
		tx.ctx = ended
	}
	return err
}

// Exec runs a statement.
func (tx *Tx) Exec(query string, args ...any) (sql.Result, error) {
	result, err := tx.statements.exec(tx.ctx, query, args)
	return result, tx.watch(err)
}

// Query reads rows, this write's own included.
func (tx *Tx) Query(query string, args ...any) (*sql.Rows, error) {
	rows, err := tx.statements.query(tx.ctx, query, args)
	return rows, tx.watch(err)
}

// QueryRow is Query for at most one row.
func (tx *Tx) QueryRow(query string, args ...any) *sql.Row {
	row := tx.statements.queryRow(tx.ctx, query, args)
	_ = tx.watch(row.Err()) // Scan returns it
	return row
}

func (tx *Tx) run(query string, args ...any) error {
	_, err := tx.Exec(query, args...)
	return err
}

// changeOne runs a statement, and returns otherwise if it changed no row.
func (tx *Tx) changeOne(otherwise error, query string, args ...any) error {
	result, err := tx.Exec(query, args...)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return otherwise
	}
	return err
}

// Write runs change atomically, and returns once it is on disk. Writes that wait
// together share one commit, and one that fails does not fail the others. Once
// change has begun ctx no longer stops it, so the result is always the truth.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := write{change: change, done: make(chan error, 1)}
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
	change func(*Tx) error
	done   chan error
}

type writer struct {
	conn     *sql.Conn
	tx       *Tx
	queue    chan write
	stopping chan struct{}
	stopped  chan struct{}
}

func startWriter(ctx context.Context, pool *sql.DB) (*writer, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{
		conn:  conn,
		tx:    &Tx{ctx: context.Background(), statements: newStatements(conn)},
		queue: make(chan write), stopping: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.serve()
	return w, nil
}

func (w *writer) stop() error {
	close(w.stopping)
	<-w.stopped
	return errors.Join(w.tx.statements.close(), w.conn.Close())
}

func (w *writer) serve() {
	defer close(w.stopped)
	for {
		select {
		case <-w.stopping:
			return
		case first := <-w.queue:
			batch := w.gather(first)
			results := make([]error, len(batch))
			failure := w.commit(batch, results)
			for i, each := range batch {
				if errors.Is(failure, ErrDiskFull) {
					results[i] = failure
				} else if failure != nil && results[i] == nil {
					results[i] = fmt.Errorf("write to the database: %w", failure)
				}
				each.done <- results[i]
			}
		}
	}
}

func (w *writer) gather(first write) []write {
	batch := []write{first}
	for len(batch) < maxBatch {
		select {
		case next := <-w.queue:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}

func (w *writer) commit(batch []write, results []error) (err error) {
	defer func() {
		if err != nil {
			err = cmp.Or(context.Cause(w.tx.ctx), diskFault(err), err)
			w.tx.ctx = context.Background()
			_, _ = w.conn.ExecContext(w.tx.ctx, "ROLLBACK") // fails where SQLite has rolled back already
		}
	}()
	if err := w.tx.run("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	for i, each := range batch {
		if err := w.tx.run("SAVEPOINT one"); err != nil {
			return err
		}
		if results[i] = w.attempt(each); results[i] != nil {
			if err := w.tx.run("ROLLBACK TO one"); err != nil {
				return results[i]
			}
		}
		if err := w.tx.run("RELEASE one"); err != nil {
			return err
		}
	}
	return w.tx.run("COMMIT")
}

func (w *writer) attempt(each write) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a write panicked: %v", cause)
		}
	}()
	return each.change(w.tx)
}
