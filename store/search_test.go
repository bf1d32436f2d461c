package store_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"signoff/store"
	"signoff/store/storetest"
)

// Words of every frequency, indexed in any order, and pages small enough that each way of searching is taken.
func TestListsAndSearchesGiveEveryMatchOnceAndInOrder(t *testing.T) {
	db, err := storetest.Open(t, t.TempDir())
	want(t, err, nil)
	t.Cleanup(func() { want(t, db.Close(), nil) })
	random := rand.New(rand.NewPCG(7, 7))
	words := map[string]int{"always": 1, "often": 3, "seldom": 8, "rare": 100}
	runs, texts := make([]store.Run, 240), map[string]string{}
	for i := range runs {
		runs[i] = store.Run{
			ID: store.NewID(), Epoch: 1, Owner: []string{"ann", "bob"}[random.IntN(2)], Private: random.IntN(3) > 0,
			Kind: []string{"chat", "plan"}[random.IntN(2)], Agent: []string{"a", "b"}[random.IntN(2)],
		}
		for _, word := range []string{"always", "often", "seldom", "rare"} {
			if random.IntN(words[word]) == 0 {
				texts[runs[i].ID] += word + " "
			}
		}
	}
	want(t, db.Write(t.Context(), func(tx *store.Tx) error {
		for _, i := range random.Perm(len(runs)) {
			if err := errors.Join(tx.SaveRun(runs[i], store.EventRow{}), tx.IndexRun(runs[i].ID, texts[runs[i].ID])); err != nil {
				return err
			}
		}
		return nil
	}), nil)

	for _, text := range []string{"", "alw", "often", "seldom", "rare", "often seldom", "never"} {
		for _, filter := range []store.RunFilter{{}, {Reader: &store.Reader{Name: "ann"}}, {Kind: "plan"}, {Kind: "plan", Agent: "a", Reader: &store.Reader{Name: "bob"}}} {
			var expected, got []string
			for _, r := range slices.Backward(runs) {
				lacksWord := slices.ContainsFunc(strings.Fields(text), func(word string) bool { return !strings.Contains(texts[r.ID], word) })
				hidden := filter.Reader != nil && r.Private && r.Owner != filter.Reader.Name
				if !lacksWord && !hidden && strings.HasPrefix(r.Kind, filter.Kind) && strings.HasPrefix(r.Agent, filter.Agent) {
					expected = append(expected, r.ID)
				}
			}
			filter.Text = text
			for page, more := (store.Page{Limit: 2}), true; more; more = page.After != "" {
				list, err := db.Runs(t.Context(), filter, page)
				want(t, err, nil)
				for _, r := range list.Items {
					got = append(got, r.ID)
				}
				page.After = list.Next
			}
			if !slices.Equal(got, expected) {
				t.Errorf("%+v found %d runs, and should find %d", filter, len(got), len(expected))
			}
		}
	}
}
