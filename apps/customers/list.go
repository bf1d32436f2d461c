package customers

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"signoff/store"
)

const (
	defaultPage = 100
	longestPage = 1000
	mostCounted = 999
)

// Query picks a page of customers.
type Query struct {
	// Text keeps the rows that hold each of its words in any field, whatever the case and accents.
	Text string
	// After is the Next of the page before.
	After string
	// Limit is 100 if zero, and at most 1,000.
	Limit int
	// User is whose selection the rows show.
	User string
}

// Row is a customer as one user sees it.
type Row struct {
	Customer
	Selected bool `json:"-"`
}

// Page is some rows, oldest first. Next is empty on the last page.
type Page struct {
	Items []Row  `json:"items"`
	Next  string `json:"next"`
}

// Counts are the sizes of the table, of a search and of a user's selection.
type Counts struct{ Total, Matching, Selected int }

func (q Query) where() (where, error) {
	if utf8.RuneCountInString(q.Text) > longestField {
		return where{}, invalid("the search has over %d characters; shorten it", longestField)
	}
	if strings.TrimSpace(q.Text) == "" {
		return where{}, nil
	}
	return where{}.withWords("all_keys", q.Text, ""), nil
}

// List returns one page.
func (b *Book) List(ctx context.Context, q Query) (Page, error) {
	after, err := strconv.ParseInt(cmp.Or(q.After, "0"), 10, 64)
	if err != nil {
		return Page{}, invalid("after must be the next value of the page before")
	}
	if q.Limit < 0 {
		return Page{}, invalid("limit must be from 1 to %d", longestPage)
	}
	w, err := q.where()
	if err != nil {
		return Page{}, err
	}
	w = w.and("id > ?", after)
	limit := min(cmp.Or(q.Limit, defaultPage), longestPage)
	query := fmt.Sprintf(`SELECT id, name, email, company, city,
		EXISTS (SELECT 1 FROM customer_selections WHERE owner = $%d AND customer_id = id)
		FROM customers WHERE id IN (SELECT id FROM customers%s ORDER BY id LIMIT $%d) ORDER BY id`, len(w.args)+1, w, len(w.args)+2)
	rows, err := store.All(b.reader(ctx), func(rows *sql.Rows) (r Row, err error) {
		err = rows.Scan(&r.ID, &r.Name, &r.Email, &r.Company, &r.City, &r.Selected)
		return r, err
	}, query, append(w.args, q.User, limit+1)...)
	if err != nil {
		return Page{}, err
	}
	page := Page{Items: rows[:min(len(rows), limit)]}
	if len(rows) > limit {
		page.Next = strconv.FormatInt(rows[limit-1].ID, 10)
	}
	return page, nil
}

// Count sizes the table, the search for q.Text and the selection of q.User. It stops counting a search's rows at 1,000.
// shown is optional: the page for q, which spares a second search if it holds all that match.
func (b *Book) Count(ctx context.Context, q Query, shown *Page) (Counts, error) {
	w, err := q.where()
	if err != nil {
		return Counts{}, err
	}
	var counts Counts
	read := b.reader(ctx)
	if counts.Total, err = read.count(where{}); err != nil {
		return Counts{}, err
	}
	switch {
	case len(w.conditions) == 0:
		counts.Matching = counts.Total
	case shown != nil && q.After == "" && shown.Next == "":
		counts.Matching = len(shown.Items)
	default:
		matching, err := store.Values[int](read, fmt.Sprintf("SELECT count(*) FROM (SELECT id FROM customers%s LIMIT %d) AS counted", w, mostCounted+1), w.args...)
		if err != nil {
			return Counts{}, err
		}
		counts.Matching = matching[0]
	}
	counts.Selected, err = read.count(where{}.selectedBy(q.User))
	return counts, err
}
