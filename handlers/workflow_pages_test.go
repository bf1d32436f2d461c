package handlers_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/handlers"
)

func (team *team) ok(err error) {
	team.t.Helper()
	if err != nil {
		team.t.Fatal(err)
	}
}

// shows waits for an admin's page to hold each of the texts.
func (team *team) shows(path string, texts ...string) {
	team.t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for _, text := range texts {
		for page := ""; !strings.Contains(page, text); time.Sleep(time.Millisecond) {
			if page = team.send(team.headers["admin"], "GET "+path, "").Body.String(); time.Now().After(deadline) {
				team.t.Fatalf("%s lacks %q:\n%s", path, text, page)
			}
		}
	}
}

func TestAGoWorkflowShowsItsStateAndWhenItIsOnHold(t *testing.T) {
	type tally struct {
		Count int `json:"count"`
	}
	same := func(s tally) tally { return s }
	post := tool.Func("post", "Post the count.", func(context.Context, tally) (string, error) { return "posted", nil })
	flow, err := agents.NewWorkflow("count", same, same,
		agents.Do("double", func(_ context.Context, s *tally) error { s.Count *= 2; return nil }),
		agents.Call("post", post, same, func(s *tally, _ string) { s.Count = 0 }))
	team := newTeam(t)
	team.ok(err)
	team.MountWorkflowPages(handlers.Definitions{Folder: t.TempDir(), Problems: func() spec.Problems { return nil }})
	team.ok(team.Engine.Configure(agents.Setup{}.With(flow)))
	team.ok(team.Engine.Start(t.Context()))
	t.Cleanup(func() { team.Engine.Shutdown(context.Background()) })
	team.shows("/workflows/count", "Function double", "Tool post", `class="tag">Go<`, "arg.count")

	row, err := team.Engine.StartWorkflow(t.Context(), agents.Start{Workflow: "count", Input: []byte(`{"count":2121}`), By: "admin"})
	team.ok(err)
	run, err := team.Engine.Wait(t.Context(), row.ID)
	team.ok(err)
	team.shows("/runs/"+run.ID+"?step=double", `State after this step</summary><dl class="fields"><dt>Count</dt><dd><span class="value">4242`)

	team.ok(team.Engine.Configure(agents.Setup{Tools: []*tool.Tool{post}}))
	card := run.Open()[0]
	_, err = team.Engine.Decide(t.Context(), card.ID, agents.Decision{Verdict: agents.Approve, Digest: card.Digest, By: "admin"})
	team.ok(err)
	team.shows("/runs/"+run.ID, "This run is on hold", "needs the Go function")

	team.ok(team.Engine.Configure(agents.Setup{}.With(flow)))
	team.shows("/runs/"+run.ID, "Its Go functions are back", "Step post set the state", "Run succeeded")
}
