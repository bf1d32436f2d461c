package customers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"

	"signoff/agents/plan"
	"signoff/agents/tool"
)

// Tools are the agent's five tools. They take names, filters or the selection,
// and code resolves those to ids, which small models miscopy.
func (b *Book) Tools() []*tool.Tool {
	return []*tool.Tool{
		tool.Func("list_customers", "Show or count customers.", b.runList,
			tool.ReadOnly(), tool.WithSentence(func(in listArgs) string { return "List " + in.target().String() })),
		tool.Func("select_customers", "Select (highlight) customers.", b.runSelect,
			tool.ReadOnly(), tool.WithSentence(selectArgs.sentence), tool.WithPrepare(b.prepareSelect)),
		tool.Func("add_customers", "Add new customers.", b.runAdd,
			tool.Idempotent(), b.undoable, tool.WithSentence(addArgs.sentence), tool.WithPrepare(b.prepareAdd)),
		tool.Func("update_customer", "Change an existing customer.", b.runUpdate,
			tool.Idempotent(), b.undoable, tool.WithSentence(updateArgs.sentence), tool.WithPrepare(b.prepareUpdate)),
		tool.Func("delete_customers", "Delete (remove) customers.", b.runDelete,
			tool.Idempotent(), b.undoable, tool.WithSentence(func(in target) string { return "Delete " + in.String() }), tool.WithPrepare(b.prepareDelete), namesIdentify),
	}
}

// namesIdentify tells the planner that each name resolves to one customer or a
// question, so a made-up filter beside names can be left out unasked.
func namesIdentify(t *tool.Tool) {
	root := t.Params.Root().CloneSchemas()
	names := root.Properties["names"]
	names.Extra = maps.Clone(names.Extra)
	names.Extra[plan.Identifies] = true
	t.Params, _ = tool.NewSchema(root) // a valid schema stays valid with one more keyword
}

// details is a customer as a model writes and reads one.
type details struct {
	Name    string `json:"name" tool:"quoted"`
	Email   string `json:"email,omitempty" tool:"quoted"`
	Company string `json:"company,omitempty" tool:"quoted"`
	City    string `json:"city,omitempty" tool:"quoted"`
}

func (c Customer) details() details { return details{c.Name, c.Email, c.Company, c.City} }

// guardOver stands for these rows as they are now.
func guardOver(list []Customer) string {
	digest := sha256.New()
	for _, c := range list {
		_, _ = fmt.Fprintf(digest, "%d %q\n", c.ID, c.cells()) // a hash takes every write
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func checkGuard(ctx context.Context, list []Customer) error {
	if guard := tool.CallOf(ctx).Guard; guard != "" && guard != guardOver(list) {
		return ErrChanged
	}
	return nil
}

// preview shows the first of the customers that a call affects.
func preview(verb string, list []Customer) tool.Preview {
	p := tool.Preview{Sentence: verb + " " + people(list), Table: [][]string{heading()}}
	for _, c := range list[:min(len(list), mostShown)] {
		p.Table = append(p.Table, c.cells())
	}
	if len(list) > mostShown {
		p.Text = fmt.Sprintf("%d customers in all: these %d, and %d more.", len(list), mostShown, len(list)-mostShown)
	}
	return p
}

func prepared(args any, guard string, p tool.Preview) (tool.Prepared, error) {
	raw, err := tool.Encode(args)
	return tool.Prepared{Args: raw, Guard: guard, Preview: p, Targets: []string{Topic}}, err
}
