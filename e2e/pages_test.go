package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// The other tests audit their pages dark and narrow, and light and wide.
func TestEachPageIsAccessibleInTheOtherViews(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(llmtest.Call("list_files", `{}`), writeNote("a.txt", "one")))).
		Write("workflows/rollout.yaml", rollout).Write("workflows/note.yaml", note).Start()
	chat, flow := s.Ask("", "", "Write one to a.txt"), startRun(s, "rollout", `{"service":"api","replicas":3}`)
	s.Post("/customers", "arg.name", "Ada Byron")
	deliver(t, s, "DiskFull", "firing", "page")
	tab := s.Open("/")
	for _, path := range []string{
		"/?thread=" + chat.ThreadID, "/approvals", "/runs/" + flow.ID, "/customers", "/incidents", "/incidents/1", "/workflows", "/workflows/rollout",
		"/agents", "/edit/workflows?name=note", "/skills", "/policy", "/audit", "/people", "/settings", "/account", "/notifications", "/runs",
	} {
		tab.Go(path).Audit(rig.View{Scheme: "light", Width: 390}, rig.View{Scheme: "dark", Width: 1100})
		equal(t, path+" is in the navigation", rig.Eval[int](tab, `document.querySelectorAll("#sidebar [aria-current=page]").length`), 1)
	}
}

func TestAnErrorPageSaysWhereToGo(t *testing.T) {
	s := rig.New(t, nil).Start()
	tab := s.Open("/")
	tab.Do(chromedp.Navigate(s.URL + "/runs/gone"))
	contains(t, tab.Text("main"), "Not found", "may have been deleted", "Go to History")
	tab.AwaitCount("[data-live]", 0) // its socket would be refused, and reload the page for ever
	tab.Audit()
	tab.Click("main a")
	tab.AwaitText("h1", "History")

	contains(t, s.Do("GET", "/misspelt", "").Body, "check its spelling", `href="/approvals"`)
	stranger := s.Do("GET", "/misspelt", "", "Authorization", "").Body
	contains(t, stranger, "check its spelling")
	lacks(t, stranger, `href="/approvals"`)
	refused := s.Add("vi", "viewer").Do("GET", "/settings", "").Body
	contains(t, refused, "You do not have access", "ask an admin")
	lacks(t, refused, `href="/settings"`)
}

func TestARunIsDownloadedAsAnEvalTask(t *testing.T) {
	s := withScale(rig.New(t, rig.Calls(scale(3)))).Write("workflows/note.yaml", note).Start()
	run := s.Ask("ops", "chat", "Scale to 3")
	path := "/runs/" + run.ID + "/task.yaml"
	equal(t, "while it waits", s.Do("GET", path, "").Status, 422)
	s.Decide(run.Approvals[0], "approve")

	tab := s.Open("/runs/" + run.ID)
	tab.Click("#export summary")
	tab.AwaitText(fmt.Sprintf("#export [href=%q]", path), "Eval task")
	tab.Audit()
	task := s.Do("GET", path, "")
	contains(t, task.Header.Get("Content-Disposition"), "attachment", ".yaml")
	printed, err := s.Command("eval", "--from-run", run.ID).Output()
	equal(t, "printing", err, nil)
	equal(t, "the task", task.Body, string(printed))
	contains(t, task.Body, "Scale to 3", "replicas: 3")

	admin := s.Add("admin", "admin")
	lacks(t, admin.Do("GET", "/runs/"+run.ID, "").Body, path)
	statuses(t, admin, 403, "GET "+path)
	statuses(t, s.Add("mem", "member"), 404, "GET "+path)
	flow := s.Decide(startRun(s, "note", `{"text":"a"}`).Approvals[0], "approve")
	statuses(t, admin, 422, "GET /runs/"+flow.ID+"/task.yaml")
}
