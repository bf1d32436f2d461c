package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
)

// fenced matches a block of code, and gives its language and its text.
var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

var configuration = regexp.MustCompile(`\A(#.*\n)*(secrets|models|tools|mcp_servers|http|channels|skills|policy|oidc|notifications|retention|prometheus):`)

// try checks a block that is no script, or saves it where the page's check and script will find it.
func (r *reader) try(language, text string) {
	first, _, _ := strings.Cut(text, "\n")
	switch kind := language + " " + first; {
	case strings.HasPrefix(kind, "yaml # .signoff/"):
		r.save(strings.TrimPrefix(first, "# "), text)
	case strings.HasPrefix(kind, "yaml request:"):
		r.save("tasks/example.yaml", text)
	case language == "yaml" && configuration.MatchString(text):
		finish(r.t, r.Command("check", "--files-only", "--config", r.save("example.yaml", text)), "").want(r.t, 0)
	case kind == "yaml # alertmanager.yml":
		if _, err := exec.LookPath("amtool"); err == nil {
			finish(r.t, exec.Command("amtool", "check-config", r.save("alertmanager.yml", text)), "").want(r.t, 0)
		}
	case kind == "yaml # prometheus.yml":
		equal(r.t, "parsing it", yaml.Unmarshal([]byte(text), new(any)), nil)
	case kind == "markdown ---":
		name := regexp.MustCompile(`(?m)^name: (.*)$`).FindStringSubmatch(text)[1]
		r.save(".signoff/skills/"+name+"/SKILL.md", text)
		if out := finish(r.t, r.Command("check", "--files-only"), "").want(r.t, 0).out; strings.Contains(out, "SKILL.md") {
			r.t.Error(out)
		}
	case language == "go":
		unindent := strings.NewReplacer("\t", "").Replace
		contains(r.t, unindent(joined(r.t, "docs/examples/*/main.go")), unindent(text))
	case language != "text" && language != "caddyfile" && language != "mermaid":
		r.t.Errorf("nothing tests the block that begins with %s", kind)
	}
}

// save writes a file in the project.
func (r *reader) save(name, text string) (path string) {
	path = filepath.Join(r.Project, name)
	equal(r.t, "saving "+name, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)), nil)
	return path
}
