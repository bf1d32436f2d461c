package config_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheSkillsSection(t *testing.T) {
	f := setUp(t, map[string]string{configFile: `
secrets: {key: {file: key.txt}}
skills:
  sources: {project-claude: false, user-agents: false, user-claude: false, user: mine, team: /srv/skills}
  tools: {read_skill: true, list_skill_directory: false}
  scripts: {extensions: [SH], interpreters: {.sh: [sh, -e], py: env/python}, timeout: 5s, max_output: 100}
  commands: {allow: [git log]}
  sandbox: {network: true, read: [env], allow_unconfined: true}
`, "data/key.txt": "a-secret"})
	o := f.load(f.loader()).Skills
	var sources []string
	for _, source := range o.Sources {
		sources = append(sources, source.Name+"="+source.Dir)
	}
	got := strings.ReplaceAll(fmt.Sprint(sources, o.ToolsOff, o.Scripts, o.Commands.Allow, o.Sandbox, o.Private), f.dir, "")
	want := "[project=/project/.signoff/skills project-agents=/project/.agents/skills user=/data/mine team=/srv/skills built-in=builtin] " +
		"[list_skill_directory] {[.sh] map[.py:[/data/env/python] .sh:[sh -e]] {5s 100}} [git log] {true [/data/env] true} [/data/config.yaml /data/key.txt]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestFaultsInTheSkillsSection(t *testing.T) {
	for section, want := range map[string]string{
		"sources: {projet: false}":        `unknown source "projet"`,
		"sources: {built-in: /srv}":       "cannot be moved",
		"sources: {user: }":               "give its folder",
		"tools: {read_skil: false}":       `unknown key "read_skil"`,
		"scripts: {extensions: ['*']}":    "is not a file extension",
		"scripts: {extensions: [.rb]}":    "warning: no interpreter is known for .rb",
		"scripts: {interpreters: {py: }}": "name the program",
		"commands: {allow: ['git *']}":    "no wildcard",
	} {
		c, _ := setUp(t, map[string]string{configFile: "skills:\n  " + section}).loader().Load()
		if got := c.Problems.Error(); !strings.Contains(got, "config.yaml:2: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %s", section, got)
		}
	}
}
