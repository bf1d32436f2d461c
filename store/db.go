// Package store keeps Signoff's records in SQLite or PostgreSQL, and holds all of the engine's SQL.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/pressly/goose/v3"
)

//go:embed migrations
var migrations embed.FS

// The failures that callers act on.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict means that another write came first, and nothing was changed.
	ErrConflict = errors.New("changed by another write")
	// ErrStale is the ErrConflict of a run that was written to since it was read.
	ErrStale  = fmt.Errorf("the run was %w", ErrConflict)
	ErrLocked = errors.New("another Signoff server is using the data folder")
	ErrClosed = errors.New("the store is closed")
	// ErrDiskFull means that the disk did not take a write.
	ErrDiskFull = errors.New("the server's disk is full or cannot be written to, so this was not saved: free some space there, and try again")
	// ErrUnavailable means that the database's server cannot be reached. A write may or may not have been saved.
	ErrUnavailable = errors.New("the database cannot be reached: try again in a moment")
	// ErrBadCursor means that Page.After was not the Next of this list.
	ErrBadCursor = errors.New("after must be the next value of the page before")
)

// DB is an open store: one writer, and a pool of readers that never wait for it.
type DB struct {
	dialect dialect
	writes  *sql.DB
	reads   *sql.DB
	reader  *statements
	writer  *writer
	indexer indexer
	close   func() error
}

// start migrates a database whose pools are open, and starts its writer. own is the folder of the dialect's migrations.
func (db *DB) start(ctx context.Context, own string) (err error) {
	db.close = sync.OnceValue(db.release)
	for _, set := range [][2]string{{"engine", "migrations"}, {"dialect", "migrations/" + own}} {
		files, _ := fs.Sub(migrations, set[1]) // the path is valid
		if err := db.Migrate(ctx, set[0], files); err != nil {
			return err
		}
	}
	db.writer = startWriter(db.dialect, func() { db.indexer.schedule(db) })
	return nil
}

// Migrate applies the goose SQL files at the root of files, which have no Down part. Each
// name has its own versions, so an app brings its own tables. Nodes that start together migrate once.
func (db *DB) Migrate(ctx context.Context, name string, files fs.FS) error {
	err := db.dialect.exclusively(ctx, func() error {
		provider, err := db.dialect.migrator(db.writes, files, goose.WithTableName(name+"_migrations"), goose.WithDisableGlobalRegistry(true))
		if err != nil {
			return err
		}
		stored, known, err := provider.GetVersions(ctx)
		switch {
		case err != nil:
		case stored > known:
			err = fmt.Errorf("its tables are at version %d and this build knows %d: run a newer Signoff", stored, known)
		case stored < known:
			_, err = provider.Up(ctx)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("migrate %s: %w", name, err)
	}
	return nil
}

// Close finishes the write in progress, and frees the folder.
func (db *DB) Close() error { return db.close() }

func (db *DB) release() error {
	db.indexer.stop()
	if db.writer != nil {
		db.writer.stop()
	}
	return db.dialect.close()
}

// Query reads committed rows. Placeholders are $1, $2 and so on.
func (db *DB) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return db.reader.query(ctx, query, args)
}

// QueryRow is Query for at most one row.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return db.reader.queryRow(ctx, query, args)
}

// Explain returns ErrDiskFull or ErrUnavailable for an error that comes down to one of those, and otherwise err.
func (db *DB) Explain(err error) error {
	if fault := db.dialect.fault(err); fault != nil && !errors.Is(err, ErrDiskFull) && !errors.Is(err, ErrUnavailable) {
		return fault
	}
	return err
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.Explain(db.reads.PingContext(ctx)) }

// Size is how many bytes the database takes, without its journal.
func (db *DB) Size(ctx context.Context) (int64, error) { return db.dialect.size(ctx, db) }

// Shrink gives the space of deleted rows back to the disk, where the database does not reuse it by itself.
func (db *DB) Shrink(ctx context.Context) error { return db.dialect.shrink(ctx, db) }
