package customers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/tool"
)

type addArgs struct {
	Customers []details `json:"customers"`
}

func (in addArgs) list() []Customer {
	var list []Customer
	for _, d := range in.Customers {
		list = append(list, Customer{Name: d.Name, Email: d.Email, Company: d.Company, City: d.City})
	}
	return list
}

func (in addArgs) sentence() string {
	var labels []string
	for _, c := range in.list() {
		labels = append(labels, cmp.Or(strings.TrimSpace(c.label()), "a customer"))
	}
	return "Add " + cmp.Or(joinAnd(labels, mostInSentence), "customers")
}

// toAdd returns the cleaned customers, and the existing ones of the same names.
func toAdd(read reader, in addArgs) (list, namesakes []Customer, err error) {
	list = in.list()
	if len(list) == 0 || len(list) > mostAffected {
		return nil, nil, invalid("customers must list from 1 to %d customers", mostAffected)
	}
	for i := range list {
		if list[i], err = list[i].cleaned(); err != nil {
			return nil, nil, fmt.Errorf("customers[%d]: %w", i, err)
		}
	}
	namesakes, err = read.namesakes(list)
	return list, namesakes, err
}

func (r reader) namesakes(list []Customer) (namesakes []Customer, err error) {
	for _, c := range list {
		found, err := r.find(where{}.and("name_key = ?", searchKey(c.Name)), 1)
		if err != nil {
			return nil, err
		}
		namesakes = append(namesakes, found...)
	}
	return namesakes, nil
}

func (b *Book) prepareAdd(ctx context.Context, in addArgs) (tool.Prepared, error) {
	list, namesakes, err := toAdd(b.reader(ctx), in)
	if err != nil {
		return tool.Prepared{}, err
	}
	return tool.Prepared{Guard: guardOver(namesakes), Preview: arrivalPreview("Add", list, namesakes), Targets: []string{Topic}}, nil
}

func arrivalPreview(verb string, list, namesakes []Customer) tool.Preview {
	p := preview(verb, list)
	if len(namesakes) > 0 {
		p.Text = strings.TrimSpace(p.Text + " The table already has " + people(namesakes) + "; this adds another of that name.")
	}
	return p
}

func (b *Book) runAdd(ctx context.Context, in addArgs) (json.RawMessage, error) {
	return b.once(ctx, func(e *edit) (outcome, error) {
		list, namesakes, err := toAdd(e.reader(), in)
		if err != nil {
			return outcome{}, err
		}
		if err := checkGuard(ctx, namesakes); err != nil {
			return outcome{}, err
		}
		err = e.insert(list)
		return outcome{map[string]string{"added": people(list)}, effect{After: list}}, err
	})
}

func deleteResolver(ctx context.Context, read reader) resolver {
	return resolver{read, tool.CallOf(ctx).User, func(t target) any { return t }}
}

func (b *Book) prepareDelete(ctx context.Context, in target) (tool.Prepared, error) {
	list, err := deleteResolver(ctx, b.reader(ctx)).resolve(in)
	if err != nil {
		return tool.Prepared{}, err
	}
	in.IDs = idTexts(list)
	in.Selected = in.Selected && len(in.Names) == 0
	p := preview("Delete", list)
	if others := keep(list, func(c Customer) bool { return !in.admits(c) }); len(others) > 0 {
		p.Text = strings.TrimSpace(fmt.Sprintf("%s Found by name, but not%s: %s.", p.Text, in.place(), people(others)))
	}
	return prepared(in, guardOver(list), p)
}

func (b *Book) runDelete(ctx context.Context, in target) (json.RawMessage, error) {
	return b.once(ctx, func(e *edit) (outcome, error) {
		list, err := deleteResolver(ctx, e.reader()).final(in)
		if err != nil {
			return outcome{}, err
		}
		if err := checkGuard(ctx, list); err != nil {
			return outcome{}, err
		}
		return outcome{map[string]string{"deleted": people(list)}, effect{Before: list}}, e.delete(idsOf(list))
	})
}
