package customers_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"signoff/apps/customers"
	"signoff/store/storetest"
)

type fixture struct {
	*customers.Book
	t       *testing.T
	changes atomic.Int64
}

const team = `name,email,company,city
Ann Lee,ann@example.com,Contoso Ltd,NYC
Bob Ray,bob@example.com,Contoso Ltd,Rome
Zoë Müller,,Fabrikam,NYC
Sam Fox,sam1@example.com,Fabrikam,Rome
Sam Fox,sam2@example.com,Fabrikam Labs,Oslo
`

func open(t *testing.T, csv string) *fixture {
	t.Helper()
	db, err := storetest.Open(t, t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	f := &fixture{t: t}
	f.Book, err = customers.Open(t.Context(), db, func() { f.changes.Add(1) })
	check(t, err)
	if csv != "" {
		_, _, err = f.Import(t.Context(), strings.NewReader(csv))
		check(t, err)
	}
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func fails(t *testing.T, err, kind error, part string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q that mentions %q", err, kind, part)
	}
}

// rows reads every page, and marks selected rows with a star.
func (f *fixture) rows(q customers.Query) (lines []string) {
	f.t.Helper()
	for {
		page, err := f.List(f.t.Context(), q)
		check(f.t, err)
		for _, r := range page.Items {
			line := strings.Join([]string{r.Name, r.Email, r.Company, r.City}, "|")
			if r.Selected {
				line += "*"
			}
			lines = append(lines, line)
		}
		if q.After = page.Next; q.After == "" {
			return lines
		}
	}
}

func (f *fixture) all() []string { return f.rows(customers.Query{}) }

func TestEditingByHand(t *testing.T) {
	f, ctx := open(t, ""), t.Context()
	ann, err := f.Add(ctx, customers.Customer{Name: "  Ann\n Lee "})
	check(t, err)
	for range 2 {
		_, err = f.Update(ctx, ann.ID, "city", "Rome")
		check(t, err)
	}
	equal(t, f.all(), []string{"Ann Lee|||Rome"})

	for field, value := range map[string]string{"name": " ", "email": "ann at home", "city": strings.Repeat("x", 301), "company": "a\x00", "age": "3"} {
		_, err = f.Update(ctx, ann.ID, field, value)
		fails(t, err, customers.ErrInvalid, field)
	}
	fails(t, f.Delete(ctx, ann.ID, 99), customers.ErrNotFound, "99")
	equal(t, f.all(), []string{"Ann Lee|||Rome"})
	equal(t, f.changes.Load(), 2)

	check(t, f.Delete(ctx, ann.ID))
	bob, err := f.Add(ctx, customers.Customer{Name: "Bob"})
	check(t, err)
	equal(t, bob.ID, ann.ID+1)
}

func TestSearchAndPages(t *testing.T) {
	f := open(t, team)
	equal(t, f.rows(customers.Query{Limit: 2}), f.all())
	for text, want := range map[string]int{"": 5, "zoe MULL": 1, "fabrikam rome": 1, "@example.com": 4, "%": 0, "' OR 1=1": 0} {
		counts, err := f.Count(t.Context(), customers.Query{Text: text}, nil)
		check(t, err)
		equal(t, counts, customers.Counts{Total: 5, Matching: want})
		equal(t, len(f.rows(customers.Query{Text: text, Limit: 1})), want)
	}
	_, err := f.List(t.Context(), customers.Query{After: "x"})
	fails(t, err, customers.ErrInvalid, "after")
}

func TestEachUserHasASelection(t *testing.T) {
	f, ctx := open(t, team), t.Context()
	context := func(user string) string {
		line, err := f.Context(ctx, user)
		check(t, err)
		return line
	}
	check(t, f.Select(ctx, "me", 1, 2, 2, 99))
	check(t, f.Toggle(ctx, "me", 2))
	check(t, f.Toggle(ctx, "me", 3))
	fails(t, f.Toggle(ctx, "me", 99), customers.ErrNotFound, "99")
	equal(t, context("me"), "(Already selected: Ann Lee and Zoë Müller.)")
	equal(t, context("you"), "")
	equal(t, f.rows(customers.Query{User: "me", Text: "contoso"}), []string{"Ann Lee|ann@example.com|Contoso Ltd|NYC*", "Bob Ray|bob@example.com|Contoso Ltd|Rome"})

	check(t, f.Delete(ctx, 1))
	equal(t, context("me"), "(Already selected: Zoë Müller.)")
	check(t, f.ClearSelection(ctx, "me"))
	equal(t, context("me"), "")
}

func crowd(size int) string {
	var csv strings.Builder
	csv.WriteString("name,city\n")
	for i := range size {
		fmt.Fprintf(&csv, "Person %d,Rome\n", i)
	}
	return csv.String()
}

func TestSamplesGoOnlyIntoAnEmptyTable(t *testing.T) {
	f := open(t, "")
	check(t, f.LoadSamples(t.Context()))
	fails(t, f.LoadSamples(t.Context()), customers.ErrInvalid, "empty")
	equal(t, len(f.rows(customers.Query{Text: "@example.com"})), 12)
}
