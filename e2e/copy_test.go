package e2e

import (
	"net/http"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
	"signoff/store/storetest"
	"signoff/store/storetest/pgserver"
)

func TestAnInstallationMovesToPostgreSQL(t *testing.T) {
	database := storetest.Server(t, pgserver.Quick...)
	s := withScale(rig.New(t, func(request llm.Request) llmtest.Turn {
		if request.Messages[1].Text == "Say a NUL" {
			return llmtest.Turn{Text: "a\x00b"}
		}
		return rig.Calls(scale(3))(request)
	})).Start()
	ended := s.Decide(s.Ask("ops", "chat", "Scale Zürich for ada@example.com").Approvals[0], "approve")
	waiting, ada := s.Ask("ops", "chat", "Scale Oslo"), s.Add("Ada", "approver")
	s.Ask("ops", "chat", "Say a NUL")
	rig.API[any](s, http.MethodPost, "/customers/import", customersCSV)
	paths := []string{"/runs", "/runs/" + ended.ID, "/approvals", "/customers", "/incidents", "/threads/" + ended.ThreadID + "/messages"}
	answers := func() (all []string) {
		for _, path := range paths {
			all = append(all, s.Do(http.MethodGet, "/api/v1"+path, "").Body)
		}
		return all
	}
	s.Kill() // so the answers come from the file, whose times are whole microseconds
	s.Start()
	before := answers()
	copyUp := func(succeeds bool, words ...string) {
		t.Helper()
		output, err := s.Command("copy", "--database", database.URL).CombinedOutput()
		contains(t, string(output), words...)
		equal(t, "success", err == nil, succeeds)
	}
	copyUp(false, "stop it first")
	s.Kill()
	copyUp(true, "4  customers", "U+FFFD", "verified")
	copyUp(false, "not empty")

	s.On(database.URL).Start()
	for i, answer := range answers() {
		equal(t, paths[i], answer, before[i])
	}
	for _, words := range []string{"zurich", "ada@exam"} {
		page := s.Do(http.MethodGet, "/runs?q="+words, "").Body
		equal(t, "runs found by "+words, []bool{strings.Contains(page, ended.ID), strings.Contains(page, waiting.ID)}, []bool{true, false})
	}
	equal(t, "a person's token", ada.Do(http.MethodGet, "/api/v1/runs", "").Status, http.StatusOK)
	equal(t, "the open card", s.Decide(waiting.Approvals[0], "approve").Status, "succeeded")
	equal(t, "calls", scaleCalls(s), "3 3")
	rig.API[any](s, http.MethodPost, "/customers/import", "Name\nDi Fox\n")
	equal(t, "customers", len(rig.Items[any](s, "/customers")), 5)
}
