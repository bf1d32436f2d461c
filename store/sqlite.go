package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// FileName is the database in a data folder. Its journals' names begin with it.
const FileName = "signoff.db"

const (
	sqliteReaders = 4
	// lockPatience outlasts a child that a killed server had just forked, which holds the lock until it has started its program.
	lockPatience = 500 * time.Millisecond
)

type sqliteFile struct {
	path string
	lock *flock.Flock
	// closers are closed last to first.
	closers []func() error
	writer  *statements
}

func folderLock(dir string) *flock.Flock { return flock.New(filepath.Join(dir, "signoff.lock")) }

// InUse reports whether a process has the store in dir open.
func InUse(dir string) bool {
	lock := folderLock(dir)
	free, err := lock.TryLock()
	return errors.Join(err, lock.Unlock()) == nil && !free
}

// Open opens or creates the SQLite store in dir and migrates it. Only one process may
// have a folder open; the claim dies with the process.
func Open(ctx context.Context, dir string) (*DB, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	file := &sqliteFile{path: filepath.Join(dir, FileName), lock: folderLock(dir)}
	patient, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	if _, err := file.lock.TryLockContext(patient, lockPatience/50); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w %s: stop it, or choose another folder with --data", ErrLocked, dir)
	} else if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	db := &DB{dialect: file}
	if err = file.connect(ctx, db); err == nil {
		err = db.start(ctx, "sqlite")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", file.path, err), file.close())
	}
	return db, nil
}

func (f *sqliteFile) connect(ctx context.Context, db *DB) error {
	// SQLite gives its journal files the mode of the database.
	file, err := os.OpenFile(filepath.Clean(f.path), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	dsn := (&url.URL{Scheme: "file", Path: f.path}).String() + "?_pragma=busy_timeout(10000)&_pragma=foreign_keys(1)"
	// auto_vacuum can only be chosen before the first table exists.
	db.writes, err = sql.Open("sqlite", dsn+"&_auto_vacuum=incremental&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=journal_size_limit(16777216)&_pragma=wal_autocheckpoint(4000)&_pragma=temp_store(MEMORY)")
	if err != nil {
		return err
	}
	f.closers = append(f.closers, db.writes.Close)
	conn, err := db.writes.Conn(ctx)
	if err != nil {
		return err
	}
	f.writer = newStatements(conn)
	if db.reads, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)"); err != nil {
		return errors.Join(err, conn.Close())
	}
	f.closers = append(f.closers, db.reads.Close, conn.Close, f.writer.close)
	db.reads.SetMaxOpenConns(sqliteReaders)
	db.reads.SetMaxIdleConns(sqliteReaders)
	db.reader = newStatements(db.reads)
	return nil
}

func (f *sqliteFile) close() (err error) {
	for i := len(f.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, f.closers[i]())
	}
	return errors.Join(err, f.lock.Unlock())
}

func (*sqliteFile) migrator(pool *sql.DB, files fs.FS, options ...goose.ProviderOption) (*goose.Provider, error) {
	return goose.NewProvider(goose.DialectSQLite3, pool, files, options...)
}

func (*sqliteFile) exclusively(_ context.Context, do func() error) error { return do() }

func (f *sqliteFile) begin() (*Tx, error) {
	tx := &Tx{ctx: context.Background(), statements: f.writer, dialect: f}
	return tx, tx.run("BEGIN IMMEDIATE")
}

func (f *sqliteFile) finish(tx *Tx, commit bool) (err error) {
	if commit {
		if err = tx.run("COMMIT"); err == nil {
			return nil
		}
	}
	_, _ = f.writer.exec(context.Background(), "ROLLBACK", nil) // fails where SQLite has rolled back already
	return err
}

// A quota or a limit on file size shows as an I/O error.
func (*sqliteFile) fault(err error) error {
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := fault.Code() & 0xff; code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR {
			return fmt.Errorf("%w (%w)", ErrDiskFull, err)
		}
	}
	return nil
}

func (*sqliteFile) searchable(text string) string { return text }

func (*sqliteFile) indexEntries(tx *Tx, subquery string) error {
	return errors.Join(
		tx.run("INSERT OR REPLACE INTO search_text (rowid, text) SELECT id, pending FROM search_entries WHERE id IN ("+subquery+") ORDER BY id"),
		tx.run("UPDATE search_entries SET pending = '' WHERE id IN ("+subquery+")"),
	)
}

// Every word is quoted, so none is read as an operator. CROSS JOIN has the index searched once, and not for each entry.
// The id is the index's own, so that a bound on it narrows the search itself.
func (*sqliteFile) matching(words []string) (query, argument string) {
	return `SELECT ref FROM (SELECT search_text.rowid AS id, kind, ref FROM search_text CROSS JOIN search_entries
		WHERE search_entries.id = search_text.rowid AND search_text MATCH ?) AS search_entries WHERE TRUE`,
		`"` + strings.Join(words, `"* "`) + `"*`
}
