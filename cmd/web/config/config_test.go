package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"signoff/agents/policy"
	"signoff/agents/spec"
	workspace "signoff/agents/tool/files"
	"signoff/cmd/web/config"
)

const (
	configFile    = "data/config.yaml"
	projectAgents = "project/.signoff/agents/"
)

type fixture struct {
	*testing.T
	dir     string
	options config.Options
}

func setUp(t *testing.T, files map[string]string) *fixture {
	f := &fixture{T: t, dir: t.TempDir()}
	f.options = config.Options{
		Data: f.path("data"), Project: f.path("project"), Workspace: f.path("data/workspace"), BuiltInTools: new(workspace.Workspace).Tools()[:1],
		BuiltInAgents: []*spec.Agent{{Name: "assistant", Prompt: "built-in", Source: spec.BuiltIn}},
	}
	for name, content := range files {
		f.put(name, content)
	}
	return f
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
		f.must(os.Symlink(target, f.path(name)))
		return
	}
	f.must(os.WriteFile(f.path(name), []byte(content), 0o600))
}

func (f *fixture) loader() *config.Loader {
	loader, err := config.NewLoader(f.options)
	f.must(err)
	return loader
}

func (f *fixture) load(loader *config.Loader) *config.Config {
	f.Helper()
	c, err := loader.Load()
	f.must(err)
	return c
}

func agentsOf(c *config.Config) string {
	var agents []string
	for _, a := range c.Agents {
		agents = append(agents, strings.TrimSpace(a.Name+"="+a.Prompt+" "+a.Model))
	}
	return strings.Join(agents, ", ")
}

func denies(c *config.Config) bool {
	return c.Policy.Decide(policy.Call{Tool: "read_file", ReadOnly: true}).Action == policy.Deny
}

func TestEverySection(t *testing.T) {
	f := setUp(t, map[string]string{"data/key": "hunter2\n", "data/workspace/a": "", configFile: `
secrets: {key: {file: key}}
models:
  gateway: {api: openai, url: "http://127.0.0.1:4000/v1", key: "${{ secrets.key }}"}
  ollama: {context: 8192, concurrency: 2, repairs: false, params: {think: low}}
tools:
  scale:
    description: Set a deployment's replica count.
    params:
      name: {type: string, pattern: "^[a-z][a-z0-9-]*$", quoted: true}
      replicas: {type: integer, minimum: 0, default: 2}
    command: [echo, 0755, "deploy/${{ args.name }}", "--replicas=${{ args.replicas }}", "${{ secrets.key }}"]
    idempotent: true
    timeout: 5s
    env: {LEVEL: 3}
    guard: [ls]
policy:
  - {tool: scale, when: "args.replicas == 0", action: deny}
`})
	c := f.load(f.loader())
	models := []config.Model{
		{Name: "gateway", API: "openai", URL: "http://127.0.0.1:4000/v1", Key: "${{ secrets.key }}"},
		{
			Name: "ollama", API: "ollama", Context: 8192, Concurrency: 2,
			Repairs: new(false), Params: map[string]any{"think": "low"},
		},
	}
	if c.Problems != nil || !reflect.DeepEqual(c.Models, models) ||
		!c.Tools[0].Idempotent || c.Tools[0].Timeout.Seconds() != 5 {
		t.Fatalf("got %+v", c)
	}
	out, err := c.Tools[0].Run(t.Context(), []byte(`{"name":"web"}`))
	if string(out) != `{"exit_code":0,"stdout":"0755 deploy/web --replicas=2 [secret:key]\n","stderr":""}` || err != nil {
		t.Errorf("got %s, %v", out, err)
	}
	if got := c.Policy.Decide(policy.Call{Tool: "scale", Args: []byte(`{"replicas":0}`)}); got.Action != policy.Deny {
		t.Errorf("got %+v", got)
	}
}

func TestHostedServersNeedNoURLAndTheNameAnthropicIsFree(t *testing.T) {
	for _, entry := range []string{
		"claude: {api: anthropic}", "anthropic: {concurrency: 8}", "gpt: {api: openai-responses}",
		"openai: {api: openai-responses}", "anthropic: {api: openai, url: 'http://127.0.0.1/v1'}",
		"anthropic: {pool: [ollama]}",
	} {
		f := setUp(t, map[string]string{configFile: "models:\n  " + entry})
		if c := f.load(f.loader()); c.Problems != nil {
			t.Errorf("%s gave %v", entry, c.Problems)
		}
	}
}

func TestOnlyANamedFileMustExist(t *testing.T) {
	f := setUp(t, nil)
	if c := f.load(f.loader()); c.Problems != nil || agentsOf(c) != "assistant=built-in" {
		t.Errorf("got %+v", c)
	}
	f.options.File = f.path("mine.yaml")
	if _, err := f.loader().Load(); err == nil || !strings.Contains(err.Error(), "mine.yaml:1: the configuration cannot be read") {
		t.Errorf("got %v", err)
	}
}

func TestProblemsInTheConfiguration(t *testing.T) {
	for text, want := range map[string]string{
		"polcy: []": `:1: unknown key "polcy"; did you mean "policy"?`,
		"policy:\n- {tool: read_file, action: allow, approvers: 2}": ":2: approvers, expires and self_approval belong",
		"policy:\n- {tool: read_file, action: ask, expires: soon}":  ":2: expires must be a length of time",
		"policy:\n- {tool: read_file, action: deny, when: 'a =='}":  ":2: when: ",
		"policy:\n- {tool: read_fil, action: deny}":                 ":2: warning: this rule has no effect",
		"tools:\n  a:\n    command: [x]\n    undo: [./y]":           `:4: tool a: undo: ./y`,
		"tools:\n  a:\n    command: [x]\n    timeout: 30":           ":4: timeout must be a length of time",
		"tools:\n  a:\n    command: [x]\n    read_only: yes":        ":4: read_only must be true or false",
		"tools:\n  a:\n    command: [x, '${{ args.b }}']":           ":3: tool a: command: args.b is not a parameter",
		"tools:\n  a:\n    command: git status":                     ":3: command must be a list",
		"tools:\n  read_file: {command: [cat]}":                     ":2: read_file is a built-in tool",
		"tools:\n  a b: {command: [cat]}":                           ":2: tool a b: tool name",
		"secrets:\n  a: {env: A, file: a}":                          ":2: secret a: give either env or file",
		"secrets:\n  a: {env: SIGNOFF_TEST_UNSET}":                  ":2: warning: secret a",
		"secrets:\n  a: {file: workspace/key}":                      "holds the file of secret a",
		"models:\n  a: {api: other, url: 'http://127.0.0.1'}":       ":2: server a: api must be",
		"models:\n  a: {api: openai}":                               ":2: server a: url must",
		"models:\n  ollama: {api: openai}":                          ":2: ollama is the built-in server",
		"models:\n  ollama: {params: {stream: false}}":              ":2: params: Signoff sets stream itself",
		"models:\n  ollama: {params: {options: {num_ctx: 9}}}":      ":2: params: set the window with context",
		"models:\n  ollama: {params: low}":                          ":2: params must be a mapping",
		"models:\n  openai: {api: anthropic}":                       ":2: openai is the built-in server",
		"models:\n  a: {api: anthropic, url: nowhere}":              ":2: server a: url must",
		"models:\n  ollama: {concurrency: 0}":                       ":2: concurrency must be a whole number",
		"models:\n  openai:\n    key: ${{ secrets.a }}":             `:3: key: there is no secret "a"`,
	} {
		c, err := setUp(t, map[string]string{configFile: text}).loader().Load()
		if !strings.Contains(c.Problems.Error(), want) || (err == nil) != strings.Contains(want, "warning") {
			t.Errorf("%q: got %v and %v, want %q", text, c.Problems, err, want)
		}
	}
}

func TestAProjectReplacesAgentsOnlyOnceTrusted(t *testing.T) {
	f := setUp(t, map[string]string{
		"data/agents/assistant.yaml": "prompt: data", "link": "-> project",
		projectAgents + "assistant.yaml": "prompt: project", projectAgents + "new.yaml": "prompt: project\nmodel: openai:big",
	})
	loader := f.loader()
	c := f.load(loader)
	if agentsOf(c) != "assistant=data, new=project" || len(c.Problems) != 2 || c.Problems.Err() != nil || c.Problems[1].Line != 2 {
		t.Errorf("got %s and %v", agentsOf(c), c.Problems)
	}
	f.put(configFile, "trusted_projects: [../link/]")
	if c := f.load(loader); agentsOf(c) != "assistant=project, new=project openai:big" || c.Problems != nil {
		t.Errorf("got %s and %v", agentsOf(c), c.Problems)
	}
}

func TestStartingInTheHomeFolder(t *testing.T) {
	f := setUp(t, map[string]string{projectAgents + "assistant.yaml": "prompt: mine"})
	f.options.Data, f.options.Workspace = f.path("project/.signoff"), f.path("project/.signoff/workspace")
	loader := f.loader()
	if c := f.load(loader); agentsOf(c) != "assistant=mine" || c.Problems != nil {
		t.Errorf("got %s and %v", agentsOf(c), c.Problems)
	}
	f.must(loader.CheckWorkspace())
}

func TestAnAgentWithUnknownNamesIsLeftOut(t *testing.T) {
	f := setUp(t, map[string]string{"data/agents/a.yaml": "prompt: a\ntools:\n- read_file\n- red_file\nmodel: llama3.1:8b"})
	c := f.load(f.loader())
	for _, want := range []string{`a.yaml:4: unknown tool "red_file"; did you mean "read_file"?`, `a.yaml:5: unknown model server "llama3.1"`} {
		if !strings.Contains(c.Problems.Error(), want) || len(c.Agents) != 1 {
			t.Errorf("got %s and %v, want %s", agentsOf(c), c.Problems, want)
		}
	}
}

func TestBrokenFilesKeepTheirLastGoodVersion(t *testing.T) {
	f := setUp(t, map[string]string{configFile: "policy: [{tool: '*', action: deny}]", "data/agents/a.yaml": "prompt: one", "data/agents/b.yaml": "prompt: one"})
	loader := f.loader()
	f.load(loader)
	f.put(configFile, "policy: [")
	f.put("data/agents/a.yaml", "promt: two")
	f.put("data/agents/b.yaml", "prompt: two")
	for range 2 {
		if c := f.load(loader); !denies(c) || agentsOf(c) != "a=one, assistant=built-in, b=two" || len(c.Problems) != 2 {
			t.Errorf("got %s and %v", agentsOf(c), c.Problems)
		}
	}
	f.put(configFile, "")
	f.must(os.Remove(f.path("data/agents/a.yaml")))
	if c := f.load(loader); denies(c) || agentsOf(c) != "assistant=built-in, b=two" || c.Problems != nil {
		t.Errorf("got %s and %v", agentsOf(c), c.Problems)
	}
}

func TestCheckWorkspace(t *testing.T) {
	for _, c := range []struct {
		workspace string
		files     map[string]string
		want      string
	}{
		{"data/workspace", nil, ""},
		{"project/docs", nil, ""},
		{"dat", nil, ""},
		{"loop", map[string]string{"loop": "-> loop"}, ""},
		{".", nil, "the data folder"},
		{"w", map[string]string{"w": "-> data"}, "the data folder"},
		{"project", nil, "the project's definitions"},
		{"data/agents/w", nil, "lies inside"},
		{"w", map[string]string{"w": "-> project/.signoff/skills/w"}, "lies inside"},
		{"w", map[string]string{configFile: "-> ../w/not-yet.yaml"}, "the configuration"},
		{"w", map[string]string{configFile: "-> ../w/hop", "w/hop": "-> ../real.yaml"}, "the configuration"},
		{"w", map[string]string{"data/agents": "-> ../w/agents"}, "the agents folder"},
		{"w", map[string]string{projectAgents + "a.yaml": "-> ../../../w/a.yaml"}, "the definition"},
	} {
		f := setUp(t, c.files)
		f.options.Workspace = f.path(c.workspace)
		if err := f.loader().CheckWorkspace(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %v: got %v, want %q", c.workspace, c.files, err, c.want)
		}
	}
}
