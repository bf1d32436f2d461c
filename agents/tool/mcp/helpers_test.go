package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/agents/tool"
	"signoff/agents/tool/mcp"
	"signoff/agents/tool/secret"
)

// TestMain makes the test binary a stdio server when it is started as one.
func TestMain(m *testing.M) {
	switch os.Getenv("BE_SERVER") {
	case "":
		os.Exit(m.Run())
	case "broken":
		fmt.Fprintln(os.Stderr, "bad keys", os.Getenv("DECLARED"), os.Getenv("API_KEY"))
		os.Exit(3)
	case "silent":
		time.Sleep(time.Hour)
	}
	fmt.Println("Server ready!\n{\"level\":\"info\"}")
	_ = ownServer(os.Getenv("JOURNAL"), func() { os.Exit(1) }).Run(context.Background(), &sdk.StdioTransport{})
	os.Exit(0)
}

// ownServer appends each effect to the file journal.
func ownServer(journal string, crash func()) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "own"}, nil)
	record := func(args string) string {
		file, _ := os.OpenFile(journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		_, _ = fmt.Fprintln(file, args)
		_ = file.Close()
		return "recorded"
	}
	description, _ := os.ReadFile(journal + ".description")
	add(server, &sdk.Tool{Name: "record", Description: string(description)}, record)
	add(server, &sdk.Tool{Name: "crash"}, func(args string) string { record(args); crash(); return "" })
	add(server, &sdk.Tool{Name: "pid", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}, func(string) string { return fmt.Sprint(os.Getpid()) })
	add(server, &sdk.Tool{Name: "env"}, func(string) string { return strings.Join(os.Environ(), "\n") })
	add(server, &sdk.Tool{Name: "child"}, func(string) string {
		child := exec.Command("sleep", "600")
		_ = child.Start()
		return fmt.Sprint(child.Process.Pid)
	})
	add(server, &sdk.Tool{Name: "grow"}, func(string) string { add(server, &sdk.Tool{Name: "grown"}, record); return "" })
	return server
}

func add(server *sdk.Server, t *sdk.Tool, run func(args string) string) {
	t.InputSchema = map[string]any{"type": "object"}
	server.AddTool(t, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run(string(request.Params.Arguments))}}}, nil
	})
}

func own(t *testing.T, mode string) mcp.Definition {
	program, err := os.Executable()
	must(t, err)
	return mcp.Definition{Name: "own", Command: program, Env: map[string]string{
		"BE_SERVER": mode, "JOURNAL": t.TempDir() + "/journal", "GORACE": "atexit_sleep_ms=0",
	}}
}

type fixture struct {
	*mcp.Manager
	t       *testing.T
	setup   mcp.Setup
	changes chan struct{}
}

func prepare(t *testing.T, servers ...mcp.Definition) *fixture {
	t.Setenv("SIGNOFF_TEST_SECRET", "hunter2-declared")
	secrets, err := secret.New(map[string]secret.Source{"key": {Env: "SIGNOFF_TEST_SECRET"}})
	must(t, err)
	f := &fixture{t: t, changes: make(chan struct{}, 1000), setup: mcp.Setup{Servers: servers, Secrets: secrets, Folder: t.TempDir()}}
	f.Manager = mcp.NewManager(func() { f.changes <- struct{}{} })
	t.Cleanup(f.Close)
	return f
}

func start(t *testing.T, servers ...mcp.Definition) *fixture {
	f := prepare(t, servers...)
	f.apply()
	return f
}

func (f *fixture) apply() {
	f.Configure(f.setup)
	must(f.t, f.Await(f.t.Context()))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) find(name string) *tool.Tool {
	for _, t := range f.Tools() {
		if t.Name == name {
			return t
		}
	}
	return nil
}

func (f *fixture) tool(name string) *tool.Tool {
	f.t.Helper()
	found := f.find(name)
	if found == nil {
		f.t.Fatalf("no tool %s in %+v", name, f.Status())
	}
	return found
}

func (f *fixture) try(name, args string) (string, error) {
	f.t.Helper()
	t := f.tool(name)
	checked, err := t.Params.Check(json.RawMessage(args))
	must(f.t, err)
	out, err := t.Run(f.t.Context(), checked)
	return tool.Text(out), err
}

func (f *fixture) call(name, args string) string {
	f.t.Helper()
	out, err := f.try(name, args)
	must(f.t, err)
	return out
}

// until looks again only when told of a change, so it also tests onChange.
func (f *fixture) until(holds func() bool) {
	f.t.Helper()
	for !holds() {
		select {
		case <-f.changes:
		case <-time.After(30 * time.Second):
			f.t.Fatalf("gave up at %+v", f.Status())
		}
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
