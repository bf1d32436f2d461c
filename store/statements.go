package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// connection is what *sql.DB and *sql.Conn share.
type connection interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// maxStatements bounds the cache against callers that build their SQL.
const maxStatements = 256

// statements prepares each query once.
type statements struct {
	conn connection
	// plain is for PostgreSQL, whose driver prepares by itself.
	plain    bool
	mu       sync.RWMutex
	prepared map[string]*sql.Stmt
}

func newStatements(conn connection) *statements {
	return &statements{conn: conn, prepared: map[string]*sql.Stmt{}}
}

// lookup returns nil where the query has to run unprepared, which also reports its error.
func (s *statements) lookup(ctx context.Context, query string) *sql.Stmt {
	if s.plain {
		return nil
	}
	s.mu.RLock()
	stmt, full := s.prepared[query], len(s.prepared) >= maxStatements
	s.mu.RUnlock()
	if stmt != nil || full {
		return stmt
	}
	stmt, err := s.conn.PrepareContext(ctx, query)
	if err != nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := s.prepared[query]; first != nil {
		_ = stmt.Close() // never used, so nothing can be lost
		return first
	}
	s.prepared[query] = stmt
	return stmt
}

func (s *statements) exec(ctx context.Context, query string, args []any) (sql.Result, error) {
	if stmt := s.lookup(ctx, query); stmt != nil {
		return stmt.ExecContext(ctx, args...)
	}
	return s.conn.ExecContext(ctx, query, s.storable(args)...)
}

func (s *statements) query(ctx context.Context, query string, args []any) (*sql.Rows, error) {
	if stmt := s.lookup(ctx, query); stmt != nil {
		return stmt.QueryContext(ctx, args...)
	}
	return s.conn.QueryContext(ctx, query, s.storable(args)...)
}

func (s *statements) queryRow(ctx context.Context, query string, args []any) *sql.Row {
	if stmt := s.lookup(ctx, query); stmt != nil {
		// Watching for a cancellation costs SQLite more than reading one row does.
		return stmt.QueryRowContext(withoutFutureCancel(ctx), args...)
	}
	return s.conn.QueryRowContext(ctx, query, s.storable(args)...)
}

func (s *statements) close() error {
	var errs []error
	for _, stmt := range s.prepared {
		errs = append(errs, stmt.Close())
	}
	return errors.Join(errs...)
}

func withoutFutureCancel(ctx context.Context) context.Context {
	if ctx.Err() != nil {
		return ctx
	}
	return context.Background()
}

// storable replaces what PostgreSQL's text cannot hold. JSON, which digests cover, never has it.
func (s *statements) storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok && s.plain && storableText(text) != text {
			args = slices.Clone(args)
			args[i] = storableText(text)
		}
	}
	return args
}

func storableText(text string) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return strings.ReplaceAll(text, "\x00", "\uFFFD")
}
