package customers

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"signoff/agents/tool"
)

type updateArgs struct {
	Name     string `json:"name,omitempty" tool:"quoted,filter"`
	NewName  string `json:"new_name,omitempty" tool:"quoted"`
	Email    string `json:"email,omitempty" tool:"quoted"`
	Company  string `json:"company,omitempty" tool:"quoted"`
	City     string `json:"city,omitempty" tool:"quoted"`
	Selected bool   `json:"selected,omitempty"`
	ID       string `json:"id,omitempty" tool:"hidden"`
}

func (in updateArgs) target() target {
	return target{Names: nonEmpty([]string{in.Name}), Selected: in.Selected, IDs: nonEmpty([]string{in.ID})}
}

func (in updateArgs) applyTo(c Customer) Customer {
	return Customer{c.ID, cmp.Or(in.NewName, c.Name), cmp.Or(in.Email, c.Email), cmp.Or(in.Company, c.Company), cmp.Or(in.City, c.City)}
}

func (in updateArgs) sentence() string {
	who := "a customer"
	if in.Selected {
		who = "the selected customer"
	}
	return changeSentence(cmp.Or(in.Name, who), Customer{}, in.applyTo(Customer{}))
}

func changeSentence(who string, before, after Customer) string {
	var changes []string
	for i, f := range after.fields() {
		if *f.value != before.cells()[i] {
			changes = append(changes, f.name+" to "+cmp.Or(*f.value, "nothing"))
		}
	}
	if len(changes) == 0 {
		return "Change nothing about " + shorten(who)
	}
	return "Change " + shorten(who) + "’s " + joinAnd(changes, len(changes))
}

func (in updateArgs) resolver(ctx context.Context, read reader) resolver {
	return resolver{read, tool.CallOf(ctx).User, func(t target) any {
		other := in
		other.Name, other.ID, other.Selected = cmp.Or(t.Names...), cmp.Or(t.IDs...), t.Selected
		return other
	}}
}

// change finds the one customer that a call means, and what would become of it.
func (in updateArgs) change(r resolver, find func(resolver, target) ([]Customer, error)) (before, after Customer, err error) {
	list, err := find(r, in.target())
	if err != nil {
		return before, after, err
	}
	if len(list) > 1 {
		question := &tool.Question{Text: "Several customers are selected, and this changes one. Which do you mean?"}
		for _, c := range list[:min(len(list), mostChoices)] {
			question.Choices = append(question.Choices, r.choice(c.label(), target{Names: []string{c.Name}, IDs: idTexts([]Customer{c})}))
		}
		return before, after, question
	}
	if in.applyTo(Customer{}) == (Customer{}) {
		return before, after, &tool.Question{Text: "What should change about " + list[0].Name + "? Give a new name, email, company or city."}
	}
	after, err = in.applyTo(list[0]).cleaned()
	return list[0], after, err
}

func (b *Book) prepareUpdate(ctx context.Context, in updateArgs) (tool.Prepared, error) {
	before, after, err := in.change(in.resolver(ctx, b.reader(ctx)), resolver.resolve)
	if err != nil {
		return tool.Prepared{}, err
	}
	in.ID = idTexts([]Customer{before})[0]
	in.Selected = in.Selected && in.Name == ""
	return prepared(in, guardOver([]Customer{before}), changePreview(before, after))
}

func changePreview(before, after Customer) tool.Preview {
	return tool.Preview{
		Sentence: changeSentence(before.Name, before, after),
		Table: [][]string{
			slices.Insert(heading(), 0, ""),
			slices.Insert(before.cells(), 0, "Before"),
			slices.Insert(after.cells(), 0, "After"),
		},
	}
}

func (b *Book) runUpdate(ctx context.Context, in updateArgs) (json.RawMessage, error) {
	return b.once(ctx, func(e *edit) (outcome, error) {
		before, after, err := in.change(in.resolver(ctx, e.reader()), resolver.final)
		if err != nil {
			return outcome{}, err
		}
		if err := checkGuard(ctx, []Customer{before}); err != nil {
			return outcome{}, err
		}
		return outcome{map[string]details{"updated": after.details()}, effect{[]Customer{before}, []Customer{after}}}, e.save(after)
	})
}
