package skills_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"signoff/skills"
)

func parse(text string) *skills.Snapshot {
	files := fstest.MapFS{"pdf/SKILL.md": {Data: []byte(text)}}
	return skills.Open(skills.Options{Sources: []skills.Source{{Name: "test", Dir: ".", FS: files}}}).Snapshot()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "---\nname: pdf\ndescription: >-\n  Fill in\n  förms.\n---\nOne\n\n---\nTwo\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, "\ufeff" + clean, wide, "\n\n" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.Replace(clean, "---", "--- ", 2),
	} {
		s := parse(text)
		if len(s.Report()) > 0 {
			t.Fatalf("%q: %v", text, s.Report())
		}
		if body, err := s.Get("pdf").Body(); err != nil || body != "One\n\n---\nTwo" || s.Get("pdf").Description != "Fill in förms." {
			t.Errorf("%q: got %+v, %q, %v", text, s.Get("pdf"), body, err)
		}
	}
}

func TestFaultsThatOnlyWarn(t *testing.T) {
	for _, c := range []struct{ lines, name, description, warning string }{
		{"name: pdf\ndescription: Use when: it's a PDF", "pdf", "Use when: it's a PDF", ":3: warning: description is not valid YAML"},
		{"description: Forms.\n  Use when: asked\nname: pdf", "pdf", "Forms. Use when: asked", ":2: warning: description is not"},
		{"name: pdf\ndescription: \"Forms\" and more", "pdf", `"Forms" and more`, "read as text"},
		{"name: pdf\ndescription: x\nargument-hint: [file] [page]", "pdf", "x", ":4: warning: argument-hint"},
		{"name: PDF Forms\ndescription: x", "PDF-Forms", "x", ":2: warning: the name \"PDF Forms\""},
		{"name: other\ndescription: 1.10", "other", "1.10", "differs from its folder"},
		{"name: pdf\ndescription:\u00a0x", "pdf", "x", ":3: warning: the header has no-break"},
		{"description: x", "pdf", "x", "no name"},
		{"name: pdf\nDescription: x", "pdf", "x", `"Description" is not a key`},
		{"name: pdf\ndescription: [a, b]", "pdf", "a, b", "must be text"},
		{"name: pdf\ndescription: " + strings.Repeat("é", 1025), "pdf", strings.Repeat("é", 1025), "1025 characters"},
		{"name: ｐｄｆ\ndescription: " + strings.Repeat("é", 1024), "pdf", strings.Repeat("é", 1024), ""},
	} {
		s := parse("---\n" + c.lines + "\n---\n")
		report := s.Report().Error()
		if names(s.Skills) != c.name || s.Skills[0].Description != c.description || !strings.Contains(report, c.warning) || (report == "") != (c.warning == "") {
			t.Errorf("%.60q: got %q, %s", c.lines, names(s.Skills), report)
		}
	}
}

func TestHopelessHeaders(t *testing.T) {
	for want, text := range map[string]string{
		"no header": "# Title\n", "never ends": "---\nname: pdf\n", "no description": "---\nname: pdf\n---\n",
		"SKILL.md:3: this is not valid YAML": header("pdf", "[unclosed"), "a mapping": "---\n- a\n---\n", "not UTF-8": header("pdf", "caf\xe9"),
		"nest more than": header("pdf", "x\nmetadata: "+strings.Repeat("[", 9000)+strings.Repeat("]", 9000)),
		"64 KiB":         header("pdf", strings.Repeat("x", 70_000)), "1 MiB": header("pdf", "x") + strings.Repeat("x", 1<<20),
	} {
		if s := parse(text); len(s.Skills) > 0 || s.Problems.Err() == nil || !strings.Contains(s.Problems.Error(), want) {
			t.Errorf("got %v, want %q", s.Problems, want)
		}
	}
}

func TestUnquotedProseKeepsItsWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"when:", "it's", `"quoted"`, "a,b", "[x]", "{y}", "http://h/p", "é", "-", "50%", `back\slash`, "*", "&"}
	for range 500 {
		description := "Use for:"
		for range 1 + random.IntN(60) {
			description += " " + words[random.IntN(len(words))]
		}
		if s := parse(header("pdf", description)); len(s.Skills) != 1 || s.Skills[0].Description != description {
			t.Fatalf("%q: got %v", description, s.Report())
		}
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(header("pdf", "Use when: x\nmetadata: {a: &b [1], c: *b}"))
	f.Fuzz(func(t *testing.T, text string) {
		s := parse(text)
		if (len(s.Skills) == 1) == (s.Problems.Err() != nil) {
			t.Fatalf("%d skills, and %v", len(s.Skills), s.Problems)
		}
		for _, skill := range s.Skills {
			if s.Get(skill.Name) != skill || skill.Description == "" || strings.ContainsAny(skill.Name, " \n") {
				t.Fatalf("got %+v", skill)
			}
		}
	})
}

func TestPublicHeadersLoad(t *testing.T) {
	const corpus = "../../shared/data/skills"
	repositories, err := os.ReadDir(corpus)
	if err != nil {
		t.Skip(err)
	}
	var options skills.Options
	for _, repository := range repositories {
		options.Sources = append(options.Sources, skills.Source{Name: repository.Name(), Dir: filepath.Join(corpus, repository.Name())})
	}
	s := skills.Open(options).Snapshot()
	loaded := len(s.Skills)
	for _, skill := range s.Skills {
		loaded += len(skill.Hides)
	}
	t.Logf("%d loaded, under %d names; problems: %v", loaded, len(s.Skills), s.Problems)
	if loaded+len(s.Problems) != 826 || len(s.Problems) > 1 {
		t.Error("want 826 loaded or reported, with at most one failure")
	}
}
