package mcp_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"signoff/agents/tool/mcp"
)

// reference finds one of the MCP project's own servers among the development dependencies.
func reference(t *testing.T, name string, args ...string) mcp.Definition {
	script, err := filepath.Abs("../../../node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")
	must(t, err)
	if _, err := os.Stat(script); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("%v; run npm ci", err)
		}
		t.Skipf("%v; run npm ci", err)
	}
	return mcp.Definition{Name: name, Command: "node", Args: append([]string{script}, args...)}
}

func TestServerEverything(t *testing.T) {
	f := start(t, reference(t, "everything"))
	for _, c := range [][3]string{
		{"echo", `{"message":"héllo"}`, "héllo"},
		{"get-sum", `{"a":2,"b":40}`, "42"},
		{"get-tiny-image", `{}`, "[image/png, "},
		{"get-structured-content", `{"location":"Chicago"}`, `{"temperature":`},
		{"get-resource-links", `{}`, "://"},
	} {
		if got := f.call("everything_"+c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s: got %s", c[0], got)
		}
	}
	if env := f.call("everything_get-env", "{}"); strings.Contains(env, "SIGNOFF") || f.Status()[0].Warnings != nil {
		t.Errorf("got %s, %v", env, f.Status()[0].Warnings)
	}
}

func TestServerFilesystem(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	def := reference(t, "filesystem", folder)
	def.Name, def.TrustHints = "fs", true
	f := start(t, def)
	f.call("fs_write_file", fmt.Sprintf(`{"path":%q,"content":"one"}`, folder+"/a.txt"))
	f.call("fs_edit_file", fmt.Sprintf(`{"path":%q,"edits":[{"oldText":"one","newText":"two"}]}`, folder+"/a.txt"))
	wantFile(t, folder+"/a.txt", "two")
	if got := f.call("fs_read_text_file", fmt.Sprintf(`{"path":%q}`, folder+"/a.txt")); got != "two" {
		t.Errorf("got %s", got)
	}
	_, err = f.try("fs_read_text_file", fmt.Sprintf(`{"path":%q}`, t.TempDir()+"/b.txt"))
	wantError(t, err, "outside allowed directories")
	if !f.tool("fs_read_text_file").ReadOnly || f.tool("fs_write_file").ReadOnly || f.Status()[0].Warnings != nil {
		t.Errorf("got %+v", f.Status())
	}
}

// onLoopback keeps the server, which would listen on every interface, to this
// machine, and has it print its port.
const onLoopback = `data:text/javascript,import {Server} from "node:net";
const listen = Server.prototype.listen;
Server.prototype.listen = function (port) { return listen.call(this, port, "127.0.0.1", () => console.log("port", this.address().port)) }`

func TestServerEverythingOverHTTPAcrossARestart(t *testing.T) {
	args, port := append([]string{"--import", onLoopback}, reference(t, "everything", "streamableHttp").Args...), "0"
	serve := func() (stop func()) {
		server := exec.Command("node", args...)
		server.Env = []string{"PORT=" + port}
		stdout, err := server.StdoutPipe()
		must(t, err)
		must(t, server.Start())
		stop = func() { _, _ = server.Process.Kill(), server.Wait() }
		t.Cleanup(stop)
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if number, found := strings.CutPrefix(lines.Text(), "port "); found {
				port = number
				return stop
			}
		}
		t.Fatal("the server did not start")
		return stop
	}
	stop := serve()
	f := start(t, mcp.Definition{Name: "everything", URL: "http://127.0.0.1:" + port + "/mcp"})
	f.call("everything_echo", `{"message":"before"}`)
	stop()
	serve()
	if got := f.call("everything_echo", `{"message":"after"}`); got != "Echo: after" {
		t.Errorf("got %s", got)
	}
}
