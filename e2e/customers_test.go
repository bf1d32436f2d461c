package e2e

import (
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

const (
	customersCSV = "Name;Email;Company;City\r\nAda Byron;ada@example.com;Contoso;London\r\nBo Chen;;Contoso;Oslo\r\nCy Diaz;;Fabrikam;Lima\r\nBo Evans;;;\r\n"
	gridNames    = ".grid td:nth-child(2) input"
	approve      = ".step[data-status=waiting] button[value=approve]"
)

func openCustomers(t *testing.T, script llmtest.Script) (*rig.Server, *rig.Tab) {
	s := rig.New(t, script).Start()
	tab := s.Open("/customers")
	tab.Upload("#csv", "customers.csv", customersCSV)
	tab.AwaitCount(gridNames, 4)
	tab.Click(".toast button")
	return s, tab
}

func TestTheMainJob(t *testing.T) {
	s, tab := openCustomers(t, rig.Calls(
		llmtest.Call("delete_customers", `{"names":["Ada Byron","Cy Diaz"]}`),
		llmtest.Call("add_customers", `{"customers":[{"name":"Di Fox","city":"Paris"}]}`),
	))
	tab.Type("#message", "Delete Ada Byron and Cy Diaz, and add Di Fox\r")
	tab.AwaitCount(".step button[value=approve]", 2)
	contains(t, tab.Text(".response"), "Planner", "Reviewer", "ada@example.com", "Left out")
	tab.Until(`document.title.startsWith("(1) ")`)
	tab.Audit()
	tab.Click(approve)
	tab.AwaitCount(gridNames, 2)
	tab.Await(".step:last-child[data-status=waiting]")

	s.Kill()
	tab.AwaitText(".toast", "connection")
	s.Start()
	tab.Await("html[data-connected]")
	tab.AwaitCount(".toast", 0)
	tab.Click(approve)
	tab.AwaitText(".reply", "all 2 steps ran")
	tab.AwaitCount(gridNames, 3)
	equal(t, "names", tab.Values(gridNames), []string{"Bo Chen", "Bo Evans", "Di Fox"})
	equal(t, "the row without the invented city", tab.Values(".grid tr:last-child input"), []string{"Di Fox", "", "", ""})

	tab.Go("/runs?q=Byron&status=succeeded").Audit()
	tab.Click("a.row")
	tab.AwaitText(".timeline", "Run succeeded")
	equal(t, "calls on record", strings.Count(tab.Text(".timeline"), " called "), 2)
	tab.Await("html[data-connected]")
	tab.Click("#event-2 summary")
	tab.Click("#event-2 a")
	tab.AwaitText("#event-2", "You manage a table")
	tab.Audit()
	tab.Go("/runs?status=failed").AwaitText("main", "No run matches")
}

func TestAStepIsEditedRestoredAndSentBack(t *testing.T) {
	s, tab := openCustomers(t, func(request llm.Request) llmtest.Turn {
		name := "Di Fox"
		for _, message := range request.Messages[1:] {
			if strings.Contains(message.Text, "Ed Gray") {
				name = "Ed Gray"
			}
		}
		return rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"`+name+`","city":"Paris"}]}`))(request)
	})
	tab.Type("#message", "Add Di Fox\r")
	tab.Click("[data-key=r]")
	tab.Type("input[name=note]", "I meant Ed Gray\r")
	tab.AwaitText(".steps .diff .added", "Add Ed Gray")
	tab.Click("button[name=restore]")
	tab.AwaitText(".step[data-status=waiting] .affected", "Paris")

	tab.Click("[data-key=e]")
	tab.Type("input[name$='].email']", "not an address\r")
	tab.AwaitText(".drawer .callout.bad", "not an address")
	equal(t, "what was typed", tab.Values("input[name$='].email']"), []string{"not an address"})
	tab.Type("input[name$='].email']", "ed@example.com\r")
	tab.AwaitText(".step[data-status=waiting] .affected", "ed@example.com")
	tab.Click(approve)
	tab.AwaitCount(gridNames, 5)
	contains(t, s.Do("GET", "/api/v1/customers/export", "").Body, "Ed Gray,ed@example.com,,Paris")
}

func TestAnAmbiguousNameBecomesAQuestion(t *testing.T) {
	_, tab := openCustomers(t, rig.Calls(llmtest.Call("delete_customers", `{"names":["Bo"]}`)))
	tab.Type("#message", "Delete Bo\r")
	tab.AwaitText(".choices", "Bo Evans")
	tab.Audit()
	tab.Click(".choices button")
	tab.Click(approve)
	tab.AwaitCount(gridNames, 3)
	equal(t, "names", tab.Values(gridNames), []string{"Ada Byron", "Cy Diaz", "Bo Evans"})
}

func TestTheGridIsEditedByHandAndByTheAgent(t *testing.T) {
	s, tab := openCustomers(t, rig.Calls(llmtest.Call("select_customers", `{"company":"Contoso"}`)))
	tab.Click("#customer-3 .tick")
	tab.Await("#customer-3.selected")
	tab.Type("#message", "Select everyone at Contoso\r")
	tab.Await("#customer-1.selected + .selected + :not(.selected)")
	contains(t, s.Model.Requests()[0].Messages[1].Text, "Cy Diaz")

	tab.Type("#customer-3 td:last-child input", "Qui")
	s.Do("POST", "/api/v1/customers/import", "name\n=1+1\n")
	tab.AwaitCount(gridNames, 5)
	tab.Press("to\r")
	rig.Eventually(t, "the edit was saved", func() bool { return strings.Contains(s.Do("GET", "/api/v1/customers", "").Body, "Quito") })

	tab.Type("#customer-search", "quito")
	tab.AwaitCount(gridNames, 1)
	tab.Press("x")
	tab.AwaitCount(gridNames, 0)
}

func TestPagesWorkWithoutScript(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"Di Fox"}]}`))).Start()
	tab := s.Open("/customers")
	tab.Audit()
	tab.WithoutScript().Click(".empty button")
	tab.Await(".grid")
	tab.Type("#message", "Add Di Fox")
	tab.Click(".send")
	tab.Await(".turn")
	s.Wait(rig.Items[rig.Run](s, "/runs")[0].ID)
	tab.Click("nav a[href='/approvals']")
	tab.Click(".card button[value=approve]")
	tab.AwaitText("#recent", "Approved by owner")
	s.Wait(rig.Items[rig.Run](s, "/runs")[0].ID)
	equal(t, "customers named so", len(rig.Items[any](s, "/customers?q=Di+Fox")), 1)

	refused := s.Do("POST", "/chat/send", "thread=gone&text=A+long+thought", "Content-Type", "application/x-www-form-urlencoded")
	contains(t, refused.Body, "no thread", "A long thought")
}
