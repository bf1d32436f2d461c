package customers

import (
	"context"

	"signoff/agents/tool"
)

type listArgs struct {
	Names   []string `json:"names,omitempty" tool:"quoted"`
	Company string   `json:"company,omitempty" tool:"quoted,filter"`
	City    string   `json:"city,omitempty" tool:"quoted,filter"`
	// Selected is for workflows and people. A model is told the selection in words.
	Selected bool `json:"selected,omitempty" tool:"hidden"`
}

func (in listArgs) target() target {
	return target{Names: in.Names, Company: in.Company, City: in.City, Selected: in.Selected}
}

type listing struct {
	Count     int       `json:"count"`
	Customers []details `json:"customers"`
	NotShown  int       `json:"not_shown,omitempty"`
}

// runList asks no questions: to a search, nobody and several are answers.
func (b *Book) runList(ctx context.Context, in listArgs) (listing, error) {
	list, count, err := b.reader(ctx).search(in.target(), tool.CallOf(ctx).User)
	if err != nil {
		return listing{}, err
	}
	out := listing{Count: count, Customers: []details{}}
	for _, c := range list[:min(len(list), mostShown)] {
		out.Customers = append(out.Customers, c.details())
	}
	out.NotShown = count - len(out.Customers)
	return out, nil
}

func (r reader) search(t target, user string) ([]Customer, int, error) {
	if err := t.check(); err != nil {
		return nil, 0, err
	}
	t, err := r.swapped(t)
	if err != nil {
		return nil, 0, err
	}
	if len(t.Names) > 0 {
		var list []Customer
		seen := map[int64]bool{}
		for _, name := range t.Names {
			named, err := r.named(name)
			if err != nil {
				return nil, 0, err
			}
			for _, c := range keep(named, t.admits) {
				if !seen[c.ID] {
					list, seen[c.ID] = append(list, c), true
				}
			}
		}
		return list, len(list), nil
	}
	var w where
	if t.Selected {
		w = w.selectedBy(user)
	}
	for _, f := range t.filters() {
		if *f.value != "" {
			w = w.withWords(f.name+"_key", *f.value, " ")
		}
	}
	list, err := r.find(w, mostShown)
	if err != nil {
		return nil, 0, err
	}
	count, err := r.count(w)
	return list, count, err
}

type selectArgs struct {
	Names   []string `json:"names,omitempty" tool:"quoted"`
	Company string   `json:"company,omitempty" tool:"quoted,filter"`
	City    string   `json:"city,omitempty" tool:"quoted,filter"`
	IDs     []string `json:"ids,omitempty" tool:"hidden"`
}

func (in selectArgs) target() target {
	return target{Names: in.Names, Company: in.Company, City: in.City, IDs: in.IDs}
}

func (in selectArgs) sentence() string { return "Select " + in.target().String() }

func selectResolver(ctx context.Context, read reader) resolver {
	return resolver{read, tool.CallOf(ctx).User, func(t target) any { return selectArgs{t.Names, t.Company, t.City, t.IDs} }}
}

// toSelect takes a call with no criteria for everyone, as list_customers does.
func toSelect(r resolver, t target) ([]Customer, error) {
	if !t.isEmpty() {
		t, err := r.read.swapped(t)
		if err != nil {
			return nil, err
		}
		return r.resolve(t)
	}
	list, err := r.read.find(where{}, mostAffected+1)
	if len(list) > mostAffected {
		return nil, errTooMany()
	}
	return list, err
}

func (b *Book) prepareSelect(ctx context.Context, in selectArgs) (tool.Prepared, error) {
	list, err := toSelect(selectResolver(ctx, b.reader(ctx)), in.target())
	if err != nil {
		return tool.Prepared{}, err
	}
	in.IDs = idTexts(list)
	return prepared(in, guardOver(list), preview("Select", list))
}

func (b *Book) runSelect(ctx context.Context, in selectArgs) (map[string]string, error) {
	list, err := toSelect(selectResolver(ctx, b.reader(ctx)), in.target())
	if err != nil {
		return nil, err
	}
	return map[string]string{"selected": people(list)}, b.Select(ctx, tool.CallOf(ctx).User, idsOf(list)...)
}
