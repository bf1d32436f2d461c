package customers

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"signoff/store"
)

// reader runs a query, inside a transaction or outside.
type reader store.Querier

func (b *Book) reader(ctx context.Context) reader { return b.db.Querier(ctx) }

// where is the conditions of a query. Adding one leaves the original as it was.
type where struct {
	conditions []string
	args       []any
}

// and adds a condition, in which ? stands for arg.
func (w where) and(condition string, arg any) where {
	condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(w.args)+1), 1)
	return where{append(slices.Clip(w.conditions), condition), append(slices.Clip(w.args), arg)}
}

func (w where) String() string {
	if len(w.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(w.conditions, " AND ")
}

func (w where) selectedBy(user string) where {
	return w.and("id IN (SELECT customer_id FROM customer_selections WHERE owner = ?)", user)
}

// withWords keeps the rows whose key holds each word of text, with edge on both sides of it.
func (w where) withWords(key, text, edge string) where {
	const mostWords = 16
	words := strings.Fields(searchKey(text))
	if len(words) == 0 {
		return w.and(key+" = ?", "") // no key is empty
	}
	for _, word := range words[:min(len(words), mostWords)] {
		w = w.and(key+" LIKE ?", "%"+edge+word+edge+"%")
	}
	return w
}

// find returns the first customers that match, oldest first.
func (r reader) find(w where, limit int) ([]Customer, error) {
	query := "SELECT id, name, email, company, city FROM customers" + w.String() + " ORDER BY id LIMIT $" + strconv.Itoa(len(w.args)+1)
	return store.All(r, func(rows *sql.Rows) (c Customer, err error) {
		err = rows.Scan(&c.ID, &c.Name, &c.Email, &c.Company, &c.City)
		return c, err
	}, query, append(slices.Clip(w.args), limit)...)
}

func (r reader) count(w where) (int, error) {
	counts, err := store.Values[int](r, "SELECT count(*) FROM customers"+w.String(), w.args...)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

func (r reader) one(id int64) (Customer, error) {
	found, err := r.find(where{}.and("id = ?", id), 1)
	if err != nil {
		return Customer{}, err
	}
	if len(found) == 0 {
		return Customer{}, notFound(id)
	}
	return found[0], nil
}
