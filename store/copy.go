package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
)

// Copied is a table that Copy filled and read back.
type Copied struct {
	Table string
	Rows  int
	// Mended counts texts with a NUL or invalid UTF-8, which PostgreSQL cannot hold, and which now have U+FFFD in their place.
	Mended int
}

// Copy fills an unused PostgreSQL database from the SQLite store in dir, which no server may have open. It is
// one transaction, committed only if every table reads back the same. migrate adds the apps' tables to a store.
func Copy(ctx context.Context, dir, address string, migrate func(*DB) error) (copied []Copied, err error) {
	if _, err := os.Stat(filepath.Join(dir, FileName)); err != nil {
		return nil, fmt.Errorf("there is no database to copy: %w; name the data folder with --data", err)
	}
	if served, err := Served(ctx, address); served || err != nil {
		return nil, cmp.Or(err, errors.New("a node is serving the target database: stop it first"))
	}
	scratch, err := os.MkdirTemp("", "signoff-copy")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	var c copier
	for _, each := range []struct {
		db    **DB
		open  func(context.Context, string) (*DB, error)
		place string
	}{{&c.source, Open, dir}, {&c.target, Connect, address}, {&c.fresh, Open, scratch}} {
		db, openErr := each.open(ctx, each.place)
		if errors.Is(openErr, ErrLocked) {
			return nil, fmt.Errorf("%w %s: stop it first, so that nothing changes during the copy", ErrLocked, dir)
		} else if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		if *each.db, err = db, migrate(db); err != nil {
			return nil, err
		}
	}
	conn, err := pgx.ConnectConfig(ctx, c.target.dialect.(*postgres).config)
	if err != nil {
		return nil, err
	}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) (err error) {
		copied, err = c.run(ctx, tx)
		return err
	})
	if err = errors.Join(err, conn.Close(ctx)); err != nil {
		return nil, err
	}
	return copied, c.target.indexPending(ctx)
}

// copier has a fresh store, to tell the rows that migrations make from those of use.
type copier struct{ source, target, fresh *DB }

func (c copier) run(ctx context.Context, tx pgx.Tx) (copied []Copied, err error) {
	_, err = tx.Exec(ctx, fmt.Sprintf("SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_advisory_xact_lock(hashtext(current_schema()), %d)", lockWriting))
	if err != nil {
		return nil, err
	}
	tables, err := c.source.tables(ctx)
	if err == nil {
		err = c.refuseUsed(ctx, tx, tables)
	}
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		var sent tally
		if t.name == searchTable.name {
			sent, err = c.copySearch(ctx, tx)
		} else {
			sent, err = t.fill(ctx, tx, func() (rowReader, error) { return readerOf(c.source.Query(ctx, t.query())) })
		}
		if err != nil {
			return nil, fmt.Errorf("copy the table %s: %w", t.name, err)
		}
		switch stored, err := t.tally(tx.Query(ctx, t.query())); {
		case err != nil:
			return nil, err
		case !stored.same(sent):
			return nil, fmt.Errorf("the table %s reads back differently: %d rows were sent, and %d are there", t.name, sent.rows, stored.rows)
		}
		copied = append(copied, Copied{t.name, sent.rows, sent.mended})
	}
	return copied, nil
}

func (c copier) refuseUsed(ctx context.Context, tx pgx.Tx, tables []table) error {
	for _, t := range tables {
		there, err := t.tally(tx.Query(ctx, t.query()))
		if err != nil {
			return fmt.Errorf("the table %s: %w", t.name, err)
		}
		atFirst, err := t.tally(readerOf(c.fresh.Query(ctx, t.query())))
		if err != nil {
			return fmt.Errorf("the table %s: %w", t.name, err)
		}
		if !there.same(atFirst) {
			return fmt.Errorf("the target database is not empty: its table %s has been used. Name a new database", t.name)
		}
	}
	return nil
}

// searchTable leaves out the ids, which nothing refers to.
var searchTable = table{"search_entries", []column{{"kind", "TEXT"}, {"ref", "TEXT"}, {"part", "INTEGER"}, {"pending", "TEXT"}}}

// copySearch takes the words from SQLite's index, which keeps no text. Only the writer may make a temporary table.
func (c copier) copySearch(ctx context.Context, tx pgx.Tx) (sent tally, err error) {
	if err := c.source.indexPending(ctx); err != nil {
		return sent, err
	}
	err = c.source.Write(ctx, func(source *Tx) (err error) {
		if err := source.run("CREATE VIRTUAL TABLE temp.search_words USING fts5vocab (main, search_text, instance)"); err != nil {
			return err
		}
		sent, err = searchTable.fill(ctx, tx, func() (rowReader, error) {
			return readerOf(source.Query("SELECT kind, ref, part, words FROM search_entries JOIN" +
				" (SELECT doc, replace(group_concat(DISTINCT substr(term, 1, 200)), ',', ' ') AS words FROM temp.search_words GROUP BY doc) ON doc = id"))
		})
		return err
	})
	return sent, err
}
