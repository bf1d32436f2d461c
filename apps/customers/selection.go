package customers

import (
	"context"
	"fmt"
)

// Select makes these customers the user's whole selection. Ids that no longer
// exist are passed over.
func (b *Book) Select(ctx context.Context, user string, ids ...int64) error {
	return b.write(ctx, func(e *edit) error {
		if _, err := e.exec("DELETE FROM customer_selections WHERE owner = $1", user); err != nil {
			return err
		}
		for _, id := range ids {
			if _, err := e.addToSelection(user, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// ClearSelection empties the user's selection.
func (b *Book) ClearSelection(ctx context.Context, user string) error { return b.Select(ctx, user) }

// Toggle adds a customer to the user's selection, or takes it out.
func (b *Book) Toggle(ctx context.Context, user string, id int64) error {
	return b.write(ctx, func(e *edit) error {
		removed, err := e.exec("DELETE FROM customer_selections WHERE owner = $1 AND customer_id = $2", user, id)
		if removed || err != nil {
			return err
		}
		if added, err := e.addToSelection(user, id); added || err != nil {
			return err
		}
		return notFound(id)
	})
}

func (e *edit) addToSelection(user string, id int64) (bool, error) {
	return e.exec(`INSERT INTO customer_selections (owner, customer_id)
		SELECT $1, id FROM customers WHERE id = $2 ON CONFLICT DO NOTHING`, user, id)
}

// Context is a line that tells a model which customers the user has selected,
// or "" if none. Of a long selection it names nobody, so that a model does not
// take the first few for all.
func (b *Book) Context(ctx context.Context, user string) (string, error) {
	const mostNamed = 10
	read, selected := b.reader(ctx), where{}.selectedBy(user)
	list, err := read.find(selected, mostNamed+1)
	if err != nil || len(list) == 0 {
		return "", err
	}
	if len(list) <= mostNamed {
		return "(Already selected: " + joinAnd(namesOf(list), mostNamed) + ".)", nil
	}
	count, err := read.count(selected)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("(%d customers are already selected.)", count), nil
}
