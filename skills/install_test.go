package skills_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"signoff/skills"
)

// zipOf makes a link of content that starts with an arrow.
func (f *fixture) zipOf(files map[string]string) *bytes.Buffer {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		entry := &zip.FileHeader{Name: name}
		if strings.HasPrefix(content, "-> ") {
			entry.SetMode(fs.ModeSymlink)
		}
		file, err := archive.CreateHeader(entry)
		f.must(err)
		_, err = file.Write([]byte(strings.TrimPrefix(content, "-> ")))
		f.must(err)
	}
	f.must(archive.Close())
	return &out
}

func TestZipIsShownBeforeItIsInstalled(t *testing.T) {
	f := setUp(t, map[string]string{user + "pdf/SKILL.md": header("pdf", "old"), user + "pdf/stale": "", user + "group/a/SKILL.md": header("a", "x")})
	library := f.open()
	staged, err := library.StageZip("pack.zip", f.zipOf(map[string]string{
		`pack\pdf\SKILL.md`: header("pdf", "new"), "pack/pdf/run.py": "1", "pack/pdf/link": "-> ../../token",
		"pack/group/SKILL.md": header("group", "x"), "pack/bad/SKILL.md": "nothing", "__MACOSX/pack/pdf/SKILL.md": "",
	}))
	f.must(err)
	pdf := staged.Candidates[1]
	files, err := pdf.Files()
	if err != nil || len(files) != 2 || pdf.Path != "pack/pdf/SKILL.md" || pdf.Existing.Description != "old" || len(staged.Problems) != 2 {
		t.Errorf("got %+v, %v, %v", pdf.Skill, files, staged.Problems)
	}
	f.wantError(library.Confirm(staged.ID, []string{"pdf", "group"}), "exists and is not the skill group")
	if f.open().Snapshot().Get("pdf").Description != "old" {
		t.Error("it was installed without a confirmation")
	}
	f.must(library.Confirm(staged.ID, []string{"pdf"}))
	s := library.Snapshot()
	if files, _ := s.Get("pdf").Files(); names(s.Skills) != "a pdf" || s.Get("pdf").Description != "new" || len(files) != 2 || files[1].Path != "run.py" {
		t.Errorf("got %s, %v", names(s.Skills), files)
	}
	if err := library.Confirm(staged.ID, []string{"pdf"}); !errors.Is(err, skills.ErrNotFound) {
		t.Errorf("confirming twice gave %v", err)
	}
}

func TestSkillAtTheTopOfAZip(t *testing.T) {
	f := setUp(t, nil)
	library := f.open()
	for name, folder := range map[string]string{"pdf": "pdf", "../up": "---up"} {
		staged, err := library.StageZip("one.zip", f.zipOf(map[string]string{"SKILL.md": header(name, "x")}))
		f.must(err)
		f.must(library.Confirm(staged.ID, []string{name}))
		if got := library.Snapshot().Get(name); got.Path != f.path(user+folder+"/SKILL.md") || name == "pdf" && len(staged.Candidates[0].Warnings) > 0 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestFaultyZipsLeaveNothing(t *testing.T) {
	f := setUp(t, nil)
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: 1 << 40})
	f.must(errors.Join(err, archive.Close()))
	for want, upload := range map[string]*bytes.Buffer{
		`"a/../../x" leads outside`: f.zipOf(map[string]string{"SKILL.md": header("a", "x"), "a/../../x": ""}),
		`"..\\x" leads outside`:     f.zipOf(map[string]string{`..\x`: ""}),
		`x" leads outside`:          f.zipOf(map[string]string{f.path("x"): ""}),
		"a/SKILL.md:1: the file":    f.zipOf(map[string]string{"a/SKILL.md": "nothing"}),
		"holds no skill":            f.zipOf(nil), "200 MiB": &huge, "as a zip": bytes.NewBufferString("text"),
	} {
		_, err := f.open().StageZip("bad.zip", upload)
		f.wantError(err, want)
	}
	if left, _ := os.ReadDir(f.path("data/skills-staged")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestGit(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip(err)
	}
	f := setUp(t, map[string]string{"o/r/skills/a/SKILL.md": header("a", "x"), "o/r/skills/b/SKILL.md": header("b", "x"), "o/r/skills/b/out": "-> data"})
	create := exec.Command("sh", "-c", "git init -qb trunk && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first")
	create.Dir, create.Env = f.path("o/r"), []string{"PATH=" + os.Getenv("PATH")}
	f.must(create.Run())
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + f.dir, "GIT_HTTP_EXPORT_ALL=1"}})
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")

	library := f.open()
	for address, want := range map[string]int{"/o/r": 2, "/o/r#trunk": 2, "/o/r/tree/trunk/skills/b": 1} {
		staged, err := library.StageGit(t.Context(), server.URL+address)
		f.must(err)
		if len(staged.Candidates) != want || len(staged.Problems) != 1 {
			t.Errorf("%s: got %+v", address, staged)
		}
		f.must(library.Confirm(staged.ID, []string{"b"}))
	}
	if s := library.Snapshot(); names(s.Skills) != "b" || len(s.Report()) > 0 {
		t.Errorf("got %s, %v", names(s.Skills), s.Report())
	}
	for address, want := range map[string]string{
		server.URL + "/o/r#none": "git clone ended", "file://" + f.path("o/r"): "https://", "--help": "https://",
		strings.Replace(server.URL, "//", "//u:p@", 1): "password", server.URL + "/o/r/tree/trunk/../..": "outside",
	} {
		_, err := library.StageGit(t.Context(), address)
		f.wantError(err, want)
	}
}
