package store

import (
	"context"
	"sync"
	"time"
)

const (
	searchRuns    = "run"
	searchThreads = "thread"
	// titlePart is a thread's title; its messages are the parts from 1.
	titlePart = 0

	maxIndexedBytes = 64 << 10
	// indexDelay lets many texts share the cost of changing the index, and a run's texts replace each other first.
	indexDelay = 500 * time.Millisecond
)

// IndexRun sets the text that a run is found by.
func (tx *Tx) IndexRun(id, text string) error { return tx.index(searchRuns, id, 0, text) }

// index only stores the text. It is indexed a little later, or before the next search.
func (tx *Tx) index(kind, ref string, part int, text string) error {
	if text = tx.dialect.searchable(text[:min(len(text), maxIndexedBytes)]); text == "" {
		return tx.run("DELETE FROM search_entries WHERE ref = $1 AND part = $2", ref, part)
	}
	tx.indexed = true
	return tx.run("INSERT INTO search_entries (kind, ref, part, pending) VALUES ($1, $2, $3, $4) ON CONFLICT (ref, part) DO UPDATE SET pending = $4", kind, ref, part, text)
}

// indexPending works in short writes, so that others get their turn.
func (db *DB) indexPending(ctx context.Context) error {
	last, err := scanValue[int64](db.QueryRow(ctx, "SELECT coalesce(max(id), 0) FROM search_entries WHERE pending <> ''"))
	for more := last > 0; more && err == nil; {
		err = db.WriteRepeatable(ctx, func(tx *Tx) error {
			if err := db.dialect.indexEntries(tx, "SELECT id FROM search_entries WHERE pending <> '' ORDER BY id LIMIT 200"); err != nil {
				return err
			}
			return tx.QueryRow("SELECT EXISTS (SELECT 1 FROM search_entries WHERE pending <> '' AND id <= $1)", last).Scan(&more)
		})
	}
	return err
}

// indexer runs indexPending after writes, and never while there are none.
type indexer struct {
	mu    sync.Mutex
	timer *time.Timer
}

func (x *indexer) schedule(db *DB) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.timer == nil {
		x.timer = time.AfterFunc(indexDelay, func() {
			x.stop()
			_ = db.indexPending(context.Background()) // the next search tries again
		})
	}
}

func (x *indexer) stop() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.timer != nil {
		x.timer.Stop()
		x.timer = nil
	}
}
