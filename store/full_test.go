package store_test

import (
	"errors"
	"strings"
	"testing"

	"signoff/store"
)

// A limit on pages gives the error of a full disk, at which SQLite rolls the transaction back by itself.
func TestNothingOfAWriteIsKeptOnceTheDiskIsFull(t *testing.T) {
	db, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	write := func(texts ...string) error {
		return db.Write(t.Context(), func(tx *store.Tx) error {
			_, err := tx.Exec("PRAGMA max_page_count = 200")
			for _, text := range texts {
				err = errors.Join(err, tx.InsertNotice(store.Notice{Channel: "team", Text: text}))
			}
			return err
		})
	}
	if err := write("before", strings.Repeat("a", 1<<20), "after"); !errors.Is(err, store.ErrDiskFull) {
		t.Fatalf("the write gave %v", err)
	}
	var kept string
	err = errors.Join(write("later"), db.QueryRow(t.Context(), "SELECT string_agg(text, ' ') FROM outbox").Scan(&kept))
	if err != nil || kept != "later" {
		t.Fatalf("%q was kept: %v", kept, err)
	}
}
