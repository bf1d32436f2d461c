package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func readProject(t *testing.T, pattern string) map[string]string {
	names, _ := filepath.Glob(filepath.Join(rig.Root(), pattern))
	files := map[string]string{}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(content)
	}
	if len(files) == 0 {
		t.Fatalf("no file is like %s", pattern)
	}
	return files
}

func manual(t *testing.T) map[string]string {
	pages := readProject(t, "docs/*.md")
	for name, page := range readProject(t, "README.md") {
		pages[name] = page
	}
	return pages
}

func TestEachGuaranteeNamesATestThatExists(t *testing.T) {
	for _, page := range readProject(t, "docs/guarantees.md") {
		for _, match := range regexp.MustCompile("`(?:(\\w+)/)?(Test\\w+)`").FindAllStringSubmatch(page, -1) {
			folder, found := map[bool]string{true: "agents", false: match[1]}[match[1] == ""], false
			for _, source := range readProject(t, folder+"/*_test.go") {
				found = found || strings.Contains(source, "func "+match[2]+"(")
			}
			if !found {
				t.Errorf("%s has no %s", folder, match[2])
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	notInAnchors := regexp.MustCompile(`[^a-z0-9 _-]`)
	for name, page := range manual(t) {
		for _, match := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := map[bool]string{true: name, false: filepath.Join(filepath.Dir(name), match[1])}[match[1] == ""]
			content, err := os.ReadFile(target)
			found := match[2] == ""
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(content), -1) {
				found = found || strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == match[2]
			}
			if err != nil || !found {
				t.Errorf("%s links to %s", filepath.Base(name), match[0])
			}
		}
	}
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheManualsConfigurationsPassCheck(t *testing.T) {
	section := regexp.MustCompile(`\A(#.*\n)*(secrets|models|tools|mcp_servers|http|channels|skills|policy|oidc|notifications|retention|prometheus):`)
	checked := 0
	for name, page := range manual(t) {
		for _, block := range blocks(page, "yaml") {
			if !section.MatchString(block) {
				continue
			}
			checked++
			if got := finish(t, rig.New(t, nil).Write("config.yaml", block).Command("check", "--files-only"), ""); got.status != 0 {
				t.Errorf("%s: %s", filepath.Base(name), got.out)
			}
		}
	}
	if checked < 10 {
		t.Errorf("only %d configurations were found", checked)
	}
}

func TestTheAPIPagesScriptAddsACustomer(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("add_customers", `{"customers":[{"name":"Ada Byron"}]}`))).Write(".signoff/token", rig.Token).Start()
	for _, page := range readProject(t, "docs/api.md") {
		script := exec.Command("bash", "-ec", strings.ReplaceAll(blocks(page, "sh")[0], "http://127.0.0.1:8080", s.URL))
		script.Env = []string{"HOME=" + s.Data, "PATH=" + os.Getenv("PATH")}
		finish(t, script, "").want(t, 0, `"status":"succeeded"`)
	}
	equal(t, "the customers", rig.Items[struct{ Name string }](s, "/customers"), []struct{ Name string }{{"Ada Byron"}})
}
