package store

import (
	"context"
	"database/sql"
	"errors"
)

// Querier runs a query. It is Tx.Query inside a write, and DB.Querier outside one, so an app writes each query once.
type Querier = func(query string, args ...any) (*sql.Rows, error)

// Querier reads committed rows.
func (db *DB) Querier(ctx context.Context) Querier {
	return func(query string, args ...any) (*sql.Rows, error) { return db.Query(ctx, query, args...) }
}

// All scans each row of a query. With no rows the list is empty, and not nil.
func All[T any](read Querier, scan func(*sql.Rows) (T, error), query string, args ...any) (items []T, err error) {
	rows, err := read(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	items = []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// Values is All for a query of one column.
func Values[T any](read Querier, query string, args ...any) ([]T, error) {
	return All(read, func(rows *sql.Rows) (T, error) { return scanValue[T](rows) }, query, args...)
}
