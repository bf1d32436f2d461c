package skills_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/sandbox"
	"signoff/skills"
)

const (
	execute = "execute_skill_script"
	runArgs = `{"name":"job","path":"run.sh"}`
)

type outcome struct {
	ExitCode       int `json:"exit_code"`
	Stdout, Stderr string
	Files          []string
}

func withScript(t *testing.T, script string) *fixture {
	f := setUp(t, map[string]string{user + "job/SKILL.md": header("job", "x"), user + "job/run.sh": script, "data/token": "secret", "data/workspace/in.txt": "input"})
	f.options.Scripts.Extensions = []string{".sh", ".py", ".js"}
	if err := f.options.CheckRunning(); err != nil {
		t.Skip(err)
	}
	return f
}

func (f *fixture) run(ctx context.Context, name, args string) (out outcome, err error) {
	f.Helper()
	text, err := f.call(ctx, f.open(), name, args)
	if text != "" {
		f.must(json.Unmarshal([]byte(text), &out))
	}
	return out, err
}

func TestRunningIsOffUntilListedAndConfined(t *testing.T) {
	f := setUp(t, nil)
	asks := func() bool {
		return slices.ContainsFunc(f.open().Tools(), func(t *tool.Tool) bool { return !t.ReadOnly })
	}
	if asks() {
		t.Error("a tool that runs programs is on by default")
	}
	f.options.Commands.Allow = []string{"ls"}
	if asks() != (sandbox.Available() == nil) {
		t.Errorf("commands are on: %v; confinement: %v", asks(), sandbox.Available())
	}
	if f.options.Sandbox.AllowUnconfined = true; !asks() {
		t.Error("commands are still off")
	}
}

func TestScriptReadsItsSkillAndWritesTheWorkspace(t *testing.T) {
	t.Setenv("SIGNOFF_TOKEN", "secret")
	f := withScript(t, `head -qc5 SKILL.md "$1" "$2"; echo "|$4|$SIGNOFF_TOKEN"; echo x >"${3#--out=}"; echo y >$TMPDIR/t; cat ../../token; echo z >own; exit 3`)
	ctx := tool.WithCall(t.Context(), tool.Call{Attachments: fstest.MapFS{"a.txt": {Data: []byte("given")}}})
	out, err := f.run(ctx, execute, `{"name":"job","path":"./run.sh","args":["in.txt","attachments/a.txt","--out=$WORKSPACE/out.txt","a; b"]}`)
	if out.ExitCode != 3 || out.Stdout != "---\nninputgiven|a; b|\n" || !slices.Equal(out.Files, []string{"out.txt"}) || strings.Count(out.Stderr, "\n") != 2 {
		t.Errorf("got %+v", out)
	}
	f.wantError(err, "run.sh ended with exit status 3")
}

func TestApprovalLapsesWhenAnyFileChanges(t *testing.T) {
	for _, file := range []string{"run.sh", "helper.sh", "new.sh"} {
		f := withScript(t, `touch $WORKSPACE/ran`)
		f.put(user+"job/helper.sh", "a")
		script := f.tool(f.open(), execute)
		approved, err := script.Prepare(t.Context(), []byte(runArgs))
		f.must(err)
		if again, _ := script.Prepare(t.Context(), approved.Args); again.Guard != approved.Guard || !strings.HasSuffix(approved.Preview.Text, "\ntouch $WORKSPACE/ran") {
			t.Errorf("got %+v, then %+v", approved, again)
		}
		f.put(user+"job/"+file, "b")
		out, err := script.Run(tool.WithCall(t.Context(), tool.Call{Guard: approved.Guard}), approved.Args)
		f.wantError(err, "has changed")
		if _, err := os.Stat(f.path("data/workspace/ran")); err == nil || out != nil {
			t.Errorf("it ran after %s changed", file)
		}
	}
}

func TestLimits(t *testing.T) {
	f := withScript(t, "yes | head -c 60000")
	if out, err := f.run(t.Context(), execute, runArgs); err != nil || !strings.HasSuffix(out.Stdout, "[cut at 50 KiB: 8800 more bytes]") || out.Files == nil {
		t.Errorf("got %d bytes, %v", len(out.Stdout), err)
	}
	f.put(user+"job/run.sh", "sleep 600")
	f.options.Scripts.Timeout = 50 * time.Millisecond
	if _, err := f.run(t.Context(), execute, runArgs); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestNothingIsLeftRunning(t *testing.T) {
	f := withScript(t, "exec >$WORKSPACE/pipe 2>&1; sleep 30 &")
	f.must(syscall.Mkfifo(f.path("data/workspace/pipe"), 0o600))
	pipe, err := os.OpenFile(f.path("data/workspace/pipe"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	f.must(err)
	_, err = f.run(t.Context(), execute, runArgs)
	f.must(errors.Join(err, pipe.SetReadDeadline(time.Now().Add(10*time.Second))))
	_, err = io.ReadAll(pipe) // it ends when the child has died
	f.must(errors.Join(err, pipe.Close()))
}

func TestInterpreters(t *testing.T) {
	f := withScript(t, "")
	for extension, source := range map[string]string{
		".py": "import asyncio, ssl, subprocess; asyncio.run(asyncio.sleep(0)); subprocess.run(['echo', 'hi'])",
		".js": "process.stdout.write(require('child_process').execFileSync('echo', ['hi']))",
	} {
		f.put(user+"job/a"+extension, source)
		if _, err := f.options.Interpreter(extension); err != nil {
			t.Log(err)
		} else if out, err := f.run(t.Context(), execute, `{"name":"job","path":"a`+extension+`"}`); err != nil || out.Stdout != "hi\n" {
			t.Errorf("%s: got %+v, %v", extension, out, err)
		}
	}
	_, err := f.run(t.Context(), execute, `{"name":"job","path":"SKILL.md"}`)
	f.wantError(err, "allows only .sh, .py, .js")

	f.options.Scripts.Interpreters = map[string][]string{".sh": {f.path("tools/own"), "${{ script }}", "--"}}
	_, err = f.run(t.Context(), execute, runArgs)
	f.wantError(err, "tools/own is not installed")
	f.put("tools/own", "#!/bin/sh\necho ${1##*/} $2")
	f.must(os.Chmod(f.path("tools/own"), 0o700))
	_, err = f.run(t.Context(), execute, runArgs)
	f.wantError(err, "skills.sandbox.read")
	f.options.Sandbox.Read = []string{f.path("tools")}
	if out, err := f.run(t.Context(), execute, runArgs); err != nil || out.Stdout != "run.sh --\n" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestCommandsMatchEveryAllowedWord(t *testing.T) {
	f := withScript(t, "")
	f.options.Commands.Allow = []string{"ls -1"}
	for command, allowed := range map[string]bool{
		`["ls","-1","SKILL.md"]`: true, `["ls -1 SKILL.md"]`: true,
		`["ls"]`: false, `["ls","-1a"]`: false, `["./ls","-1"]`: false, `["ls -1 ; id"]`: false, `[]`: false,
	} {
		out, err := f.run(t.Context(), "run_skill_command", `{"name":"job","command":`+command+`}`)
		if !allowed {
			f.wantError(err, "not allowed")
		} else if err != nil || out.Stdout != "SKILL.md\n" {
			t.Errorf("%s: got %+v, %v", command, out, err)
		}
	}
}

func TestBuiltInSkills(t *testing.T) {
	f := withScript(t, "")
	f.options.Sources = skills.DefaultSources("", "", "")
	if s := f.open().Snapshot(); names(s.Skills) != "csv-summary incident-review meeting-notes" || len(s.Report()) > 0 {
		t.Fatalf("got %s, %v", names(s.Skills), s.Report())
	}
	if _, err := f.options.Interpreter(".py"); err != nil {
		t.Skip(err)
	}
	f.put("data/workspace/sales.csv", "\ufeffcity;amount;mixed\r\nOslo;0.1;1\r\n\r\nOslo;0.2;1,5\r\nRome;;2\r\n")
	for _, saved := range []string{"sales-summary.md", "sales-summary-2.md"} {
		out, err := f.run(t.Context(), execute, `{"name":"csv-summary","path":"scripts/summarize.py","args":["sales.csv"]}`)
		f.must(err)
		for _, want := range []string{"3 rows and 3 columns", "- city: text, 2 distinct, most often 'Oslo' (2)", "total 0.3, mean 0.15, lowest 0.1, highest 0.2; 1 empty", "'1,5' is not"} {
			if !strings.Contains(out.Stdout, want) || !slices.Equal(out.Files, []string{saved}) {
				t.Errorf("got %+v, want %q in %s", out, want, saved)
			}
		}
	}
}
