package customers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"signoff/agents/tool"
)

// effect is the rows that a call touched. An add has only After, a delete only
// Before, and an update one row of each.
type effect struct {
	Before []Customer `json:"before,omitempty"`
	After  []Customer `json:"after,omitempty"`
}

func (b *Book) undoable(t *tool.Tool) {
	t.Undo = &tool.Undo{Prepare: b.prepareUndo, Run: b.runUndo, Idempotent: true}
}

// standingEffect returns what a call did, provided that its rows are still as it left them.
func standingEffect(read reader, done tool.Done) (did effect, err error) {
	if err := json.Unmarshal(done.Memo, &did); err != nil || len(did.Before)+len(did.After) == 0 {
		return did, errors.New("there is no record of what this call changed; edit the table by hand")
	}
	for _, left := range did.After {
		now, err := read.one(left.ID)
		switch {
		case errors.Is(err, ErrNotFound):
			return did, refuseUndo(left, "has been deleted")
		case err != nil:
			return did, err
		case now != left:
			return did, refuseUndo(left, "has been changed")
		}
	}
	if len(did.After) > 0 {
		return did, nil
	}
	for _, deleted := range did.Before {
		if _, err := read.one(deleted.ID); err == nil {
			return did, fmt.Errorf("%s is back in the table already, so there is nothing to undo", shorten(deleted.Name))
		} else if !errors.Is(err, ErrNotFound) {
			return did, err
		}
	}
	return did, nil
}

func refuseUndo(c Customer, what string) error {
	return fmt.Errorf("%s %s since this call, so nothing was undone; undo the later change first, or edit the table by hand", shorten(c.Name), what)
}

func (b *Book) prepareUndo(ctx context.Context, done tool.Done) (tool.Prepared, error) {
	read := b.reader(ctx)
	did, err := standingEffect(read, done)
	if err != nil {
		return tool.Prepared{}, err
	}
	switch {
	case len(did.Before) == 0:
		deleted := target{IDs: idTexts(did.After)}
		for _, c := range did.After {
			deleted.Names = append(deleted.Names, c.Name)
		}
		return tool.Prepared{Guard: guardOver(did.After), Preview: preview("Delete", did.After)}.AsCallOf("delete_customers", deleted)
	case len(did.After) > 0:
		now, old := did.After[0], did.Before[0]
		return tool.Prepared{Guard: guardOver(did.After), Preview: changePreview(now, old)}.AsCallOf("update_customer", updateBetween(now, old))
	}
	namesakes, err := read.namesakes(did.Before)
	if err != nil {
		return tool.Prepared{}, err
	}
	var added addArgs
	for _, c := range did.Before {
		added.Customers = append(added.Customers, c.details())
	}
	return tool.Prepared{Guard: guardOver(namesakes), Preview: arrivalPreview("Restore", did.Before, namesakes)}.AsCallOf("add_customers", added)
}

// updateBetween is the arguments of the update from one state of a customer to another. Unlike updateArgs, it can empty a field.
func updateBetween(from, to Customer) map[string]string {
	args := map[string]string{"id": idTexts([]Customer{from})[0], "name": from.Name}
	for param, values := range map[string][2]string{
		"new_name": {from.Name, to.Name}, "email": {from.Email, to.Email}, "company": {from.Company, to.Company}, "city": {from.City, to.City},
	} {
		if values[0] != values[1] {
			args[param] = values[1]
		}
	}
	return args
}

func (b *Book) runUndo(ctx context.Context, done tool.Done) (json.RawMessage, error) {
	return b.once(ctx, func(e *edit) (outcome, error) {
		did, err := standingEffect(e.reader(), done)
		if err != nil {
			return outcome{}, err
		}
		switch {
		case len(did.Before) == 0:
			return outcome{Output: map[string]string{"deleted": people(did.After)}}, e.delete(idsOf(did.After))
		case len(did.After) > 0:
			return outcome{Output: map[string]details{"updated": did.Before[0].details()}}, e.save(did.Before[0])
		}
		namesakes, err := e.reader().namesakes(did.Before)
		if err == nil {
			err = checkGuard(ctx, namesakes)
		}
		if err != nil {
			return outcome{}, err
		}
		return outcome{Output: map[string]string{"restored": people(did.Before)}}, e.insertWithIDs(did.Before)
	})
}
