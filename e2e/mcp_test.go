package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func referenceServer(name string) string {
	return filepath.Join(rig.Root(), "node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
}

// withFileServer has the model append to notes/a.txt through server-filesystem, so a
// second call would show. The server notes its pid, and starts only while there is no file hold.
func withFileServer(t *testing.T) *rig.Server {
	notes := t.TempDir()
	s := rig.New(t, rig.Calls(llmtest.Call("fs_edit_file", fmt.Sprintf(`{"path":%q,"edits":[{"oldText":"end","newText":"more end"}]}`, notes+"/a.txt"))))
	equal(t, "link", os.Symlink(notes, filepath.Join(s.Data, "notes")), nil)
	return s.Write("notes/a.txt", "end").Write("config.yaml", fmt.Sprintf(`
mcp_servers:
  fs: {command: sh, cwd: ., args: [-c, 'echo $$ > pid; while [ -e hold ]; do sleep 0.05; done; exec node "$0" "$1"', %q, %q]}
`, referenceServer("filesystem"), notes))
}

func TestMCPCardOutlivesItsServer(t *testing.T) {
	s := withFileServer(t).Start()
	run := s.Ask("", "chat", "Edit the file")
	equal(t, "status", run.Status, "waiting")
	pid, err := strconv.Atoi(strings.TrimSpace(s.Read("pid")))
	equal(t, "pid", err, nil)
	equal(t, "kill", syscall.Kill(pid, syscall.SIGKILL), nil)
	run = s.Decide(run.Approvals[0], "approve")
	equal(t, "outcome", []string{run.Steps[0].Status, run.Steps[0].Error, s.Read("notes/a.txt")}, []string{"succeeded", "", "more end"})
}

func TestMCPCardApprovedWhileItsServerIsStillConnecting(t *testing.T) {
	s := withFileServer(t).Start()
	card := s.Ask("", "chat", "Edit the file").Approvals[0]
	s.Kill()
	s.Write("hold", "").Start()
	run := rig.API[rig.Run](s, http.MethodPost, "/approvals/"+card.ID+"?wait=200ms", rig.JSON("decision", "approve", "digest", card.Digest))
	contains(t, s.Do(http.MethodGet, "/settings", "").Body, ">connecting<")
	equal(t, "release", os.Remove(filepath.Join(s.Data, "hold")), nil)
	run = s.Wait(run.ID)
	equal(t, "outcome", []string{run.Steps[0].Status, run.Steps[0].Error, s.Read("notes/a.txt")}, []string{"succeeded", "", "more end"})
}

func TestMCPServersAndOutboundEntriesInTheSettings(t *testing.T) {
	var posts atomic.Int32
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	defer hook.Close()
	s := rig.New(t, rig.Calls(llmtest.Call("everything_get-env", `{}`))).Start()
	tab := s.Open("/settings")
	s.Write("config.yaml", fmt.Sprintf(`
mcp_servers:
  everything: {command: node, args: [%q], env: {GIVEN: granted}, read_only: [get-env]}
  broken: {command: sh, args: [-c, "echo no licence >&2; exit 3"]}
http: {allow_hosts: [%q]}
channels: {status: {url: "generic+%s"}}
skills:
  scripts: {extensions: [.sh, .cs], interpreters: {.cs: no-such-program}}
`, referenceServer("everything"), hook.Listener.Addr(), hook.URL))
	tab.Await(".tag.connected")
	tab.Await(".tag.failed")
	contains(t, tab.Text("#settings"), "no licence", "1 read-only", hook.Listener.Addr().String(), "no-such-program is not installed", "Confined, with no network")
	tab.Audit()
	tab.Click("[aria-label='Test everything']")
	tab.AwaitText("#toasts", "has listed its tools")
	tab.Click("[aria-label='Test status']")
	tab.AwaitText("#toasts", "was sent")
	equal(t, "posts", posts.Load(), 1)

	run := s.Ask("", "chat", "Get the environment variables")
	equal(t, "status", run.Status, "succeeded")
	contains(t, string(run.Steps[0].Output), "granted")
	equal(t, "the server has Signoff's token", strings.Contains(string(run.Steps[0].Output), "SIGNOFF_TOKEN"), false)
}
