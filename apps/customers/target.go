package customers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"signoff/agents/tool"
)

// mostAffected caps one tool call, whose arguments list every id.
const mostAffected = 10_000

// target is how a call says whom it means. Every part can only narrow: names
// are all there is to choose from if given, filters pick among them, and ids
// pin what was resolved before.
type target struct {
	Names    []string `json:"names,omitempty" tool:"quoted"`
	Company  string   `json:"company,omitempty" tool:"quoted,filter"`
	City     string   `json:"city,omitempty" tool:"quoted,filter"`
	Selected bool     `json:"selected,omitempty"`
	IDs      []string `json:"ids,omitempty" tool:"hidden"`
}

func (t target) String() string {
	who := "the customers"
	switch {
	case len(t.Names) > 0:
		who = joinAnd(t.Names, mostInSentence)
	case t.Selected:
		who = "the selected customers"
	}
	return who + t.place()
}

func (t target) place() string {
	var place string
	if t.Company != "" {
		place += " at " + shorten(t.Company)
	}
	if t.City != "" {
		place += " in " + shorten(t.City)
	}
	return place
}

func (t target) isEmpty() bool {
	return len(t.Names)+len(t.IDs) == 0 && t.Company == "" && t.City == "" && !t.Selected
}

// filters gives the two fields that narrow by value.
func (t *target) filters() []field { return []field{{"company", &t.Company}, {"city", &t.City}} }

func (t target) check() error {
	const mostNames = 200
	if len(t.Names) > mostNames || len(t.IDs) > mostAffected {
		return invalid("one call takes at most %d names and %d customers; split the job", mostNames, mostAffected)
	}
	if slices.ContainsFunc(append([]string{t.Company, t.City}, t.Names...), func(text string) bool { return len([]rune(text)) > longestField }) {
		return invalid("a name, company or city has at most %d characters", longestField)
	}
	return nil
}

// resolver turns targets into customers, for one user and one tool.
type resolver struct {
	read reader
	user string
	// args gives the tool's whole arguments for a target, so that a question can offer them.
	args func(target) any
}

func (r resolver) choice(label string, t target) tool.Choice {
	args, _ := tool.Encode(r.args(t)) // plain structs always encode
	return tool.Choice{Label: label, Args: args}
}

// resolve returns at least one customer, or a *tool.Question.
func (r resolver) resolve(t target) ([]Customer, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	if len(t.Names) > 0 {
		return r.byNames(t)
	}
	if t.isEmpty() {
		return nil, r.askWhom()
	}
	w, err := r.narrow(t)
	if err != nil {
		return nil, err
	}
	var list []Customer
	if len(t.IDs) > 0 {
		list, err = r.read.pinned(w, t.IDs)
	} else {
		list, err = r.read.find(w, mostAffected+1)
	}
	switch {
	case err != nil:
		return nil, err
	case len(list) > mostAffected:
		return nil, errTooMany()
	case len(list) == 0:
		return nil, r.askForOthers(t)
	}
	return list, nil
}

func errTooMany() error {
	return invalid("over %d customers match, the most for one call; add a company or a city", mostAffected)
}

func (r resolver) askWhom() error {
	question := &tool.Question{Text: "Which customers do you mean? Name them, or select their rows."}
	selected, err := r.read.find(where{}.selectedBy(r.user), mostAffected)
	if err != nil {
		return err
	}
	if len(selected) > 0 {
		question.Choices = []tool.Choice{r.choice("The selected: "+people(selected), target{Selected: true})}
	}
	return question
}

func (r resolver) askForOthers(t target) error {
	question := &tool.Question{Text: fmt.Sprintf("No customer%s was found. Which do you mean?", t.place())}
	if t.Selected && len(t.IDs) == 0 {
		question.Text = fmt.Sprintf("No customer%s is selected. Which do you mean?", t.place())
		if t.Selected = false; !t.isEmpty() {
			question.Choices = []tool.Choice{r.choice("All the customers"+t.place(), t)}
		}
	}
	return question
}

// pinned returns the customers with these ids that still exist and match, oldest first.
func (r reader) pinned(w where, texts []string) ([]Customer, error) {
	ids := make([]int64, len(texts))
	for i, text := range texts {
		var err error
		if ids[i], err = parseID(strings.TrimSpace(text)); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	var list []Customer
	for _, id := range slices.Compact(ids) {
		found, err := r.find(w.and("id = ?", id), 1)
		if err != nil {
			return nil, err
		}
		list = append(list, found...)
	}
	return list, nil
}

// final gives the customers that a call runs on: its ids alone if it was prepared.
func (r resolver) final(t target) ([]Customer, error) {
	if len(t.IDs) == 0 {
		return r.resolve(t)
	}
	list, err := r.read.pinned(where{}, t.IDs)
	if err == nil && len(list) < len(slices.Compact(slices.Sorted(slices.Values(t.IDs)))) {
		err = ErrChanged
	}
	return list, err
}

func idsOf(list []Customer) []int64 {
	ids := make([]int64, len(list))
	for i, c := range list {
		ids[i] = c.ID
	}
	return ids
}

func idTexts(list []Customer) []string {
	var ids []string
	for _, c := range list {
		ids = append(ids, strconv.FormatInt(c.ID, 10))
	}
	return ids
}
