package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
