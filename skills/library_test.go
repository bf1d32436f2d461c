package skills_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"signoff/skills"
)

func TestDiscovery(t *testing.T) {
	f := setUp(t, map[string]string{
		project + "pdf/SKILL.md": header("pdf", "project"), user + "pdf/SKILL.md": header("pdf", "user"),
		user + "pdf/inner/skill.md": header("inner", "x"), user + "1/2/3/4/5/six/SKILL.md": header("six", "x"),
		user + "1/2/3/4/5/6/seven/SKILL.md": header("seven", "x"), user + "node_modules/m/SKILL.md": header("m", "x"),
		"elsewhere/SKILL.md": header("linked", "x"), "home/.agents/skills/linked": "-> elsewhere", "home/.claude/skills/linked": "-> elsewhere",
		user + "loop": "-> data/skills", user + "broken/SKILL.md": "nothing", user + "gone": "-> nowhere",
		user + "leaves/SKILL.md": "-> elsewhere/SKILL.md", user + "piped/x": "",
		"data/workspace/w/SKILL.md": header("w", "x"), user + "w": "-> data/workspace/w",
		"private/SKILL.md": header("p", "x"), "private/config.yaml": "", user + "p": "-> private",
	})
	f.must(syscall.Mkfifo(f.path(user+"piped/SKILL.md"), 0o600))
	f.options.Private = []string{f.path("private/config.yaml")}
	s := f.open().Snapshot()
	if names(s.Skills) != "inner linked pdf six" || len(s.Get("linked").Hides) > 0 || len(s.Problems) != 6 {
		t.Fatalf("got %s, %v", names(s.Skills), s.Problems)
	}
	if pdf := s.Get("PDF"); pdf.Source != "project" || len(pdf.Hides) != 1 || pdf.Hides[0].Description != "user" {
		t.Errorf("got %+v", pdf)
	}
	for _, want := range []string{"broken/SKILL.md:1: ", "leads nowhere", "leaves/SKILL.md:1: ", "pipe or", "overlaps the workspace", "holds Signoff's", "is hidden by"} {
		f.wantError(s.Report(), want)
	}
}

func TestTurningOffLasts(t *testing.T) {
	f := setUp(t, map[string]string{user + "pdf/SKILL.md": header("pdf", "x")})
	library := f.open()
	before := library.Snapshot()
	f.must(library.SetOn("PDF", false))
	if before.Get("pdf").Off || !f.open().Snapshot().Get("pdf").Off {
		t.Error("the old snapshot changed, or the new library forgot")
	}
	if c := library.Snapshot().Catalogue(t.Context(), "/pdf"); c.Prompt != "" || len(c.Tools) > 0 {
		t.Errorf("with no skill on, got %+v", c)
	}
	_, err := f.call(t.Context(), library, "read_skill", `{"name":"pdf"}`)
	f.wantError(err, "no skill")
	f.must(library.SetOn("pdf", true))
	if f.open().Snapshot().Get("pdf").Off || !errors.Is(library.SetOn("other", false), skills.ErrNotFound) {
		t.Error("it is still off, or an unknown skill was accepted")
	}
}

func TestWatch(t *testing.T) {
	f := setUp(t, map[string]string{"elsewhere/SKILL.md": header("b", "linked")})
	library := f.open()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	seen, done := make(chan *skills.Snapshot, 100), make(chan error)
	go func() { done <- library.Watch(ctx, func(s *skills.Snapshot) { seen <- s }) }()
	defer func() { cancel(); f.must(<-done) }()
	await := func(want string) {
		for got := "nothing"; got != want; {
			select {
			case s := <-seen:
				got = ""
				for _, skill := range s.Skills {
					got += skill.Description + ";"
				}
			case <-ctx.Done():
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	}
	await("")
	f.put(project+"group/a/SKILL.md", header("a", "new"))
	await("new;")
	f.put(user+"b", "-> elsewhere")
	await("new;linked;")
	f.put("elsewhere/SKILL.md", header("b", "edited"))
	await("new;edited;")
	f.must(os.RemoveAll(f.path("project")))
	await("edited;")
	f.put(project+"group/a/SKILL.md", header("a", "back"))
	await("back;edited;")
	f.options.Sources = []skills.Source{{Name: "moved", Dir: f.path("moved")}}
	library.Configure(f.options)
	await("")
	f.put("moved/c/SKILL.md", header("c", "moved"))
	await("moved;")
}

func TestCatalogue(t *testing.T) {
	f := setUp(t, map[string]string{user + "pdf/SKILL.md": header("pdf", "|\n  Fill in\n  forms."), user + "mail/SKILL.md": header("mail", "Write letters.")})
	s := f.open().Snapshot()
	small := s.Catalogue(t.Context(), "forms")
	const lines = `
- mail: Write letters.
- pdf: Fill in forms.
`
	if !strings.HasSuffix(small.Prompt, lines) || small.Prompt != s.Catalogue(t.Context(), "letters").Prompt ||
		!slices.Equal(small.Tools, []string{"read_skill", "read_skill_file", "list_skill_directory"}) {
		t.Errorf("got %+v", small)
	}
	for i := range 200 {
		f.put(fmt.Sprintf("%sa%d/SKILL.md", user, i), header(fmt.Sprint("a", i), strings.Repeat("Fill a tank. ", 50)))
	}
	f.options.CatalogueTokens = 300
	library := f.open()
	large := library.Snapshot().Catalogue(t.Context(), "fill this form")
	if len(large.Prompt) > 900 || !strings.HasPrefix(strings.Split(large.Prompt, "\n")[1], "- pdf: Fill in forms.") || !slices.Contains(large.Tools, "search_skills") {
		t.Errorf("got %+v", large)
	}
	if found, err := f.call(t.Context(), library, "search_skills", `{"query":"a letter"}`); found != "- mail: Write letters.\n" || err != nil {
		t.Errorf("got %q, %v", found, err)
	}
	if limited := library.Snapshot().Catalogue(skills.WithAllowed(t.Context(), []string{"pdf", "mail"}), "tank"); limited.Prompt != small.Prompt {
		t.Errorf("got %+v", limited)
	}
}

func TestSlashName(t *testing.T) {
	f := setUp(t, map[string]string{
		user + "deploy/SKILL.md": header("deploy", "x\ndisable-model-invocation: true"), user + "depth/SKILL.md": header("depth", "x\nuser-invocable: false"),
		user + "add-dep/SKILL.md": header("add-dep", "x"),
	})
	library := f.open()
	s := library.Snapshot()
	if called, err := s.Invoke(t.Context(), " /Deploy\nthe shop"); err != nil || called.Task != "the shop" || called.Instructions != "Do deploy." {
		t.Errorf("got %+v, %v", called, err)
	}
	for _, message := range []string{"deploy", "/deploy/x", "/", "/depth", "see /deploy"} {
		if called, err := s.Invoke(t.Context(), message); called != nil || err != nil {
			t.Errorf("%q: got %+v, %v", message, called, err)
		}
	}
	if got := names(s.Complete(t.Context(), "/dep", 5)); got != "deploy add-dep" || strings.Contains(s.Catalogue(t.Context(), "").Prompt, "deploy") {
		t.Errorf("completed to %q, or deploy is listed", got)
	}
	_, err := f.call(t.Context(), library, "read_skill", `{"name":"deploy"}`)
	f.wantError(err, "only a person")
}

func TestReadingTools(t *testing.T) {
	f := setUp(t, map[string]string{
		user + "pdf/SKILL.md": header("pdf", "x"), user + "pdf/docs/guide.md": "\ufeffone\r\ntwo\r\n", user + "pdf/out": "-> data",
		user + "pdf/a.bin": "\x00", user + "pdf/long.txt": strings.Repeat("123456789\n", 6000), "data/token": "secret",
		user + "mail/SKILL.md": header("mail", "x"),
	})
	library := f.open()
	for _, c := range []struct{ tool, args, want, wantError string }{
		{"read_skill", `{"name":"PDF"}`, "Do pdf.\n\nFiles of the skill pdf: a.bin, long.txt, docs/guide.md", ""},
		{"read_skill", `{"name":"pfd"}`, "", `did you mean "pdf"`},
		{"read_skill_file", `{"name":"pdf","path":"/docs\\guide.md"}`, "one\ntwo\n", ""},
		{"read_skill_file", `{"name":"pdf","path":"docs/guide.md","from_line":2}`, "two\n", ""},
		{"read_skill_file", `{"name":"pdf","path":"long.txt"}`, "123456789\n[cut at 50 KiB: read_skill_file gives the rest of long.txt with from_line 5121]", ""},
		{"read_skill_file", `{"name":"pdf","path":"Guide.md"}`, "", `did you mean "docs/guide.md"`},
		{"read_skill_file", `{"name":"pdf","path":"a.bin"}`, "", "binary"},
		{"read_skill_file", `{"name":"pdf","path":"../../token"}`, "", "outside the skill"},
		{"read_skill_file", `{"name":"pdf","path":"out/token"}`, "", "escapes"},
		{"list_skill_directory", `{"name":"pdf","path":"out"}`, "", "escapes"},
		{"list_skill_directory", `{"name":"pdf"}`, `{"entries":["SKILL.md","a.bin","docs/","long.txt","out"],"total":5}`, ""},
	} {
		out, err := f.call(t.Context(), library, c.tool, c.args)
		if c.wantError != "" {
			f.wantError(err, c.wantError)
		} else if err != nil || !strings.HasSuffix(out, c.want) {
			t.Errorf("%s: got %.200q, %v", c.args, out, err)
		}
	}

	limited := skills.WithAllowed(skills.WithAllowed(t.Context(), []string{"mail"}), []string{"mail", "pdf"})
	for name, args := range map[string]string{"read_skill": `{"name":"pdf"}`, "read_skill_file": `{"name":"pdf","path":"SKILL.md"}`, "list_skill_directory": `{"name":"pdf"}`} {
		_, err := f.tool(library, name).Run(limited, []byte(args))
		f.wantError(err, `no skill "pdf"; choose from mail`)
	}
	if out, _ := f.call(limited, library, "search_skills", `{"query":"pdf"}`); strings.Contains(out, "pdf") {
		t.Errorf("found %s", out)
	}

	f.options.ToolsOff = []string{"read_skill_file", "list_skill_directory", "search_skills"}
	if tools := f.open().Tools(); len(tools) != 1 || tools[0].Name != "read_skill" {
		t.Errorf("%d tools are on", len(tools))
	}
}
