package store

import (
	"strings"
	"unicode"
)

// Text search is the one part of the store that is particular to SQLite.

const (
	searchRuns    = "run"
	searchThreads = "thread"
	// titlePart is a thread's title; its messages are the parts from 1.
	titlePart = 0

	maxIndexedBytes = 64 << 10
	maxSearchWords  = 16
)

// IndexRun sets the text that a run is found by.
func (tx *Tx) IndexRun(id, text string) error { return tx.index(searchRuns, id, 0, text) }

func (tx *Tx) index(kind, ref string, part int, text string) error {
	if err := tx.run("DELETE FROM search_entries WHERE ref = $1 AND part = $2", ref, part); err != nil || text == "" {
		return err
	}
	id, err := scanValue[int64](tx.QueryRow("INSERT INTO search_entries (kind, ref, part) VALUES ($1, $2, $3) RETURNING id", kind, ref, part))
	if err != nil {
		return err
	}
	return tx.run("INSERT INTO search_text (rowid, text) VALUES ($1, $2)", id, text[:min(len(text), maxIndexedBytes)])
}

// andMatches keeps the records that have a word starting with each word of text.
// Every word is quoted, so none is read as an operator.
func (w *where) andMatches(kind, text string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || unicode.IsControl(r) })
	if len(words) == 0 {
		return
	}
	w.and("id IN (SELECT ref FROM search_text JOIN search_entries ON search_entries.id = search_text.rowid WHERE search_text MATCH ? AND kind = '"+kind+"')",
		`"`+strings.Join(words[:min(len(words), maxSearchWords)], `"* "`)+`"*`)
}
