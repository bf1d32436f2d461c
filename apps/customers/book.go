// Package customers is a customer table that people edit by hand and an agent
// edits with their sign-off. It uses only Signoff's exported API, so it is also
// the example of an app.
package customers

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"signoff/store"
)

//go:embed migrations/*.sql agents/*.yaml
var files embed.FS

func folder(name string) fs.FS {
	sub, _ := fs.Sub(files, name) // fails only for a malformed name
	return sub
}

// Agents holds the definition of the customers agent, at its root.
func Agents() fs.FS { return folder("agents") }

// Book is the customer table. It is safe for concurrent use.
type Book struct {
	db      *store.DB
	changed func()
}

// Open creates or migrates the tables. changed, which may be nil, is called
// after each commit that alters a row or a selection.
func Open(ctx context.Context, db *store.DB, changed func()) (*Book, error) {
	if err := db.Migrate(ctx, "customers", folder("migrations")); err != nil {
		return nil, err
	}
	return &Book{db: db, changed: changed}, nil
}

// edit is one transaction, which knows whether it has altered anything.
type edit struct {
	tx      *store.Tx
	altered bool
}

func (b *Book) write(ctx context.Context, change func(*edit) error) error {
	var e edit
	err := b.db.Write(ctx, func(tx *store.Tx) error {
		e = edit{tx: tx}
		return change(&e)
	})
	if err == nil && e.altered && b.changed != nil {
		b.changed()
	}
	return err
}

// exec runs a statement, and reports whether it altered a row.
func (e *edit) exec(query string, args ...any) (bool, error) {
	altered, err := e.tx.Alter(query, args...)
	e.altered = e.altered || altered
	return altered, err
}

func (e *edit) reader() reader { return e.tx.Query }

// insert gives cleaned customers their ids, and stores them.
func (e *edit) insert(list []Customer) error {
	var last int64
	if err := e.tx.QueryRow("UPDATE customer_ids SET last_id = last_id + $1 RETURNING last_id", len(list)).Scan(&last); err != nil {
		return err
	}
	for i := range list {
		list[i].ID = last - int64(len(list)-1-i)
	}
	return e.insertWithIDs(list)
}

func (e *edit) insertWithIDs(list []Customer) error {
	for _, c := range list {
		if _, err := e.exec(`INSERT INTO customers (id, name, email, company, city, name_key, email_key, company_key, city_key, all_keys)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`, columnValues(c)...); err != nil {
			return err
		}
	}
	return nil
}

func (e *edit) save(c Customer) error {
	_, err := e.exec(`UPDATE customers SET name = $2, email = $3, company = $4, city = $5,
		name_key = $6, email_key = $7, company_key = $8, city_key = $9, all_keys = $10 WHERE id = $1`, columnValues(c)...)
	return err
}

func columnValues(c Customer) []any {
	name, email, company, city := searchKey(c.Name), searchKey(c.Email), searchKey(c.Company), searchKey(c.City)
	return []any{c.ID, c.Name, c.Email, c.Company, c.City, name, email, company, city, name + email + company + city}
}

func (e *edit) delete(ids []int64) error {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		found, err := e.exec("DELETE FROM customers WHERE id = $1", id)
		if err != nil {
			return err
		}
		if !found {
			return notFound(id)
		}
	}
	return nil
}

func notFound(id int64) error {
	return fmt.Errorf("%w: id %d may have been deleted; reload the table", ErrNotFound, id)
}

// Add stores a new customer, and returns it with its id.
func (b *Book) Add(ctx context.Context, c Customer) (Customer, error) {
	c, err := c.cleaned()
	if err != nil {
		return Customer{}, err
	}
	list := []Customer{c}
	if err := b.write(ctx, func(e *edit) error { return e.insert(list) }); err != nil {
		return Customer{}, err
	}
	return list[0], nil
}

// Update sets one field of a customer: name, email, company or city.
func (b *Book) Update(ctx context.Context, id int64, name, value string) (Customer, error) {
	var after Customer
	err := b.write(ctx, func(e *edit) error {
		before, err := e.reader().one(id)
		if err != nil {
			return err
		}
		after = before
		at := slices.IndexFunc(after.fields(), func(f field) bool { return f.name == name })
		if at < 0 {
			return invalid("there is no field %q; use name, email, company or city", shorten(name))
		}
		*after.fields()[at].value = value
		if after, err = after.cleaned(); err != nil || after == before {
			return err
		}
		return e.save(after)
	})
	if err != nil {
		return Customer{}, err
	}
	return after, nil
}

// Delete removes all of the customers, or none if one does not exist.
func (b *Book) Delete(ctx context.Context, ids ...int64) error {
	return b.write(ctx, func(e *edit) error { return e.delete(ids) })
}
