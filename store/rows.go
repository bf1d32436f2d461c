package store

import (
	"context"
	"database/sql"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	idAlphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	idLength   = 26
)

// NewID returns a unique id. Ids sort by the time they were made, so lists page by them.
func NewID() string { return encodeID(uuid.Must(uuid.NewV7())) }

// IsID reports whether text has the form of an id.
func IsID(text string) bool { return len(text) == idLength && strings.Trim(text, idAlphabet) == "" }

// firstIDAt sorts before every id made from t on, and after all earlier ones.
func firstIDAt(t time.Time) string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(max(t.UnixMilli(), 0))<<16)
	return encodeID(id)
}

func encodeID(id uuid.UUID) string {
	return base32.NewEncoding(idAlphabet).WithPadding(base32.NoPadding).EncodeToString(id[:])
}

// Page asks for one page of a list.
type Page struct {
	// After is the Next of the page before, or empty for the first.
	After string
	// Limit is 50 if unset, and at most 500.
	Limit int
}

// Size is how many items the page holds at most.
func (p Page) Size() int {
	if p.Limit <= 0 {
		return 50
	}
	return min(p.Limit, 500)
}

// List is one page. Next is empty on the last.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"`
}

// where builds a condition whose placeholders are numbered as they are added.
type where struct {
	clauses []string
	args    []any
}

// and adds a clause, whose one ? stands for arg.
func (w *where) and(clause string, arg any) {
	w.args = append(w.args, arg)
	w.clauses = append(w.clauses, strings.Replace(clause, "?", "$"+strconv.Itoa(len(w.args)), 1))
}

// andIfSet adds the clause unless arg is empty.
func (w *where) andIfSet(clause, arg string) {
	if arg != "" {
		w.and(clause, arg)
	}
}

func (w *where) String() string {
	if len(w.clauses) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(w.clauses, " AND ")
}

type scanner interface{ Scan(into ...any) error }

func listPage[T any](ctx context.Context, db *DB, from string, w where, order string, page Page, scan func(scanner) (T, error), cursor func(T) string) (List[T], error) {
	byID := strings.HasPrefix(order, "id") || strings.HasPrefix(order, "activity")
	if byID && page.After != "" && !IsID(page.After) {
		return List[T]{}, ErrBadCursor
	}
	size := page.Size()
	query := from + w.String() + " ORDER BY " + order + " LIMIT $" + strconv.Itoa(len(w.args)+1)
	items, err := listAll(ctx, db, scan, query, append(w.args, size+1)...)
	if len(items) <= size {
		return List[T]{Items: items}, err
	}
	return List[T]{Items: items[:size], Next: cursor(items[size-1])}, err
}

func listAll[T any](ctx context.Context, db *DB, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	return All(db.Querier(ctx), func(rows *sql.Rows) (T, error) { return scan(rows) }, query, args...)
}

func scanValue[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

func orNotFound[T any](record T, err error) (T, error) {
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return record, err
}

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// instant scans what micros wrote.
type instant struct{ into *time.Time }

func (i instant) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return errors.New("a stored time is not an integer")
	}
	if n != 0 {
		*i.into = time.UnixMicro(n)
	}
	return nil
}
