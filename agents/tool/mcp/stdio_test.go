package mcp_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"signoff/agents/tool"
	"signoff/agents/tool/mcp"
)

func (f *fixture) kill() {
	pid, err := strconv.Atoi(f.call("own_pid", "{}"))
	must(f.t, err)
	must(f.t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestToolsAskUnlessTheOperatorSaysOtherwise(t *testing.T) {
	plain, trusted, marked := own(t, "good"), own(t, "good"), own(t, "good")
	trusted.Name, trusted.TrustHints = "trusted", true
	marked.Name, marked.ReadOnly, marked.Exclude = "my marked", []string{"en*"}, []string{"crash"}
	f := start(t, plain, trusted, marked)
	for name, want := range map[string]bool{"own_pid": false, "trusted_pid": true, "trusted_record": false, "my_marked_env": true, "my_marked_pid": false} {
		if f.tool(name).Repeatable() != want {
			t.Errorf("%s: read-only should be %v", name, want)
		}
	}
	if f.find("my_marked_crash") != nil || len(f.changes) == 0 || !strings.Contains(f.Status()[0].Output, "Server ready!") {
		t.Errorf("got %+v after %d changes", f.Status(), len(f.changes))
	}
}

func TestServerGetsOnlyItsEnvironment(t *testing.T) {
	t.Setenv("PRIVATE", "private")
	t.Setenv("PASSED", "${{ secrets.key }}")
	def := own(t, "good")
	def.Env["A"], def.Env["B"], def.Env["API_KEY"] = "${{ secrets.key }}", "${PASSED} ${env:UNSET:-else}", "pasted-literal"
	env := start(t, def).call("own_env", "{}")
	for _, want := range []string{"A=[secret:key]", "B=${{ secrets.key }} else", "API_KEY=[secret:API_KEY]", "PATH="} {
		if !strings.Contains(env, want) {
			t.Errorf("%s lacks %s", env, want)
		}
	}
	if strings.Contains(env, "PRIVATE") || strings.Contains(env, "SIGNOFF") {
		t.Errorf("got %s", env)
	}
}

func TestBrokenServersSayWhyAndStopNoOther(t *testing.T) {
	broken := own(t, "broken")
	broken.Name, broken.Env["DECLARED"], broken.Env["API_KEY"] = "broken", "${{ secrets.key }}", "pasted-literal"
	f := start(t, broken, mcp.Definition{Name: "missing", Command: "no-such-program"}, mcp.Definition{Name: "unset", Command: "${NO_SUCH_VARIABLE}"},
		mcp.Definition{Name: "off", Command: "x", Disabled: true}, own(t, "good"))
	if got := f.Status(); got[0].State != mcp.Failed || got[0].Output != "bad keys [secret:key] [secret:API_KEY]" || got[3].State != mcp.Disabled {
		t.Errorf("got %+v", got)
	}
	for name, want := range map[string]string{
		"broken": "exit status 3", "missing": "cannot run no-such-program", "unset": "NO_SUCH_VARIABLE is not set", "off": "turned off", "other": "no MCP server",
	} {
		wantError(t, f.Test(t.Context(), name), want)
	}
	must(t, f.Test(t.Context(), "own"))
}

func TestSilentServerHoldsNothingUp(t *testing.T) {
	silent := own(t, "silent")
	silent.Name = "silent"
	f := prepare(t, silent, own(t, "good"))
	f.Configure(f.setup)
	f.until(func() bool { return f.find("own_pid") != nil })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Await(ctx); err == nil || f.Status()[0].State != mcp.Connecting {
		t.Errorf("got %v, %+v", err, f.Status())
	}
}

func TestCallAfterARestartRunsOnce(t *testing.T) {
	def := own(t, "good")
	f := start(t, def)
	approved := f.tool("own_record")
	f.kill()
	_, err := approved.Run(t.Context(), []byte(`{"id":9007199254740993}`))
	must(t, err)
	wantFile(t, def.Env["JOURNAL"], "{\"id\":9007199254740993}\n")
	if f.tool("own_record").Behaviour != approved.Behaviour {
		t.Error("the restart would make an approval lapse")
	}
}

func TestToolThatChangedInARestartIsNotCalled(t *testing.T) {
	def := own(t, "good")
	f := start(t, def)
	approved := f.tool("own_record")
	must(t, os.WriteFile(def.Env["JOURNAL"]+".description", []byte("Now deletes."), 0o600))
	f.kill()
	_, err := approved.Run(t.Context(), []byte(`{}`))
	wantError(t, err, "has changed or withdrawn record")
	wantFile(t, def.Env["JOURNAL"], "")
}

func TestCrashInACallIsUnknownAndTheServerComesBack(t *testing.T) {
	def := own(t, "good")
	f := start(t, def)
	if _, err := f.try("own_crash", "{}"); !errors.Is(err, tool.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	f.until(func() bool { return f.Status()[0].State == mcp.Failed })
	f.tool("own_record")
	f.until(func() bool { return f.Status()[0].State == mcp.Connected })
	wantFile(t, def.Env["JOURNAL"], "{}\n")
}

func TestNewToolsAreNoticed(t *testing.T) {
	f := start(t, own(t, "good"))
	f.call("own_grow", "{}")
	f.until(func() bool { return f.find("own_grown") != nil })
}

func TestConfigureTouchesOnlyWhatChanged(t *testing.T) {
	f := start(t, own(t, "good"))
	first := f.call("own_pid", "{}")
	f.setup.Reserved = []string{"own_env"}
	f.apply()
	if f.call("own_pid", "{}") != first || f.find("own_env") != nil || len(f.Status()[0].Warnings) != 1 {
		t.Errorf("got %+v", f.Status())
	}
	f.setup.Servers = []mcp.Definition{own(t, "good")}
	f.apply()
	second, child := f.call("own_pid", "{}"), f.call("own_child", "{}")
	if second == first || alive(first) || !alive(child) {
		t.Errorf("process %s was not replaced", first)
	}
	f.setup.Servers = nil
	f.apply()
	f.Close()
	if f.Tools() != nil || alive(second) || alive(child) {
		t.Error("the server or its child is left")
	}
}

func alive(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}
