package e2e

import (
	"archive/zip"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

type listedSkill struct {
	Name, Description, Source string
	Warnings                  []string
	Off                       bool
}

type skillList struct {
	Items    []listedSkill
	Next     string
	Problems []struct{ Path, Error string }
}

func skillFile(name, description, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", name, description, body)
}

func skillNames(s *rig.Server, path string) (names string) {
	for _, skill := range rig.Items[listedSkill](s, path) {
		names += skill.Name + " "
	}
	return strings.TrimSpace(names)
}

func zipOf(t *testing.T, files map[string]string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range files {
		file, err := archive.Create(name)
		equal(t, "zip", err, nil)
		_, _ = file.Write([]byte(content))
	}
	equal(t, "zip", archive.Close(), nil)
	return out.String()
}

func TestSkillsAreListedCheckedAndReloaded(t *testing.T) {
	s := rig.New(t, says("Hi")).
		Write("config.yaml", "skills:\n  sources: {built-in: false, team: team}\n").
		Write("skills/notes/SKILL.md", skillFile("notes", "Use when: taking notes", "Mine")).
		Write("team/notes/SKILL.md", skillFile("notes", "The team's", "Theirs")).
		Write("skills/broken/SKILL.md", "no header")
	output, err := s.Command("check").Output()
	equal(t, "check fails", err != nil, true)
	contains(t, string(output), "skills/broken/SKILL.md:1: the file has no header", "skills/notes/SKILL.md:3: warning: ", "team/notes/SKILL.md:1: warning: the skill notes is hidden")

	list := rig.API[skillList](s.Start(), http.MethodGet, "/skills", "")
	equal(t, "counts", []int{len(list.Items), len(list.Problems)}, []int{1, 1})
	contains(t, fmt.Sprint(list), "Use when: taking notes user", "put it in quotes", "hides the skill of the same name in team", "broken/SKILL.md the file has no header")

	s.Write("skills/broken/SKILL.md", skillFile("broken", "Mended", ""))
	rig.Eventually(t, "the mended skill loads", func() bool { return skillNames(s, "/skills") == "broken notes" })
	contains(t, s.Do(http.MethodGet, "/api/v1/skills?limit=1", "").Body, `"warnings":[]`, `"problems":[]`, `"next":"broken"`)
	equal(t, "the second page", skillNames(s, "/skills?after=broken"), "notes")
	equal(t, "after a skill that has gone", skillNames(s, "/skills?after=gone"), "notes")
	s.Write("config.yaml", "skills:\n  sources: {built-in: false, user: false, team: team}\n")
	rig.Eventually(t, "the source is off", func() bool { return skillNames(s, "/skills") == "notes" })
}

func TestSkillsPageSearchesShowsAndSwitches(t *testing.T) {
	s := rig.New(t, says("Hi")).
		Write("skills/zebra/SKILL.md", skillFile("zebra", "Paint stripes", "# Steps\n<script>alert(1)</script>\n\n**Boldly**")).
		Write("skills/zebra/references/guide.md", "Black first")
	for i := range 60 {
		s.Write(fmt.Sprintf("skills/s%d/SKILL.md", i), skillFile(fmt.Sprint("s", i), "Filler", ""))
	}
	tab := s.Start().Open("/skills")
	tab.AwaitCount(".skill", 50)
	tab.Click(".pager a")
	tab.AwaitCount(".skill", 14)
	tab.Type("#skill-search", "stripe")
	tab.AwaitCount(".skill", 1)
	tab.Audit()
	tab.Click(".switch")
	tab.Await(".switch[aria-checked=false]")
	equal(t, "off", skillNames(s, "/skills?show=off"), "zebra")
	equal(t, "completions", skillNames(s, "/skills/complete?q=zeb"), "")

	tab.Click(".skill a")
	tab.AwaitText("#skill-text strong", "Boldly")
	contains(t, tab.Text("#skill"), "<script>alert(1)</script>", "This skill is off")
	tab.Audit()
	tab.Click(".skill-files a:last-child")
	tab.AwaitText("#skill-text", "Black first")
	contains(t, s.Do(http.MethodGet, "/skills/view?name=zebra&file=../s1/SKILL.md", "").Body, "is outside the skill")
}

func TestSkillsAreInstalledOnlyAfterALookInside(t *testing.T) {
	s := rig.New(t, says("Hi")).Start()
	tab := s.Open("/skills")
	tab.Click("summary.button")
	tab.Type("#skill-url", "ftp://127.0.0.1/skills\r")
	tab.AwaitText(".menu [role=alert]", "starting with https://")
	tab.Upload("#skill-zip", "bad.zip", zipOf(t, map[string]string{"../out/SKILL.md": skillFile("out", "x", "")}))
	tab.AwaitText(".menu [role=alert]", "../out/SKILL.md")
	tab.Upload("#skill-zip", "two.zip", zipOf(t, map[string]string{
		"a/SKILL.md": skillFile("a", "First", "Do A"), "a/run.sh": "echo hello", "b/SKILL.md": skillFile("b", "Second", "Do B"),
	}))
	tab.AwaitText("#bulk", "2 files: SKILL.md, run.sh")
	tab.Audit()
	tab.Click("#bulk a")
	tab.Click(".skill-files a:last-child")
	tab.AwaitText("#skill-text", "echo hello")
	equal(t, "installed before the click", skillNames(s, "/skills?source=user"), "")
	tab.Click(".trail a")
	tab.Click("input[value=a]")
	tab.Click("#bulk .primary")
	tab.AwaitText("#skill #skill-text", "Do A")
	equal(t, "installed", skillNames(s, "/skills?source=user"), "a")
}

func TestSkillIsCompletedAndItsScriptApprovedAndItsFileDownloaded(t *testing.T) {
	s := rig.New(t, rig.Calls(llmtest.Call("execute_skill_script", `{"name":"report","path":"make.sh"}`))).
		Write("config.yaml", "skills:\n  scripts: {extensions: [.sh]}\n").
		Write("skills/reply/SKILL.md", skillFile("reply", "Answer mail", "")).
		Write("skills/report/SKILL.md", skillFile("report", "Make a report", "Run make.sh.")).
		Write("skills/report/make.sh", `echo '<b>one</b>' > "$WORKSPACE/my report.html"`).Start()
	tab := s.Open("/")
	tab.Type("#message", "/rep")
	tab.AwaitCount("[role=option]", 2)
	tab.Audit()
	tab.Press(kb.Escape)
	tab.AwaitCount("[role=option]", 0)
	tab.Type("#message", "/rep")
	tab.AwaitCount("[role=option]", 2)
	tab.Press(kb.ArrowDown + kb.Tab)
	equal(t, "completed", tab.Values("#message"), []string{"/report "})
	tab.Press("for May\r")
	tab.AwaitText(".called-skill", "report")
	tab.AwaitText(".step", "<b>one</b>")
	contains(t, fmt.Sprint(s.Model.Requests()[0].Messages), "Run make.sh.")

	s.Write("skills/report/make.sh", `echo '<b>two</b>' > "$WORKSPACE/my report.html"`)
	tab.Click(".step button[value=approve]")
	tab.AwaitText(".step", "<b>two</b>")
	equal(t, "made under the lapsed approval", s.Read("workspace/my report.html"), "")
	tab.Click(".step button[value=approve]")
	tab.AwaitText(".made-files", "my report.html")
	tab.Audit()
	file := s.Do(http.MethodGet, rig.Eval[string](tab, `document.querySelector(".made-files a").getAttribute("href")`), "")
	equal(t, "the download", []string{file.Body, file.Header.Get("Content-Type"), file.Header.Get("Content-Disposition")},
		[]string{"<b>two</b>\n", "application/octet-stream", `attachment; filename="my report.html"`})
}

func TestWorkspaceDownloadsStayInTheWorkspace(t *testing.T) {
	s := rig.New(t, says("Hi")).Write("private.txt", "private").Write("workspace/folder/a.txt", "a").Start()
	equal(t, "link", os.Symlink("../private.txt", filepath.Join(s.Data, "workspace", "link")), nil)
	for _, path := range []string{"../private.txt", "link", filepath.Join(s.Data, "private.txt"), "folder", ""} {
		equal(t, path, s.Do(http.MethodGet, "/workspace/file?path="+url.QueryEscape(path), "").Status, http.StatusNotFound)
	}
	equal(t, "a file", s.Do(http.MethodGet, "/workspace/file?path=folder/a.txt", "").Body, "a")
	equal(t, "signed out", s.Do(http.MethodGet, "/workspace/file?path=folder/a.txt", "", "Authorization", "").Status, http.StatusUnauthorized)
}
