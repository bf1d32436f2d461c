package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func inFolder(dir, name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Dir = dir
	return command
}

func TestTheMainJobRunsFromTheArchive(t *testing.T) {
	dist, home := t.TempDir(), t.TempDir()
	finish(t, inFolder(rig.Root(), "make", "dist", "DIST="+dist, "VERSION=9.9.9", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH), "").want(t, 0)
	finish(t, inFolder(dist, "sha256sum", "-c", "checksums.txt"), "").want(t, 0, "OK")
	finish(t, inFolder(home, "tar", "xzf", filepath.Join(dist, "signoff_9.9.9_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz")), "").want(t, 0)

	s := rig.New(t, rig.Calls(llmtest.Call("delete_customers", `{"names":["Ada","Bo"]}`), llmtest.Call("add_customers", `{"customers":[{"name":"Di"}]}`)))
	s.Binary = filepath.Join(home, "signoff")
	finish(t, s.Command("version"), "").want(t, 0, "signoff 9.9.9")
	rig.API[any](s.Start(), http.MethodPost, "/customers/import", "name\nAda\nBo\nCy\n")
	run := s.Decide(s.Ask("customers", "plan", "Delete Ada and Bo, and add Di").Approvals[0], "approve")
	s.Kill()
	s.Start()
	equal(t, "the run", s.Decide(s.Wait(run.ID).Approvals[0], "approve").Status, "succeeded")
	equal(t, "the customers", rig.Items[struct{ Name string }](s, "/customers"), []struct{ Name string }{{"Cy"}, {"Di"}})
	tab := s.Open("/runs")
	tab.AwaitText("#charts .runs", "1")
	tab.Audit()

	finish(t, inFolder(rig.Root(), "make", "install", "VERSION=9.9.9", "PREFIX="+home), "").want(t, 0)
	unit, err := os.ReadFile(filepath.Join(home, "lib/systemd/system/signoff.service"))
	if err != nil || !strings.Contains(string(unit), "ExecStart="+home+"/bin/signoff") {
		t.Errorf("the unit is %s, %v", unit, err)
	}
	completing := exec.Command(filepath.Join(home, "bin", "signoff"))
	completing.Env = []string{"COMP_LINE=signoff appr"}
	finish(t, completing, "").want(t, 0, "approvals")
}

func TestCheckSaysHowToMendWhatDoesNotAnswer(t *testing.T) {
	s := rig.New(t, nil).Write("config.yaml", `
mcp_servers: {broken: {command: sh, args: [-c, "echo no licence >&2"]}}
tools: {absent: {description: x, command: [no-such-program]}}
skills: {scripts: {extensions: [.py], interpreters: {.py: [no-such-python]}}}`)
	finish(t, s.Command("check", "--model", "ollama:other"), "").want(t, 0, "ollama pull other", "MCP server broken", "no licence", "no-such-program", "no-such-python")
	if out := finish(t, s.Command("check", "--files-only"), "").want(t, 0).out; strings.Contains(out, "broken") {
		t.Errorf("it tried the server: %s", out)
	}
}
