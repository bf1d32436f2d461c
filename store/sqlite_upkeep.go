package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// Upkeep that only SQLite needs, or has its own statements for.

// Backup copies the database in dir, as it is at one moment, into the folder to. It takes
// no lock and migrates nothing, so a server may be writing meanwhile.
func Backup(ctx context.Context, dir, to string) error {
	source, err := filepath.Abs(filepath.Join(dir, FileName))
	if err == nil {
		_, err = os.Stat(source)
	}
	if err != nil {
		return fmt.Errorf("there is no database to back up: %w; name the data folder with --data", err)
	}
	target, err := filepath.Abs(filepath.Join(to, FileName))
	if err != nil {
		return err
	}
	// VACUUM INTO takes an empty file, and so keeps its mode.
	file, err := os.OpenFile(filepath.Clean(target), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return errors.Join(
		withFile(source, "mode=rw&_pragma=synchronous(FULL)", func(db *sql.DB) error {
			_, err := db.ExecContext(ctx, "VACUUM INTO $1", target)
			return err
		}),
		withFile(target, "mode=ro", func(db *sql.DB) error {
			verdict, err := scanValue[string](db.QueryRowContext(ctx, "PRAGMA integrity_check(1)"))
			if err == nil && verdict != "ok" {
				err = fmt.Errorf("the copy is damaged: %s", verdict)
			}
			return err
		}))
}

func withFile(path, options string, use func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path}).String()+"?_pragma=busy_timeout(10000)&"+options)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

func (*sqliteFile) size(ctx context.Context, db *DB) (int64, error) {
	return scanValue[int64](db.QueryRow(ctx, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
}

// shrink works in writes of about 2 MB.
func (f *sqliteFile) shrink(ctx context.Context, db *DB) error {
	const pages = 500
	// The search index drops deleted text only as it merges. A negative amount starts a full merge.
	for amount, more := -pages, true; more; amount = pages {
		if err := db.Write(ctx, func(tx *Tx) (err error) { more, err = tx.mergeSearch(amount); return err }); err != nil {
			return err
		}
	}
	for more := true; more; {
		if err := db.Write(ctx, func(tx *Tx) (err error) { more, err = tx.releasePages(pages); return err }); err != nil {
			return err
		}
	}
	// The file shrinks at a checkpoint. This one waits for nobody; if it finds the database busy, a later one does the rest.
	return withFile(f.path, "mode=rw", func(other *sql.DB) error {
		_, err := other.ExecContext(ctx, "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}

// mergeSearch reports whether it found work, which FTS5 shows by changing two rows or more.
func (tx *Tx) mergeSearch(amount int) (bool, error) {
	before, err := scanValue[int64](tx.QueryRow("SELECT total_changes()"))
	if err == nil {
		err = tx.run("INSERT INTO search_text (search_text, rank) VALUES ('merge', $1)", amount)
	}
	if err != nil {
		return false, err
	}
	after, err := scanValue[int64](tx.QueryRow("SELECT total_changes()"))
	return after-before >= 2, err
}

// releasePages reports whether there may be more to release.
func (tx *Tx) releasePages(most int) (bool, error) {
	rows, err := tx.Query(fmt.Sprintf("PRAGMA incremental_vacuum(%d)", most))
	if err != nil {
		return false, err
	}
	released := 0
	for rows.Next() { // each row stands for one page
		released++
	}
	return released == most, errors.Join(rows.Err(), rows.Close())
}
