package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	searchRuns    = "run"
	searchThreads = "thread"
	// titlePart is a thread's title; its messages are the parts from 1.
	titlePart = 0

	maxIndexedBytes = 64 << 10
	maxSearchWords  = 16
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

// searched is a list that can be searched, newest first.
type searched[T any] struct {
	kind, table, columns, key string
	scan                      func(scanner) (T, error)
	cursor                    func(T) string
}

// list returns the page of the records that meet w, and have a word starting with each word of text.
//
// Looking up every match of a common word takes as long as the history is. So it tries the newest
// records first: if their matches overfill the page, no older one can be on it. What is left for the
// last try is a word that few records have.
func (s searched[T]) list(ctx context.Context, db *DB, w where, text string, page Page) (List[T], error) {
	from, order := "SELECT "+s.columns+" FROM "+s.table, s.key+" DESC"
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || unicode.IsControl(r) })
	if len(words) == 0 {
		return listPage(ctx, db, from, w, order, page, s.scan, s.cursor)
	}
	_ = db.indexPending(ctx) // on a full disk, what is indexed can still be found
	matches, argument := db.dialect.matching(words[:min(len(words), maxSearchWords)])
	matches += " AND kind = '" + s.kind + "'"

	for _, pages := range []int{4, 32} {
		// Adding 0 keeps the planner from walking all entries in order of id to find the least.
		const firstEntry = "(SELECT min(id + 0) FROM search_entries WHERE ref IN (SELECT id FROM newest))"
		among := where{args: slices.Clone(w.args)}
		among.and("id IN (SELECT id FROM newest INTERSECT "+matches+" AND search_entries.id >= "+firstEntry+")", argument)
		among.args = append(among.args, pages*page.Size())
		newest := fmt.Sprintf("WITH newest AS MATERIALIZED (SELECT id FROM %s%s ORDER BY %s LIMIT $%d) ", s.table, &w, order, len(among.args))
		if list, err := listPage(ctx, db, newest+from, among, order, page, s.scan, s.cursor); err != nil || list.Next != "" {
			return list, err
		}
	}
	w.and("id IN ("+matches+")", argument)
	return listPage(ctx, db, from, w, order, page, s.scan, s.cursor)
}
