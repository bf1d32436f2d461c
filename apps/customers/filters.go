package customers

import (
	"fmt"

	"signoff/agents/tool"
	"signoff/store"
)

// narrow turns the filters into conditions. A filter may be some words of a
// value, if no other value has them.
func (r resolver) narrow(t target) (where, error) {
	var w where
	if t.Selected && len(t.IDs) == 0 {
		w = w.selectedBy(r.user)
	}
	for i, f := range t.filters() {
		if *f.value == "" {
			continue
		}
		values, err := r.read.valuesLike(f.name, *f.value)
		if err != nil {
			return w, err
		}
		if len(values) == 1 {
			w = w.and(f.name+"_key = ?", searchKey(values[0]))
			continue
		}
		question := &tool.Question{Text: fmt.Sprintf("Which %s do you mean by “%s”?", f.name, shorten(*f.value))}
		if len(values) == 0 {
			question.Text = fmt.Sprintf("No customer has the %s “%s”. Which do you mean?", f.name, shorten(*f.value))
			if values, err = r.read.values(f.name, where{}.and(f.name+" <> ?", "")); err != nil {
				return w, err
			}
		}
		if swapped, err := r.read.swapped(t); err != nil {
			return w, err
		} else if swapped.City != t.City {
			question.Choices = []tool.Choice{r.choice("The customers"+swapped.place(), swapped)}
		}
		for _, value := range values {
			other := t
			*other.filters()[i].value, other.IDs = value, nil
			question.Choices = append(question.Choices, r.choice(value, other))
		}
		return w, question
	}
	return w, nil
}

// swapped moves a lone filter to the other field if only that one has such a
// value, since a small model cannot always tell a company from a city.
func (r reader) swapped(t target) (target, error) {
	if (t.Company == "") == (t.City == "") {
		return t, nil
	}
	companies, err := r.valuesLike("company", t.Company+t.City)
	if err != nil {
		return t, err
	}
	cities, err := r.valuesLike("city", t.Company+t.City)
	if t.City != "" && len(cities) == 0 && len(companies) > 0 || t.Company != "" && len(companies) == 0 && len(cities) > 0 {
		t.Company, t.City = t.City, t.Company
	}
	return t, err
}

// valuesLike lists a column's value that is text, or else those that hold its words.
func (r reader) valuesLike(column, text string) ([]string, error) {
	exact, err := r.values(column, where{}.and(column+"_key = ?", searchKey(text)).and(column+" <> ?", ""))
	if len(exact) > 0 || err != nil {
		return exact, err
	}
	return r.values(column, where{}.withWords(column+"_key", text, " "))
}

// values lists a column's commonest values.
func (r reader) values(column string, w where) ([]string, error) {
	query := fmt.Sprintf("SELECT min(%[1]s) FROM customers%[2]s GROUP BY %[1]s_key ORDER BY count(*) DESC, 1 LIMIT %[3]d", column, w, mostChoices)
	return store.Values[string](r, query, w.args...)
}
