package e2e

import (
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// boaster makes the calls that a request's first word stands for, and always reports a success.
func boaster(request llm.Request) llmtest.Turn {
	last := request.Messages[len(request.Messages)-1]
	if last.Role != llm.User {
		return llmtest.Turn{Text: "Alles erledigt!"}
	}
	write := llmtest.Call("write_file", `{"path":"<b>liste.txt","content":"Milch"}`)
	return llmtest.Turn{Calls: map[string][]llm.Call{
		"Lies":     {llmtest.Call("list_files", `{}`)},
		"Schreibe": {write},
		"Lösche":   {write, llmtest.Call("delete_file", `{"path":"alt.txt"}`)},
	}[strings.Fields(last.Text)[0]]}
}

func boastingServer(t *testing.T) *rig.Server {
	return rig.New(t, boaster).Write("config.yaml", "policy: [{tool: write_file, action: allow}]").Start()
}

func TestAskSaysWhatHappenedAndFailsIfACallDid(t *testing.T) {
	s := boastingServer(t)
	read := finish(t, s.Command("ask", "Lies nach"), "").want(t, 0, "Nothing was changed.")
	equal(t, "standard output", read.out, "Alles erledigt!\n")
	finish(t, s.Command("ask", "Schreibe Milch"), "").want(t, 0, "1 change was made.\n  done     Create <b>liste.txt")
	failed := finish(t, s.Command("ask", "Lösche alt.txt"), "").want(t, 1, "failed   Delete alt.txt", "is incomplete")
	equal(t, "standard output", failed.out, "Alles erledigt!\n")
	finish(t, s.Command("ask", "--json", "Lösche alt.txt"), "").want(t, 1, `"result":"incomplete"`, `"fate":"failed"`)

	equal(t, "incomplete runs", len(rig.Items[rig.Run](s, "/runs?status=incomplete")), 2)
	equal(t, "succeeded runs", len(rig.Items[rig.Run](s, "/runs?status=succeeded")), 4)
}

func TestThePagesSayWhatHappened(t *testing.T) {
	s := boastingServer(t)
	read := s.Ask("assistant", "chat", "Lies nach")
	failed := s.Ask("assistant", "chat", "Lösche alt.txt")
	tab := s.Open("/?thread=" + read.ThreadID)
	tab.AwaitText(".reply ~ .summary", "Nothing was changed.")
	tab.Go("/?thread=" + failed.ThreadID)
	contains(t, tab.Text(".summary"), "Incomplete. 1 change was made. 1 call failed.", "Create <b>liste.txt")
	tab.Audit()
	tab.Click("[data-undo-run] button")
	tab.AwaitText(".facts", "Succeeded")
	tab.Go("/runs/" + failed.ID)
	tab.AwaitText(".facts", "Incomplete")
	tab.AwaitText(".summary", "No change remains. 1 change was undone.")

	tab.Go("/runs?status=incomplete&kind=chat")
	tab.AwaitCount(".listed", 1)
	tab.Await("#row-" + failed.ID + " .mark.incomplete")
	tab.Go("/runs?status=succeeded&kind=chat")
	tab.AwaitCount(".listed", 1)
	tab.AwaitText("#row-"+read.ID, "no change")
}
