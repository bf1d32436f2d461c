package customers_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/apps/customers"
)

func (f *fixture) tool(name string) *tool.Tool {
	tools := f.Tools()
	return tools[slices.IndexFunc(tools, func(t *tool.Tool) bool { return strings.HasPrefix(t.Name, name) })]
}

func (f *fixture) as(key, guard string) context.Context {
	return tool.WithCall(f.t.Context(), tool.Call{User: "me", Key: key, Guard: guard})
}

// prepare also holds a tool to its contract: its own arguments fit the schema and prepare to the same.
func (f *fixture) prepare(name, args string) (tool.Prepared, error) {
	f.t.Helper()
	t := f.tool(name)
	first, err := t.Prepare(f.as("", ""), json.RawMessage(args))
	if err != nil {
		return first, err
	}
	if first.Args == nil {
		first.Args = json.RawMessage(args)
	}
	_, err = t.Params.Check(first.Args)
	check(f.t, err)
	second, err := t.Prepare(f.as("", ""), first.Args)
	check(f.t, err)
	if second.Guard != first.Guard || second.Args != nil && string(second.Args) != string(first.Args) {
		f.t.Errorf("%s was prepared again as %s", first.Args, second.Args)
	}
	return first, nil
}

func (f *fixture) question(name, args string) (labels []string, choices []tool.Choice) {
	f.t.Helper()
	_, err := f.prepare(name, args)
	question, ok := errors.AsType[*tool.Question](err)
	if !ok {
		f.t.Fatalf("%s gave no question: %v", args, err)
	}
	for _, choice := range question.Choices {
		labels = append(labels, choice.Label)
	}
	return labels, question.Choices
}

func TestWhomADeleteMeans(t *testing.T) {
	f := open(t, team)
	check(t, f.Select(t.Context(), "me", 2, 5))
	for args, want := range map[string]string{
		`{"names":["ann lee","Zoe Muller","Ann"]}`:  "Delete Ann Lee and Zoë Müller",
		`{"names":["SAM2@example.com"]}`:            "Delete Sam Fox",
		`{"names":["Sam Fox"],"city":"Oslo"}`:       "Delete Sam Fox",
		`{"names":["Sam Fox"],"selected":true}`:     "Delete Sam Fox",
		`{"names":["Ann Lee"],"selected":true}`:     "Delete Ann Lee",
		`{"names":["Ann Lee"],"company":"Contoso"}`: "Delete Ann Lee",
		`{"names":["Ann Lee"],"city":"Rome"}`:       "Delete Ann Lee",
		`{"company":"contoso","city":"nyc"}`:        "Delete Ann Lee",
		`{"company":"Fabrikam"}`:                    "Delete Zoë Müller and Sam Fox",
		`{"selected":true}`:                         "Delete Bob Ray and Sam Fox",
		`{"selected":true,"city":"Rome"}`:           "Delete Bob Ray",
		`{"ids":["3"]}`:                             "Delete Zoë Müller",
	} {
		p, err := f.prepare("delete", args)
		check(t, err)
		equal(t, p.Preview.Sentence, want)
		equal(t, len(p.Preview.Table), 2+strings.Count(want, " and "))
	}
}

func TestUnclearCallsAreQuestions(t *testing.T) {
	f := open(t, team)
	for args, want := range map[string][]string{
		`{}`:                                  nil,
		`{"selected":true}`:                   nil,
		`{"names":["%"]}`:                     nil,
		`{"company":"Contoso","city":"Oslo"}`: nil,
		`{"selected":true,"city":"Oslo"}`:     {"All the customers in Oslo"},
		`{"city":"New York"}`:                 {"NYC", "Rome", "Oslo"},
		`{"city":" "}`:                        {"NYC", "Rome", "Oslo"},
		`{"city":"Contoso"}`:                  {"The customers at Contoso", "NYC", "Rome", "Oslo"},
		`{"names":["Rob Ray","Ann Lee"]}`:     {"Bob Ray (bob@example.com, Contoso Ltd, Rome)", "Go on without Rob Ray"},
		`{"names":["Zoë"],"ids":["1"]}`:       {"Zoë Müller (Fabrikam, NYC)"},
	} {
		labels, _ := f.question("delete", args)
		equal(t, labels, want)
	}
	for _, args := range []string{`{"city":"Rome"}`, `{"name":"Ann Lee"}`, `{"name":"Nobody","city":"Rome"}`} {
		f.question("update", args)
	}
}

func TestAChoiceSettlesANamesakeAndKeepsTheRest(t *testing.T) {
	f := open(t, team)
	_, choices := f.question("delete", `{"names":["Sam Fox","Ann Lee"]}`)
	p, err := f.prepare("delete", string(choices[1].Args))
	check(t, err)
	equal(t, string(p.Args), `{"names":["Sam Fox","Ann Lee"],"ids":["1","5"]}`)

	check(t, f.Select(t.Context(), "me", 1, 2))
	_, choices = f.question("update", `{"selected":true,"city":"Oslo"}`)
	p, err = f.prepare("update", string(choices[1].Args))
	check(t, err)
	equal(t, p.Preview.Sentence, "Change Bob Ray’s city to Oslo")
	equal(t, []string{p.Preview.Table[1][4], p.Preview.Table[2][4]}, []string{"Rome", "Oslo"})
}

func writes() map[string]string {
	return map[string]string{
		"add":    `{"customers":[{"name":"Ann Lee","city":"Oslo"}]}`,
		"update": `{"name":"Ann","new_name":"Ann Ray"}`,
		"delete": `{"names":["Ann"]}`,
	}
}

func TestARepeatedWriteHasOneEffect(t *testing.T) {
	for name, args := range writes() {
		f := open(t, team)
		before := f.all()
		p, err := f.prepare(name, args)
		check(t, err)
		first, err := f.tool(name).Run(f.as("key", p.Guard), p.Args)
		check(t, err)
		after := f.all()
		second, err := f.tool(name).Run(f.as("key", p.Guard), p.Args)
		check(t, err)
		equal(t, string(second), string(first))
		equal(t, f.all(), after)
		equal(t, []any{slices.Equal(before, after), f.changes.Load()}, []any{false, int64(2)})
	}
}

func TestAWriteDoesNothingIfItsRowsChanged(t *testing.T) {
	for name, args := range writes() {
		f := open(t, team)
		p, err := f.prepare(name, args)
		check(t, err)
		_, err = f.Update(t.Context(), 1, "company", "Hooli")
		check(t, err)
		before := f.all()
		_, err = f.tool(name).Run(f.as("key", p.Guard), p.Args)
		fails(t, err, customers.ErrChanged, "nothing was done")
		equal(t, f.all(), before)
	}
}

func TestAnApprovedDeleteDoesNotGrow(t *testing.T) {
	f := open(t, crowd(30))
	p, err := f.prepare("delete", `{"city":"Rome"}`)
	check(t, err)
	equal(t, []any{len(p.Preview.Table), p.Preview.Text}, []any{21, "30 customers in all: these 20, and 10 more."})
	_, err = f.Add(t.Context(), customers.Customer{Name: "Late", City: "Rome"})
	check(t, err)
	_, err = f.tool("delete").Run(f.as("key", p.Guard), p.Args)
	check(t, err)
	equal(t, f.all(), []string{"Late|||Rome"})
}

func TestListAndSelect(t *testing.T) {
	f := open(t, team)
	for _, c := range [][3]string{
		{"list", `{"company":"fabrikam","city":"NYC"}`, `{"count":1,"customers":[{"name":"Zoë Müller","company":"Fabrikam","city":"NYC"}]}`},
		{"list", `{"names":["Nobody"]}`, `{"count":0,"customers":[]}`},
		{"select", `{"city":"Contoso"}`, `{"selected":"Ann Lee and Bob Ray"}`},
	} {
		out, err := f.tool(c[0]).Run(f.as("", ""), json.RawMessage(c[1]))
		check(t, err)
		equal(t, string(out), c[2])
	}
	counts, err := f.Count(t.Context(), customers.Query{User: "me"}, nil)
	check(t, err)
	equal(t, counts.Selected, 2)
}

func TestAModelCannotMakeUpACustomersFields(t *testing.T) {
	s := plan.Session{Tools: open(t, "").Tools(), Evidence: []plan.Evidence{{Source: plan.FromPerson, Text: "Ann Lee, Contoso in NYC"}}}
	for _, c := range []struct {
		tool, args, want string
		asks             bool
	}{
		{"add_customers", `{"customers":[{"name":"Ann Lee","email":"a@example.com","city":"Rome"}]}`, `{"customers":[{"name":"Ann Lee"}]}`, false},
		{"delete_customers", `{"names":["Ann Lee"],"city":"New York"}`, `{"names":["Ann Lee"]}`, false},
		{"delete_customers", `{"company":"Contoso","city":"New York"}`, `{"company":"Contoso"}`, true},
		{"update_customer", `{"name":"John Doe","city":"NYC","selected":true}`, `{"city":"NYC","selected":true}`, true},
	} {
		got := s.Check(llm.Call{Name: c.tool, Args: json.RawMessage(c.args)})
		equal(t, []any{string(got.Args), got.Question != ""}, []any{c.want, c.asks})
	}
}

func TestTheAgentHasEveryTool(t *testing.T) {
	definition, err := fs.ReadFile(customers.Agents(), "customers.yaml")
	check(t, err)
	_, list, _ := strings.Cut(string(definition), "\ntools:")
	for _, each := range open(t, "").Tools() {
		check(t, each.Validate())
		equal(t, strings.Contains(list, each.Name), true)
	}
}
