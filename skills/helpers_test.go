package skills_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"signoff/agents/tool"
	"signoff/skills"
)

const (
	user    = "data/skills/"
	project = "project/.signoff/skills/"
)

type fixture struct {
	*testing.T
	dir     string
	options skills.Options
}

// setUp has every default source but the built-in one.
func setUp(t *testing.T, files map[string]string) *fixture {
	f := &fixture{T: t, dir: t.TempDir()}
	sources := skills.DefaultSources(f.path("project"), f.path("data"), f.path("home"))
	f.options = skills.Options{Sources: sources[:len(sources)-1], Data: f.path("data"), Workspace: f.path("data/workspace")}
	for name, content := range files {
		f.put(name, content)
	}
	return f
}

func header(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nDo " + name + ".\n"
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// put makes a link if content starts with an arrow.
func (f *fixture) put(name, content string) {
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	if target, ok := strings.CutPrefix(content, "-> "); ok {
		f.must(os.Symlink(f.path(target), f.path(name)))
		return
	}
	f.must(os.WriteFile(f.path(name), []byte(content), 0o600))
}

func (f *fixture) open() *skills.Library { return skills.Open(f.options) }

func (f *fixture) tool(library *skills.Library, name string) *tool.Tool {
	f.Helper()
	tools := library.Tools()
	at := slices.IndexFunc(tools, func(t *tool.Tool) bool { return t.Name == name })
	if at < 0 {
		f.Fatalf("%s is off", name)
	}
	return tools[at]
}

// call takes a call through the steps that the engine does.
func (f *fixture) call(ctx context.Context, library *skills.Library, name, args string) (string, error) {
	f.Helper()
	t := f.tool(library, name)
	checked, err := t.Params.Check([]byte(args))
	f.must(err)
	call := tool.CallOf(ctx)
	if t.Prepare != nil {
		prepared, err := t.Prepare(ctx, checked)
		if err != nil {
			return "", err
		}
		checked, err = t.Params.Check(prepared.Args)
		f.must(err)
		call.Guard = prepared.Guard
	}
	out, err := t.Run(tool.WithCall(ctx, call), checked)
	return tool.Text(out), err
}

func (f *fixture) wantError(err error, want string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("got error %v, want %q", err, want)
	}
}

func names(list []*skills.Skill) string {
	var all []string
	for _, skill := range list {
		all = append(all, skill.Name)
	}
	return strings.Join(all, " ")
}
