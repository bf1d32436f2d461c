package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// spans lists what a page has between single backticks.
func spans(page string) (found []string) {
	for _, match := range regexp.MustCompile("`([^`\n]+)`").FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		found = append(found, match[1])
	}
	return found
}

func joined(t *testing.T, pattern string) string {
	return strings.Join(slices.Collect(maps.Values(readProject(t, pattern))), "\n")
}

func TestWhatTheManualNamesExists(t *testing.T) {
	tests, makefile := joined(t, "*/*_test.go")+joined(t, "*/*/*_test.go")+joined(t, "agents/*/*/*_test.go"), joined(t, "Makefile")
	for name, page := range manual(t) {
		for _, span := range spans(page) {
			named := func(pattern string) string {
				if match := regexp.MustCompile(pattern).FindStringSubmatch(span); match != nil {
					return match[1]
				}
				return ""
			}
			exists := true
			if test := named(`^(?:\w+/)?(Test\w+)$`); test != "" {
				exists = strings.Contains(tests, "func "+test+"(")
			} else if benchmark := named(`^go test .*-bench '?\^?(?:Benchmark)?(\w+)`); benchmark != "" {
				exists = strings.Contains(tests, "func Benchmark"+benchmark)
			} else if target := named(`^make (\w+)`); target != "" {
				exists = strings.Contains(makefile, "\n"+target+":")
			} else if path := named(`^((?:agents|apps|bench|cmd|docs|e2e|handlers|scripts|static|store|views)/[\w/-]+(?:\.go|\.sh)?)$`); path != "" {
				_, err := os.Stat(filepath.Join(rig.Root(), path))
				exists = err == nil
			}
			if !exists {
				t.Errorf("%s names %s", filepath.Base(name), span)
			}
		}
	}
}

func TestTheManualAndTheHelpNameTheSameCommandsAndFlags(t *testing.T) {
	s, flag := released(t), regexp.MustCompile(`--[a-z][a-z-]+`)
	reference := joined(t, "docs/command.md")
	helps := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+)\b`).FindAllStringSubmatch(finish(t, s.Command("--help"), "").out, -1) {
		command := match[1]
		helps[command] = finish(t, s.Command(command, "--help"), "").want(t, 0).out
		contains(t, reference, "`"+command)
		for _, name := range flag.FindAllString(helps[command], -1) {
			if name != "--help" && command != "completion" && !strings.Contains(reference+joined(t, "docs/evaluation.md"), name) {
				t.Errorf("the manual lacks %s of %s", name, command)
			}
		}
	}
	all := strings.Join(slices.Collect(maps.Values(helps)), "")
	contains(t, all, flag.FindAllString(reference, -1)...)
	for _, page := range manual(t) {
		for _, span := range spans(page) {
			if words := strings.Fields(span); len(words) > 1 && words[0] == "signoff" && words[1][0] != '-' {
				contains(t, helps[words[1]], append(flag.FindAllString(span, -1), "signoff "+words[1])...)
			}
		}
	}
}
