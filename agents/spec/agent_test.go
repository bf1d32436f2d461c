package spec_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"signoff/agents/spec"
)

const scaler = `description: Sizes a deployment.
input:
  service: {type: string, quoted: true}
  id: {type: integer, default: 9007199254740993}
  area: {type: string, optional: true, filter: true, enum: [1.10, eu]}
prompt: |
  You look after {{service}}.
  Its id is {{id}}.
tools:
  - scale
  - read_file
model: ollama:llama3.1:8b
mode: plan
`

func mustParse(t *testing.T, text string) *spec.Agent {
	t.Helper()
	agent, err := spec.ParseAgent("agents/scaler.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func TestAgentFileHoweverItIsSaved(t *testing.T) {
	for _, text := range []string{scaler, "\ufeff" + strings.ReplaceAll(scaler, "\n", "\r\n"), scaler + "\n# end\n---\n"} {
		a := mustParse(t, text)
		if a.Name != "scaler" || a.Mode != "plan" || a.Model != "ollama:llama3.1:8b" || a.Output != nil ||
			!slices.Equal(a.Tools, []string{"scale", "read_file"}) || a.ToolLine("read_file") != 11 || a.ModelLine() != 12 {
			t.Errorf("got %+v", a)
		}
		const offered = `{"type":"object","properties":{"service":{"type":"string"},"id":{"type":"integer","default":9007199254740993},` +
			`"area":{"type":"string","enum":["1.10","eu"]}},"required":["service"],"additionalProperties":false}`
		if got := string(a.Input.Offered()); got != offered {
			t.Errorf("offered %s", got)
		}
		if fields := a.Input.Fields(map[string]any{}); !fields[0].Quoted || !fields[2].Filter {
			t.Errorf("marks are lost: %+v", fields)
		}
	}
}

func TestStoredAgentRendersTheSame(t *testing.T) {
	stored, err := json.Marshal(mustParse(t, scaler))
	if err != nil {
		t.Fatal(err)
	}
	var a spec.Agent
	if err := json.Unmarshal(stored, &a); err != nil {
		t.Fatal(err)
	}
	if got, err := a.Render([]byte(`{"service":"web"}`), spec.Asker{}); got != "You look after web.\nIts id is 9007199254740993.\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := a.Render(nil, spec.Asker{}); err == nil || !strings.Contains(err.Error(), "service") {
		t.Errorf("missing input gave %v", err)
	}
}

const everyInput = `input:
  log: {type: string}
  n: {type: integer}
  none: {type: string, optional: true}
  map: {type: object}
  rows: {type: array, items: {type: object, properties: {name: {type: string}}}}
`

func TestRender(t *testing.T) {
	const input = `{"log":"<a href='x'>&{{n}}","n":0,"map":{"<k>":18446744073709551615},"rows":[{"name":"A&B"},{"name":"C"}]}`
	for prompt, want := range map[string]string{
		"é {{log}}|{{{log}}}| {{~& log ~}} |":                        "é <a href='x'>&{{n}}|<a href='x'>&{{n}}|<a href='x'>&{{n}}|",
		"{{#if n}}some{{else if none}}x{{else}}{{n}}{{none}}{{/if}}": "0",
		"{{#each rows}}{{@index}}={{name}}/{{../n}} {{/each}}":       "0=A&B/0 1=C/0 ",
		"{{#each rows as |row|}}{{row.name}}{{@root.n}}{{/each}}":    "A&B0C0",
		"{{#each map}}{{@key}}={{this}}{{/each}}":                    "<k>=18446744073709551615",
		"{{rows}} {{rows.length}} {{rows.[1].name}}":                 `[{"name":"A&B"},{"name":"C"}] 2 C`,
		`{{lookup rows.[0] "name"}} \{{n}} {{! note }}`:              "A&B {{n}} ",
	} {
		got, err := mustParse(t, everyInput+fmt.Sprintf("prompt: %q", prompt)).Render([]byte(input), spec.Asker{})
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", prompt, got, err, want)
		}
	}
}

func TestProblemsNameLineCauseAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"":                                        ":1: prompt is missing",
		"- a":                                     ":1: this must be a mapping",
		"prompt: a\nTool: [x]":                    `:2: unknown key "Tool"; did you mean "tools"?`,
		"prompt: a\ntools: x":                     ":2: tools must be a list",
		"prompt: a\nprompt: b":                    ":2: ",
		"prompt: a\ntools: [x":                    ":2: this is not valid YAML",
		"prompt: {{x}}":                           "quote",
		"prompt: a\n---\nprompt: b":               ":3: a second YAML document",
		"prompt: a\nmode: auto":                   ":2: mode must be chat or plan",
		"prompt: a\nmodel: mistral":               ":2: model must be SERVER:NAME",
		"\xff\xfep\x00":                           "save it as UTF-8",
		"prompt: |\n  a\n  {{who}}":               ":3: the prompt uses {{who}}",
		"prompt: |\n  a\n  {{#if}\n":              ":3: the prompt is not valid Handlebars",
		"prompt: a {{> other}}":                   "partial",
		"prompt: a {{upper 1}}":                   "unknown helper",
		"prompt: a\ninput: {a: string}":           ":2: a must be a schema",
		"prompt: a\ninput: {a: {type: strng}}":    `did you mean "string"?`,
		"prompt: a\ninput: {a: {minimun: 1}}":     `did you mean "minimum"?`,
		"prompt: a\ninput: {a: {required: true}}": "optional: true",
		"prompt: a\ninput: {a: {maximum: 9007199254740993}}":          "2^53",
		"prompt: a\ninput:\n  a: {pattern: '('}":                      ":3: a: its pattern or default",
		"prompt: a\ninput:\n  a: {type: integer, default: x}":         ":3: a: its pattern or default",
		everyInput + "prompt: a {{#each rows}}{{nme}}{{/each}}":       `did you mean "name"?`,
		everyInput + "prompt: a {{#if n}}{{else}}{{log.size}}{{/if}}": "{{log.size}}",
	} {
		if agent, err := spec.ParseAgent("a.yaml", []byte(text)); agent != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestOneBadFileDoesNotStopTheOthers(t *testing.T) {
	good := &fstest.MapFile{Data: []byte("prompt: Help.")}
	folder := fstest.MapFS{
		"d/a.yaml": good, "d/a.yml": good, "d/b.YML": good, "d/.#a.yaml": good, "d/a.yaml~": good, "d/my agent.yaml": good,
		"d/c.yaml": {Data: []byte("promt: x")}, "d/pipe.yaml": {Mode: fs.ModeNamedPipe},
	}
	agents, problems := spec.LoadAgents(folder, "d", "mine")
	var files []string
	for _, p := range problems {
		files = append(files, p.File)
	}
	if len(agents) != 2 || agents[1].Source != "mine/b.YML" || !slices.Equal(files, []string{"mine/a.yml", "mine/c.yaml", "mine/my agent.yaml", "mine/pipe.yaml"}) {
		t.Errorf("got %+v and %v", agents, problems)
	}
	if agents, _ := spec.LoadAgents(folder, "d", spec.BuiltIn); agents[0].Source != "built-in" {
		t.Error(agents[0].Source)
	}
	if agents, problems := spec.LoadAgents(folder, "absent", "mine"); agents != nil || problems != nil {
		t.Errorf("got %v and %v", agents, problems)
	}
}

func FuzzParseAgent(f *testing.F) {
	f.Add(scaler)
	f.Add(everyInput + "prompt: a {{#each rows as |r|}}{{r.name}}{{/each}}")
	f.Add("prompt: &p x\noutput: {a: &s {type: string}, b: {<<: *s, title: *p}}")
	f.Fuzz(func(t *testing.T, text string) {
		agent, err := spec.ParseAgent("a.yaml", []byte(text))
		if (agent == nil) == (err == nil) {
			t.Fatalf("got %v and %v", agent, err)
		}
		if _, err := json.Marshal(agent); err != nil {
			t.Fatalf("an accepted agent cannot be stored: %v", err)
		}
	})
}
