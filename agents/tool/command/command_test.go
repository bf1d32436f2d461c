package command_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/command"
	"signoff/agents/tool/secret"
)

const (
	token  = "TOKEN-0123456789"
	params = `
text: {type: string, optional: true}
more: {type: string, optional: true}
name: {type: string, pattern: "^[a-z0-9-]+$", optional: true}
n: {type: integer, optional: true}
flag: {type: string, enum: [-v], optional: true}
list: {type: array, items: {type: string}, optional: true}`
)

type output struct {
	ExitCode       int `json:"exit_code"`
	Stdout, Stderr string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t testing.TB, dir string, def command.Definition) (*command.Command, error) {
	t.Setenv("TEST_TOKEN", token)
	secrets, err := secret.New(map[string]secret.Source{"token": {Env: "TEST_TOKEN"}, "unset": {Env: "TEST_UNSET"}})
	must(t, err)
	def.Name, def.Params = "test", spec.ParseYAML("params", []byte(params)).Root.Schema()
	return command.New(def, dir, secrets)
}

func toolOf(t testing.TB, dir string, def command.Definition) *tool.Tool {
	t.Helper()
	c, err := build(t, dir, def)
	must(t, err)
	return c.Tool()
}

func run(ctx context.Context, t *testing.T, made *tool.Tool, args string) (out output, err error) {
	raw, err := made.Run(ctx, []byte(args))
	if raw != nil {
		must(t, json.Unmarshal(raw, &out))
	}
	return out, err
}

func printing(elements ...string) command.Definition {
	return command.Definition{Command: append([]string{"printf", "<%s>"}, elements...)}
}

func shell(script string) []string { return []string{"sh", "-c", script} }

func TestSubstitution(t *testing.T) {
	for _, c := range []struct {
		def        command.Definition
		args, want string
	}{
		{printing("${{ args.text }}"), `{"text":"a b; $(echo c) ${{ secrets.token }} ${{ args.n }}","n":1}`, "<a b; $(echo c) ${{ secrets.token }} ${{ args.n }}>"},
		{printing("${{args.n}}", "${{ args.flag }}"), `{"n":-9007199254740993,"flag":"-v"}`, "<-9007199254740993><-v>"},
		{printing("a", "--text=${{ args.text }}", "${{ args.more }}", "${{ args.list }}"), `{"more":"","list":[]}`, "<a><>"},
		{printing("${{ args.list }}", "--tag=${{ args.list }}"), `{"list":["a b","c"]}`, "<a b><c><--tag=a b><--tag=c>"},
		{printing("x=${{ args.text }}", "--", "${{ args.text }}"), `{"text":"-r"}`, "<x=-r><--><-r>"},
		{printing("key=${{ secrets.token }}"), `{}`, "<key=[secret:token]>"},
	} {
		if out, err := run(t.Context(), t, toolOf(t, t.TempDir(), c.def), c.args); out.Stdout != c.want || err != nil {
			t.Errorf("%q: got %+v, %v", c.def.Command, out, err)
		}
	}
}

func TestBadValuesAreRefusedBeforeAnyoneIsAsked(t *testing.T) {
	made := toolOf(t, t.TempDir(), printing("${{ args.more }}${{ args.text }}.txt", "${{ args.list }}", "${{ args.n }}", "${{ args.name }}", "--"))
	for args, want := range map[string]string{
		`{"more":"","text":"-r"}`: "option", `{"list":["--","-r"]}`: "option", `{"list":["a\u0000"]}`: "NUL", `{"n":"-r"}`: "integer",
		`{"name":"--all"}`: "option",
	} {
		_, prepareErr := made.Prepare(t.Context(), []byte(args))
		out, runErr := made.Run(t.Context(), []byte(args))
		if prepareErr == nil || runErr == nil || out != nil || !strings.Contains(prepareErr.Error(), want) {
			t.Errorf("%s: got %v and %v", args, prepareErr, runErr)
		}
	}
}

func TestFaultyDefinitions(t *testing.T) {
	for want, def := range map[string]command.Definition{
		"command: give the program":   {},
		"args.txt is not a parameter": printing("${{ args.txt }}"),
		`no secret "key"`:             printing("${{ secrets.key }}"),
		"a placeholder is":            printing("${{ args.n + 1 }}"),
		"two lists":                   printing("${{ args.list }}${{ args.list }}"),
		"no placeholder":              {Command: []string{"${{ args.text }}"}},
		"full path":                   {Command: []string{"./run.sh"}},
		"guard: ":                     {Command: []string{"true"}, Guard: []string{"echo", "${{ args.n"}},
		"only in undo":                printing("${{ guard }}"),
		"undo: ${{ guard }} needs":    {Command: []string{"true"}, Undo: []string{"echo", "${{ guard }}"}},
		"nothing to undo":             {Command: []string{"true"}, ReadOnly: true, Undo: []string{"true"}},
		"env: ":                       {Command: []string{"true"}, Env: map[string]string{"A=B": ""}},
	} {
		if _, err := build(t, t.TempDir(), def); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEnvironmentIsClean(t *testing.T) {
	t.Setenv("LC_TIME", "C")
	made := toolOf(t, t.TempDir(), command.Definition{Command: []string{"env"}, Env: map[string]string{"KEY": "${{ secrets.token }}", "GONE": "${{ args.text }}"}})
	out, err := run(t.Context(), t, made, `{}`)
	must(t, err)
	for text, want := range map[string]bool{"PATH=": true, "LC_TIME=C": true, "KEY=[secret:token]": true, "GONE": false, "TEST_TOKEN": false} {
		if strings.Contains(out.Stdout, text) != want {
			t.Errorf("%s in %q is not %v", text, out.Stdout, want)
		}
	}
	if strings.Contains(made.Behaviour, token) || !strings.Contains(made.Behaviour, "${{ secrets.token }}") {
		t.Error(made.Behaviour)
	}
}

func TestFailureKeepsItsOutput(t *testing.T) {
	out, err := run(t.Context(), t, toolOf(t, t.TempDir(), command.Definition{Command: shell("echo a; echo bad ${{ secrets.token }} >&2; exit 3")}), `{}`)
	if out != (output{3, "a\n", "bad [secret:token]\n"}) || err == nil || err.Error() != "sh ended with exit status 3: bad [secret:token]" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestTimeLimit(t *testing.T) {
	made := toolOf(t, t.TempDir(), command.Definition{Command: []string{"sleep", "600"}, Timeout: 20 * time.Millisecond})
	if _, err := run(t.Context(), t, made, `{}`); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestStoppingKillsChildrenToo(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	made := toolOf(t, dir, command.Definition{Command: shell("sleep 20 >pipe && touch survived & wait")})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() { _, err := made.Run(ctx, nil); result <- err }()
	// The pipe opens when the child has started, and ends when it has died.
	pipe, err := os.Open(filepath.Join(dir, "pipe"))
	must(t, err)
	cancel()
	must(t, pipe.SetReadDeadline(time.Now().Add(10*time.Second)))
	_, err = io.ReadAll(pipe)
	must(t, errors.Join(err, pipe.Close()))
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestOutputIsCutWithoutHalvingASecret(t *testing.T) {
	made := toolOf(t, t.TempDir(), command.Definition{Command: shell("yes | head -c 262136; echo ${{ secrets.token }}; yes | head -c 1000000")})
	out, err := run(t.Context(), t, made, `{}`)
	if err != nil || !strings.HasSuffix(out.Stdout, "y\n\n[cut at 256 KiB: 1000009 more bytes]") {
		t.Errorf("got %q, %v", out.Stdout[max(0, len(out.Stdout)-80):], err)
	}
}

func TestPreviewAndGuardRunInTheWorkspace(t *testing.T) {
	dir := t.TempDir()
	made := toolOf(t, dir, command.Definition{Command: []string{"rm", "state"}, Guard: []string{"cat", "state"}, Preview: shell("echo to ${{ args.n }}; exit 1")})
	if _, err := made.Prepare(t.Context(), []byte(`{"n":5}`)); err == nil || !strings.HasPrefix(err.Error(), "guard: cat ended") {
		t.Errorf("a failed guard gave %v", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "state"), []byte("3\n\n"), 0o600))
	prepared, err := made.Prepare(t.Context(), []byte(`{"n":5}`))
	if err != nil || prepared.Guard != "3\n" || prepared.Preview.Text != "to 5\nPreview: sh ended with exit status 1" {
		t.Errorf("got %+v, %v", prepared, err)
	}
}

func TestTestingAnEntryRunsNothing(t *testing.T) {
	dir := t.TempDir()
	sound, err := build(t, dir, command.Definition{Command: []string{"touch", "ran", "${{ secrets.token }}"}})
	must(t, err)
	must(t, sound.Test())
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Error("the program ran")
	}
	faulty, err := build(t, dir, command.Definition{Command: []string{"true", "${{ secrets.unset }}"}, Guard: []string{"signoff-no-such-program"}})
	must(t, err)
	if err := faulty.Test(); err == nil || !strings.Contains(err.Error(), "signoff-no-such-program") || !strings.Contains(err.Error(), "TEST_UNSET") {
		t.Errorf("got %v", err)
	}
}

func FuzzElement(f *testing.F) {
	f.Add("a${{ args.text }}${{secrets.token}}${{ args.list }}")
	f.Fuzz(func(t *testing.T, element string) {
		c, err := build(t, ".", printing(element))
		if err != nil {
			return
		}
		// With no preview or guard, Prepare fills the element and starts nothing.
		if _, err := c.Tool().Prepare(t.Context(), []byte(`{"text":"${{","list":["a"]}`)); err != nil && !strings.Contains(element, "unset") {
			t.Errorf("an accepted element cannot be filled: %v", err)
		}
	})
}
