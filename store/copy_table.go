package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

type table struct {
	name    string
	columns []column
}

type column struct{ name, kind string }

// tables lists a SQLite store's own and its apps', in the order of their making, which puts each after those it refers to.
func (db *DB) tables(ctx context.Context) ([]table, error) {
	names, err := listAll(ctx, db, scanValue[string], "SELECT name FROM sqlite_schema WHERE type = 'table'"+
		" AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '*_migrations' AND name NOT GLOB 'search_text*' ORDER BY rowid")
	var tables []table
	for _, name := range names {
		if name == searchTable.name {
			tables = append(tables, searchTable)
			continue
		}
		columns, columnsErr := listAll(ctx, db, func(row scanner) (c column, err error) {
			err = row.Scan(&c.name, &c.kind)
			return c, err
		}, "SELECT name, upper(type) FROM pragma_table_info($1)", name)
		tables, err = append(tables, table{name, columns}), errors.Join(err, columnsErr)
	}
	return tables, err
}

func (t table) columnNames() (names []string) {
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return names
}

func (t table) query() string {
	return `SELECT "` + strings.Join(t.columnNames(), `", "`) + `" FROM "` + t.name + `"`
}

// rowReader is pgx.Rows, or sql.Rows through readerOf.
type rowReader interface {
	Next() bool
	Scan(into ...any) error
	Err() error
	Close()
}

type sqlRows struct{ *sql.Rows }

func (r sqlRows) Close() { _ = r.Rows.Close() } // Err tells of a failure

func readerOf(rows *sql.Rows, err error) (rowReader, error) { return sqlRows{rows}, err }

// tally stands for a set of rows, in any order: sum adds up their hashes.
type tally struct {
	rows, mended int
	sum          [2]uint64
}

func (t tally) same(other tally) bool { return t.rows == other.rows && t.sum == other.sum }

// next counts a row and returns it as PostgreSQL takes it, or returns nil at the end.
func (t table) next(rows rowReader, count *tally) ([]any, error) {
	if !rows.Next() {
		return nil, rows.Err()
	}
	values, into := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range into {
		into[i] = &values[i]
	}
	if err := rows.Scan(into...); err != nil {
		return nil, err
	}
	hash := sha256.New()
	for i, value := range values {
		switch value := value.(type) {
		case int64:
			if t.columns[i].kind == "BOOLEAN" {
				values[i] = value != 0
			}
		case string:
			if values[i] = storableText(value); values[i] != value {
				count.mended++
			}
		}
		_, _ = fmt.Fprintf(hash, "%#v,", values[i]) // a hash takes every write
	}
	digest := hash.Sum(nil)
	count.rows, count.sum = count.rows+1, [2]uint64{count.sum[0] + binary.BigEndian.Uint64(digest), count.sum[1] + binary.BigEndian.Uint64(digest[8:])}
	return values, nil
}

func (t table) tally(rows rowReader, err error) (count tally, _ error) {
	if err != nil {
		return count, err
	}
	defer rows.Close()
	for {
		if row, err := t.next(rows, &count); row == nil {
			return count, err
		}
	}
}

// fill replaces the table's rows.
func (t table) fill(ctx context.Context, tx pgx.Tx, read func() (rowReader, error)) (sent tally, _ error) {
	if _, err := tx.Exec(ctx, `DELETE FROM "`+t.name+`"`); err != nil {
		return sent, err
	}
	rows, err := read()
	if err != nil {
		return sent, err
	}
	defer rows.Close()
	_, err = tx.CopyFrom(ctx, pgx.Identifier{t.name}, t.columnNames(), pgx.CopyFromFunc(func() ([]any, error) { return t.next(rows, &sent) }))
	return sent, err
}
