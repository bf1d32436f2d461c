package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"signoff/store"
	"signoff/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, dir string) *store.DB {
	t.Helper()
	db, err := storetest.Open(t, dir)
	want(t, err, nil)
	t.Cleanup(func() { want(t, db.Close(), nil) })
	return db
}

func onSQLiteOnly(t *testing.T) {
	if storetest.Shared() {
		t.Skip("this is about SQLite")
	}
}

func want(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got the error %v, want %v", err, kind)
	}
}

func exec(t *testing.T, db *store.DB, query string) {
	t.Helper()
	want(t, db.Write(t.Context(), func(tx *store.Tx) error { _, err := tx.Exec(query); return err }), nil)
}

func TestAFolderHasOneUserAtATime(t *testing.T) {
	onSQLiteOnly(t)
	dir := filepath.Join(t.TempDir(), "an odd?name#100%")
	db := open(t, dir)
	for range 2 {
		_, err := store.Open(t.Context(), dir)
		want(t, err, store.ErrLocked)
	}
	want(t, db.Close(), nil)
	want(t, db.Write(t.Context(), func(*store.Tx) error { return nil }), store.ErrClosed)
	open(t, dir)
}

func TestTheDatabaseIsDurableAndPrivate(t *testing.T) {
	onSQLiteOnly(t)
	dir := t.TempDir()
	db := open(t, dir)
	for pragma, setting := range map[string]string{"journal_mode": "wal", "synchronous": "2", "foreign_keys": "1", "auto_vacuum": "2"} {
		var got string
		want(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.QueryRow("PRAGMA " + pragma).Scan(&got) }), nil)
		if got != setting {
			t.Errorf("%s is %s, want %s", pragma, got, setting)
		}
	}
	for _, name := range []string{"signoff.db", "signoff.db-wal"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestANewerOrBrokenDatabaseIsRefused(t *testing.T) {
	onSQLiteOnly(t)
	newer, broken := t.TempDir(), t.TempDir()
	db := open(t, newer)
	exec(t, db, "INSERT INTO engine_migrations (version_id, is_applied) VALUES (9999, TRUE)")
	want(t, db.Close(), nil)
	want(t, os.WriteFile(filepath.Join(broken, "signoff.db"), []byte(strings.Repeat("text ", 999)), 0o600), nil)
	for dir, words := range map[string]string{newer: "run a newer Signoff", broken: "not a database"} {
		for range 2 { // a failed Open frees the folder
			if _, err := store.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), words) {
				t.Errorf("got %v, want %q", err, words)
			}
		}
	}
}

func TestAnAppMigratesItsOwnTablesOnce(t *testing.T) {
	db := open(t, t.TempDir())
	files := fstest.MapFS{"0001_notes.sql": {Data: []byte("-- +goose Up\nCREATE TABLE notes (text TEXT);")}}
	want(t, db.Migrate(t.Context(), "notes", files), nil)
	want(t, db.Migrate(t.Context(), "notes", files), nil)
	exec(t, db, "INSERT INTO notes VALUES ('a')")
}

func TestAFailedWriteDoesNotFailItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, release := open(t, t.TempDir()), make(chan struct{})
		var writers sync.WaitGroup
		writers.Go(func() { _ = db.Write(t.Context(), func(*store.Tx) error { <-release; return nil }) })
		synctest.Wait()
		for i := range 12 {
			writers.Go(func() {
				thread := store.Thread{ID: fmt.Sprint(i)}
				err := db.Write(t.Context(), func(tx *store.Tx) error {
					err := tx.InsertThread(thread)
					switch i % 4 {
					case 1:
						return errors.New("changed its mind")
					case 2:
						return tx.InsertThread(thread)
					case 3:
						panic("broken")
					}
					return err
				})
				if _, missing := db.Thread(t.Context(), thread.ID); (err == nil) != (i%4 == 0) || (missing == nil) != (i%4 == 0) {
					t.Errorf("write %d gave %v, and reading it %v", i, err, missing)
				}
			})
		}
		synctest.Wait() // all twelve are queued, so they share one commit
		close(release)
		writers.Wait()
	})
}

func TestAWriteFromAnOutdatedViewIsRefused(t *testing.T) {
	db := open(t, t.TempDir())
	save := func(id string, epoch int64) error {
		return db.Write(t.Context(), func(tx *store.Tx) error {
			return tx.SaveRun(store.Run{ID: id, ThreadID: "thread", Turn: 1, Epoch: epoch}, store.EncodeEvents([]store.Event{{Seq: int(epoch), Data: []byte("{}")}}, false))
		})
	}
	want(t, save("a", 1), nil)
	want(t, save("a", 2), nil)
	want(t, save("a", 2), store.ErrConflict)
	want(t, save("a", 4), store.ErrConflict)
	want(t, save("a second open run", 1), store.ErrConflict)
	want(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.ExpectRunBefore("thread", "new", "a") }), nil)
	want(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.ExpectRunBefore("thread", "new", "older") }), store.ErrConflict)
}

func TestASignInCodeIsSpentOnce(t *testing.T) {
	db, now := open(t, t.TempDir()), time.Now()
	signIn := func(hash string) error {
		return db.Write(t.Context(), func(tx *store.Tx) error {
			return tx.InsertSession(store.Session{Hash: hash, Code: "code", Owner: store.Owner, ExpiresAt: now.Add(time.Hour)}, now)
		})
	}
	liveAt := func(at time.Time) error { _, err := db.SessionOwner(t.Context(), "first", at); return err }
	want(t, signIn("first"), nil)
	want(t, liveAt(now), nil)
	want(t, liveAt(now.Add(2*time.Hour)), store.ErrNotFound)
	want(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.EndSession("first") }), nil)
	want(t, liveAt(now), store.ErrNotFound)
	want(t, signIn("second"), store.ErrConflict)
}
