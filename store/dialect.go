package store

import (
	"context"
	"database/sql"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// dialect is all that differs between SQLite and PostgreSQL. Every other query is written once, for both.
type dialect interface {
	// migrator reads the goose files at the root of files.
	migrator(pool *sql.DB, files fs.FS, options ...goose.ProviderOption) (*goose.Provider, error)
	// exclusively runs do while no other process on the database does.
	exclusively(ctx context.Context, do func() error) error
	// begin starts a transaction that is the only one writing to the database.
	begin() (*Tx, error)
	// finish commits or rolls back.
	finish(tx *Tx, commit bool) error
	// fault returns ErrDiskFull or ErrUnavailable, with the cause, for an error that is no statement's own. Otherwise it is nil.
	fault(err error) error

	// searchable is a text as the index takes it.
	searchable(text string) string
	// indexEntries moves the pending text of the entries that the subquery selects into the index.
	indexEntries(tx *Tx, subquery string) error
	// matching is a query for the refs whose entries have a word starting with each of words. Its one ? stands for the argument.
	matching(words []string) (query, argument string)

	size(ctx context.Context, db *DB) (int64, error)
	shrink(ctx context.Context, db *DB) error
	close() error
}
