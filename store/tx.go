package store

import (
	"context"
	"database/sql"
)

// Tx is one atomic write. It is valid only inside the function given to Write.
type Tx struct {
	// ctx cannot end during a statement: interrupting one would roll back the whole batch.
	ctx        context.Context
	statements *statements
	dialect    dialect
	// inner and release are set on PostgreSQL.
	inner   *sql.Tx
	release context.CancelFunc
	// indexed reports that the search has text to index.
	indexed bool
}

// watch stops all later statements after a fault of the disk or connection. SQLite may have rolled
// the transaction back by itself, and each of them would then be committed alone.
func (tx *Tx) watch(err error) error {
	if fault := tx.dialect.fault(err); fault != nil {
		ended, end := context.WithCancelCause(tx.ctx)
		end(fault)
		tx.ctx = ended
	}
	return err
}

// Exec runs a statement.
func (tx *Tx) Exec(query string, args ...any) (sql.Result, error) {
	result, err := tx.statements.exec(tx.ctx, query, args)
	return result, tx.watch(err)
}

// Query reads rows, this write's own included.
func (tx *Tx) Query(query string, args ...any) (*sql.Rows, error) {
	rows, err := tx.statements.query(tx.ctx, query, args)
	return rows, tx.watch(err)
}

// QueryRow is Query for at most one row.
func (tx *Tx) QueryRow(query string, args ...any) *sql.Row {
	row := tx.statements.queryRow(tx.ctx, query, args)
	_ = tx.watch(row.Err()) // Scan returns it
	return row
}

func (tx *Tx) run(query string, args ...any) error {
	_, err := tx.Exec(query, args...)
	return err
}

// Alter runs a statement, and reports whether it changed a row.
func (tx *Tx) Alter(query string, args ...any) (bool, error) {
	result, err := tx.Exec(query, args...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

// changeOne runs a statement, and returns otherwise if it changed no row.
func (tx *Tx) changeOne(otherwise error, query string, args ...any) error {
	changed, err := tx.Alter(query, args...)
	if err == nil && !changed {
		return otherwise
	}
	return err
}
