package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
	"signoff/store/storetest"
	"signoff/store/storetest/pgserver"
)

func withoutAddress(command *exec.Cmd) *exec.Cmd {
	command.Env = slices.DeleteFunc(command.Env, func(v string) bool { return strings.HasPrefix(v, "SIGNOFF_ADDR=") })
	return command
}

func TestLoginLinksToWhereTheServerListens(t *testing.T) {
	s := rig.New(t, nil).Start()
	finish(t, withoutAddress(s.Command("login")), "").want(t, 0, s.URL+"/login")
}

func TestARunOnPostgreSQLBecomesATask(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"Di"}]}`))).On(storetest.Server(t, pgserver.Quick...).URL).Start()
	run := s.Decide(s.Ask("customers", "chat", "Add Di").Approvals[0], "approve")
	finish(t, s.Command("eval", "--from-run", run.ID), "").want(t, 0, "Add Di", "add_customers")
}
