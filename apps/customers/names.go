package customers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/tool"
)

const mostChoices = 8

// named finds the customers with a name or address, or else with its words in their names.
func (r reader) named(name string) ([]Customer, error) {
	key := searchKey(name)
	exact, err := r.find(where{}.and("name_key = ?", key), mostAffected)
	if len(exact) > 0 || err != nil {
		return exact, err
	}
	if strings.Contains(name, "@") {
		list, err := r.find(where{}.and("email_key = ?", key), mostAffected)
		return keep(list, func(c Customer) bool { return strings.EqualFold(c.Email, strings.TrimSpace(name)) }), err
	}
	return r.find(where{}.withWords("name_key", name, " "), mostAffected)
}

// similar finds customers with a word that starts like one of the name's.
func (r reader) similar(name string) ([]Customer, error) {
	const stem, mostWords = 3, 4
	words := strings.Fields(searchKey(name))
	var list []Customer
	for _, word := range slices.Backward(words[:min(len(words), mostWords)]) {
		runes := []rune(word)
		found, err := r.find(where{}.and("name_key LIKE ?", "% "+string(runes[:min(len(runes), stem)])+"%"), mostChoices/2)
		if err != nil {
			return nil, err
		}
		list = append(list, keep(found, func(c Customer) bool { return !slices.Contains(list, c) })...)
	}
	return list, nil
}

func keep(list []Customer, wanted func(Customer) bool) []Customer {
	return slices.DeleteFunc(slices.Clone(list), func(c Customer) bool { return !wanted(c) })
}

func (t target) admits(c Customer) bool {
	holds := func(value, filter string) bool {
		return filter == "" || strings.Contains(searchKey(value), searchKey(filter))
	}
	return holds(c.Company, t.Company) && holds(c.City, t.City)
}

// byNames resolves each name to exactly one customer. Filters only tell
// namesakes apart, because models copy them over from other parts of a request.
func (r resolver) byNames(t target) ([]Customer, error) {
	pinned, err := r.read.pinned(where{}, t.IDs)
	if err != nil {
		return nil, err
	}
	isPinned := map[int64]bool{}
	for _, c := range pinned {
		isPinned[c.ID] = true
	}
	var list, candidates []Customer
	unclear := -1
	for i, name := range t.Names {
		named, err := r.read.named(name)
		if err != nil {
			return nil, err
		}
		meant := keep(named, func(c Customer) bool { return isPinned[c.ID] })
		if len(t.IDs) == 0 {
			meant = keep(named, func(c Customer) bool { return len(named) == 1 || t.admits(c) })
		}
		if len(t.IDs) == 0 && len(meant) > 1 {
			if meant, err = r.preferSelected(t, meant); err != nil {
				return nil, err
			}
		}
		if len(meant) == 1 || len(meant) > 1 && len(t.IDs) > 0 {
			list = append(list, meant...)
		} else if unclear < 0 {
			unclear, candidates = i, named
		}
	}
	slices.SortFunc(list, func(a, b Customer) int { return cmp.Compare(a.ID, b.ID) })
	list = slices.Compact(list)
	if unclear >= 0 {
		return nil, r.askWho(t, unclear, candidates, list)
	}
	return list, nil
}

// preferSelected lets the selection tell namesakes apart, in a call that refers to it.
func (r resolver) preferSelected(t target, namesakes []Customer) ([]Customer, error) {
	if !t.Selected {
		return namesakes, nil
	}
	selected, err := r.read.pinned(where{}.selectedBy(r.user), idTexts(namesakes))
	if len(selected) == 1 {
		return selected, err
	}
	return namesakes, err
}

// askWho asks about one name. Each choice keeps the names that are resolved already.
func (r resolver) askWho(t target, at int, candidates, resolved []Customer) error {
	name := shorten(t.Names[at])
	question := &tool.Question{Text: fmt.Sprintf("Which customer do you mean by “%s”?", name)}
	if admitted := keep(candidates, t.admits); len(admitted) > 0 {
		candidates = admitted
	} else {
		question.Text = fmt.Sprintf("No customer%s is named “%s”. Which do you mean?", t.place(), name)
	}
	if len(candidates) == 0 {
		var err error
		if candidates, err = r.read.similar(t.Names[at]); err != nil {
			return err
		}
	}
	for _, c := range candidates[:min(len(candidates), mostChoices)] {
		other := t
		other.Names = slices.Clone(t.Names)
		other.Names[at] = c.Name
		other.IDs = idTexts(append(slices.Clip(resolved), c))
		question.Choices = append(question.Choices, r.choice(c.label(), other))
	}
	if len(t.Names) > 1 {
		t.Names, t.IDs = slices.Delete(slices.Clone(t.Names), at, at+1), idTexts(resolved)
		question.Choices = append(question.Choices, r.choice("Go on without "+name, t))
	}
	return question
}
