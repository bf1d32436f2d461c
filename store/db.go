// Package store keeps Signoff's records in SQLite, and holds all of the engine's SQL.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the database/sql driver
)

//go:embed migrations/*.sql
var migrations embed.FS

// The failures that callers act on.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict means that another write came first, and nothing was changed.
	ErrConflict = errors.New("changed by another write")
	ErrLocked   = errors.New("another Signoff server is using the data folder")
	ErrClosed   = errors.New("the store is closed")
	// ErrDiskFull means that the disk did not take a write.
	ErrDiskFull = errors.New("the server's disk is full or cannot be written to, so this was not saved: free some space there, and try again")
	// ErrBadCursor means that Page.After was not the Next of this list.
	ErrBadCursor = errors.New("after must be the next value of the page before")
)

const readers = 4

// DB is an open store: one writer, and a pool of readers that never wait for it.
type DB struct {
	path   string
	lock   *flock.Flock
	writes *sql.DB
	reads  *sql.DB
	reader *statements
	writer *writer
	close  func() error
}

// Open opens or creates the store in dir and migrates it. Only one process may
// have a folder open; the claim dies with the process.
func Open(ctx context.Context, dir string) (*DB, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	db := &DB{lock: flock.New(filepath.Join(dir, "signoff.lock"))}
	db.close = sync.OnceValue(db.release)
	locked, err := db.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%w %s: stop it, or choose another folder with --data", ErrLocked, dir)
	}
	db.path = filepath.Join(dir, FileName)
	if err := db.connect(ctx, db.path); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", db.path, err), db.Close())
	}
	return db, nil
}

func (db *DB) connect(ctx context.Context, path string) error {
	// SQLite gives its journal files the mode of the database.
	file, err := os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	dsn := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	// auto_vacuum can only be chosen before the first table exists.
	db.writes, err = sql.Open("sqlite", dsn+"&_auto_vacuum=incremental&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=journal_size_limit(16777216)")
	if err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	if err := db.Migrate(ctx, "engine", files); err != nil {
		return err
	}
	if db.reads, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)"); err != nil {
		return err
	}
	db.reads.SetMaxOpenConns(readers)
	db.reads.SetMaxIdleConns(readers)
	db.reader = newStatements(db.reads)
	db.writer, err = startWriter(ctx, db.writes)
	return err
}

// Migrate applies the goose SQL files at the root of files. Each name has its
// own versions, so an app brings its own tables.
func (db *DB) Migrate(ctx context.Context, name string, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.writes, files,
		goose.WithTableName(name+"_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("migrate %s: %w", name, err)
	}
	stored, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
	case stored > known:
		err = fmt.Errorf("its tables are at version %d and this build knows %d: run a newer Signoff", stored, known)
	case stored < known:
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("migrate %s: %w", name, err)
	}
	return nil
}

// Close finishes the write in progress, and frees the folder.
func (db *DB) Close() error { return db.close() }

func (db *DB) release() error {
	var errs []error
	if db.writer != nil {
		errs = append(errs, db.writer.stop())
	}
	for _, pool := range []*sql.DB{db.reads, db.writes} {
		if pool != nil {
			errs = append(errs, pool.Close())
		}
	}
	return errors.Join(append(errs, db.lock.Unlock())...)
}

// Query reads committed rows. Placeholders are $1, $2 and so on.
func (db *DB) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return db.reader.query(ctx, query, args)
}

// QueryRow is Query for at most one row.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return db.reader.queryRow(ctx, query, args)
}
