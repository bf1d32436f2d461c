package customers_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"signoff/agents/tool"
	"signoff/apps/customers"
)

// record is a call as the journal has it.
type record struct {
	*tool.Undo
	tool.Done
}

// do makes a call twice under one key, as after a crash.
func (f *fixture) do(key, name, args string) record {
	f.t.Helper()
	prepared, err := f.prepare(name, args)
	check(f.t, err)
	var memos []json.RawMessage
	ctx := tool.WithCall(f.t.Context(), tool.Call{User: "me", Key: key, Guard: prepared.Guard, KeepMemo: func(memo json.RawMessage) { memos = append(memos, memo) }})
	for range 2 {
		_, err = f.tool(name).Run(ctx, prepared.Args)
		check(f.t, err)
	}
	equal(f.t, memos[1], memos[0])
	return record{f.tool(name).Undo, tool.Done{Args: prepared.Args, Memo: memos[1]}}
}

// undo also runs twice under one key.
func (f *fixture) undo(key string, r record) tool.Preview {
	f.t.Helper()
	prepared, err := r.Prepare(f.as(key, ""), r.Done)
	check(f.t, err)
	first, err := r.Run(f.as(key, prepared.Guard), r.Done)
	check(f.t, err)
	second, err := r.Run(f.as(key, prepared.Guard), r.Done)
	check(f.t, err)
	equal(f.t, string(second), string(first))
	return prepared.Preview
}

func (f *fixture) undoIsRefused(r record, want string) {
	f.t.Helper()
	before := f.table()
	_, prepareErr := r.Prepare(f.as("refused", ""), r.Done)
	_, runErr := r.Run(f.as("refused", ""), r.Done)
	if !strings.Contains(fmt.Sprint(prepareErr), want) || !strings.Contains(fmt.Sprint(runErr), want) {
		f.t.Errorf("got %v and %v, want %q", prepareErr, runErr, want)
	}
	equal(f.t, f.table(), before)
}

func (f *fixture) table() (list []customers.Customer) {
	page, err := f.List(f.t.Context(), customers.Query{})
	check(f.t, err)
	for _, row := range page.Items {
		list = append(list, row.Customer)
	}
	return list
}

func TestUndoingInReverseRetracesEveryState(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := open(t, team)
		var records []record
		var states [][]customers.Customer
		for i := range 15 {
			rows := f.table()
			anyID := func() int64 { return rows[random.IntN(len(rows))].ID }
			name, args := "add", fmt.Sprintf(`{"customers":[{"name":"Ann Lee"},{"name":"Né %d","city":"Oslo"}]}`, i)
			switch kind := random.IntN(3); {
			case len(rows) > 0 && kind == 0:
				name, args = "update", fmt.Sprintf(`{"id":"%d","new_name":"Né %d","email":"n@example.com"}`, anyID(), i)
			case len(rows) > 0 && kind == 1:
				name, args = "delete", fmt.Sprintf(`{"ids":["%d","%d"]}`, anyID(), anyID())
			}
			records, states = append(records, f.do(fmt.Sprint("do", i), name, args)), append(states, rows)
		}
		for i, r := range slices.Backward(records) {
			f.undo(fmt.Sprint("undo", i), r)
			equal(t, f.table(), states[i])
		}
	}
}

func TestUndoShowsItsEffectAndKeepsLaterWork(t *testing.T) {
	f := open(t, team)
	added := f.do("1", "add", `{"customers":[{"name":"Di Fox"},{"name":"Ed Gray"}]}`)
	updated := f.do("2", "update", `{"name":"Ed Gray","city":"Rome"}`)
	f.undoIsRefused(added, "Ed Gray has been changed")
	deleted := f.do("3", "delete", `{"names":["Ed Gray"]}`)
	f.undoIsRefused(updated, "Ed Gray has been deleted")

	approved, err := deleted.Prepare(f.as("", ""), deleted.Done)
	check(t, err)
	_, err = f.Add(t.Context(), customers.Customer{Name: "Ed Gray"})
	check(t, err)
	_, err = deleted.Run(f.as("4", approved.Guard), deleted.Done)
	fails(t, err, customers.ErrChanged, "nothing was done")
	p := f.undo("5", deleted)
	equal(t, p.Sentence+". "+p.Text, "Restore Ed Gray. The table already has Ed Gray; this adds another of that name.")
	f.undoIsRefused(deleted, "nothing to undo")

	equal(t, f.undo("6", updated).Sentence, "Change Ed Gray’s city to nothing")
	equal(t, f.undo("7", added).Sentence, "Delete Di Fox and Ed Gray")
	equal(t, f.table()[5:], []customers.Customer{{ID: 8, Name: "Ed Gray"}})
}

func TestAnUndoTellsTheRulesWhatItAmountsTo(t *testing.T) {
	f := open(t, "")
	for _, c := range [][3]string{
		{"add_customers", `{"customers":[{"name":"Zed Quill"}]}`, `delete_customers {"names":["Zed Quill"],"ids":["1"]}`},
		{"update_customer", `{"name":"Zed Quill","city":"Oslo"}`, `update_customer {"city":"","id":"1","name":"Zed Quill"}`},
		{"delete_customers", `{"names":["Zed Quill"]}`, `add_customers {"customers":[{"name":"Zed Quill","city":"Oslo"}]}`},
	} {
		r := f.do(c[0], c[0], c[1])
		prepared, err := r.Prepare(f.as("undo", ""), r.Done)
		check(t, err)
		equal(t, prepared.AmountsTo[0].Tool+" "+string(prepared.AmountsTo[0].Args), c[2])
	}
}
