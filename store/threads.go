package store

import (
	"context"
	"errors"
	"time"
)

// Thread is a conversation with one agent. Model, Mode and AskReads are what its last message used.
type Thread struct {
	ID       string
	Owner    string
	Agent    string
	Input    []byte
	Title    string
	Model    string
	Mode     string
	AskReads bool
	// ContextFrom is the first turn that still fits the model's window.
	ContextFrom int
	UpdatedAt   time.Time

	activity string
}

// ThreadFilter narrows an owner's threads. Empty Agent and Text match all.
type ThreadFilter struct{ Owner, Agent, Text string }

const threadColumns = "id, owner, agent, input, title, model, mode, ask_reads, context_from, activity, updated_at"

func scanThread(row scanner) (t Thread, err error) {
	err = row.Scan(&t.ID, &t.Owner, &t.Agent, &t.Input, &t.Title, &t.Model, &t.Mode, &t.AskReads, &t.ContextFrom, &t.activity, instant{&t.UpdatedAt})
	return t, err
}

// InsertThread adds a thread.
func (tx *Tx) InsertThread(t Thread) error {
	err := tx.run("INSERT INTO threads ("+threadColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
		t.ID, t.Owner, t.Agent, string(t.Input), t.Title, t.Model, t.Mode, t.AskReads, t.ContextFrom, NewID(), micros(t.UpdatedAt))
	if err != nil {
		return err
	}
	return tx.index(searchThreads, t.ID, titlePart, t.Title)
}

// TouchThread stores a thread's settings, moves it to the top of the list, and
// gives it t.Title if it has none.
func (tx *Tx) TouchThread(t Thread) error {
	title, err := orNotFound(scanValue[string](tx.QueryRow("UPDATE threads SET agent = $1, input = $2, model = $3, mode = $4, ask_reads = $5,"+
		" context_from = $6, activity = $7, updated_at = $8 WHERE id = $9 RETURNING title",
		t.Agent, string(t.Input), t.Model, t.Mode, t.AskReads, t.ContextFrom, NewID(), micros(t.UpdatedAt), t.ID)))
	if err != nil || title != "" {
		return err
	}
	return tx.RenameThread(t.ID, t.Title)
}

// SetContextFrom records the first turn that a model is still sent.
func (tx *Tx) SetContextFrom(threadID string, turn int) error {
	return tx.run("UPDATE threads SET context_from = $1 WHERE id = $2", turn, threadID)
}

// RenameThread sets a thread's title.
func (tx *Tx) RenameThread(id, title string) error {
	if err := tx.changeOne(ErrNotFound, "UPDATE threads SET title = $1 WHERE id = $2", title, id); err != nil {
		return err
	}
	return tx.index(searchThreads, id, titlePart, title)
}

// DeleteThread removes a thread, its files and its model requests. Its runs go
// too, except those that keep says are part of the record. It returns ErrConflict
// while a run is open.
func (tx *Tx) DeleteThread(id string, keep []string) error {
	if _, err := scanValue[string](tx.QueryRow("SELECT id FROM runs WHERE thread_id = $1 AND thread_id <> '' AND ended_at = 0", id)); err == nil {
		return ErrConflict
	}
	for _, runID := range keep {
		if err := tx.run("UPDATE runs SET thread_id = '', epoch = epoch + 1 WHERE id = $1", runID); err != nil {
			return err
		}
	}
	return errors.Join(
		tx.run("DELETE FROM search_entries WHERE ref = $1 OR ref IN (SELECT id FROM runs WHERE thread_id = $1 AND thread_id <> '')", id),
		tx.run("DELETE FROM runs WHERE root_id <> '' AND root_id IN (SELECT id FROM runs WHERE thread_id = $1 AND thread_id <> '')", id),
		tx.run("DELETE FROM runs WHERE thread_id = $1 AND thread_id <> ''", id),
		tx.run("DELETE FROM prompt_parts WHERE scope = $1", id),
		tx.changeOne(ErrNotFound, "DELETE FROM threads WHERE id = $1", id),
	)
}

// Thread returns one thread.
func (db *DB) Thread(ctx context.Context, id string) (Thread, error) {
	return orNotFound(scanThread(db.QueryRow(ctx, "SELECT "+threadColumns+" FROM threads WHERE id = $1", id)))
}

// Threads lists threads, the most recently used first.
func (db *DB) Threads(ctx context.Context, filter ThreadFilter, page Page) (List[Thread], error) {
	var w where
	w.and("owner = ?", filter.Owner)
	w.andIfSet("agent = ?", filter.Agent)
	w.andIfSet("activity < ?", page.After)
	threads := searched[Thread]{searchThreads, "threads", threadColumns, "activity", scanThread, func(t Thread) string { return t.activity }}
	return threads.list(ctx, db, w, filter.Text, page)
}
