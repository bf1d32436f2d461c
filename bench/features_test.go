package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/apps/customers"
	"signoff/e2e/rig"
)

func BenchmarkCustomerFiles(b *testing.B) {
	for _, rows := range []int{100, 100_000} {
		file := customerFile(rows)
		b.Run(fmt.Sprint(rows, "-rows"), func(b *testing.B) {
			s := rig.New(b, nil).Start()
			book, err := customers.Open(b.Context(), embed(b, b.TempDir(), fourSteps).db, func() {})
			check(b, err)
			// An import changes the table, so it is timed once.
			once(b, "import/API", func() {
				expect(b, rig.API[struct{ Imported int }](s, http.MethodPost, "/customers/import", file).Imported == rows, "rows are missing")
			})
			once(b, "import/Go", func() {
				imported, _, err := book.Import(b.Context(), strings.NewReader(file))
				expect(b, imported == rows, "%d rows were imported: %v", imported, err)
			})
			b.Run("export/API", func(b *testing.B) { repeat(b, 1, func() { get(b, s, "/api/v1/customers/export", "Zermatt") }) })
			b.Run("export/Go", func(b *testing.B) { repeat(b, 1, func() { check(b, book.Export(b.Context(), io.Discard)) }) })
		})
	}
}

// once reports the time of a thing that cannot be repeated.
func once(b *testing.B, name string, do func()) {
	took := timed(do)
	b.Run(name, func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(took.Seconds()*1000, "median-ms")
	})
}

func BenchmarkThreadFiles(b *testing.B) {
	for _, messages := range []int{20, 2000} {
		b.Run(fmt.Sprint(messages, "-messages"), func(b *testing.B) {
			s, e := history(b, messages*50).Start(), embed(b, b.TempDir(), fourSteps)
			path := "/api/v1/threads/" + newestThread(s) + "/export"
			file := get(b, s, path, "Finished.")
			var export agents.Export
			check(b, json.Unmarshal([]byte(file), &export))
			b.Run("export/API", func(b *testing.B) { repeat(b, 1, func() { get(b, s, path, "Finished.") }) })
			b.Run("import/API", func(b *testing.B) { repeat(b, 1, func() { rig.API[any](s, http.MethodPost, "/threads/import", file) }) })
			var thread string
			b.Run("import/Go", func(b *testing.B) {
				repeat(b, 1, func() {
					imported, err := e.ImportThread(b.Context(), "owner", &export)
					check(b, err)
					thread = imported.ID
				})
			})
			b.Run("export/Go", func(b *testing.B) {
				repeat(b, 1, func() {
					out, err := e.ExportThread(b.Context(), thread)
					expect(b, err == nil && len(out.Messages) == len(export.Messages), "messages are missing: %v", err)
				})
			})
		})
	}
}

func BenchmarkAuditExport(b *testing.B) {
	for _, runs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(runs, "-runs"), func(b *testing.B) {
			s := history(b, runs).Start()
			for _, format := range []string{"csv", "jsonl"} {
				b.Run(format+"/API", func(b *testing.B) {
					repeat(b, 1, func() {
						expect(b, strings.Count(get(b, s, "/api/v1/audit."+format, "act"), "\n") >= runs*60/100, "entries are missing")
					})
				})
			}
		})
	}
}

func BenchmarkBackup(b *testing.B) {
	for _, runs := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(runs, "-runs/CLI"), func(b *testing.B) {
			s := history(b, runs).Start()
			repeat(b, 1, func() { command(b, s, "copy", "backup", filepath.Join(b.TempDir(), "copy")) })
		})
	}
}

// A workflow of one call, from its start to its result, through the API and the command line.
func BenchmarkTool(b *testing.B) {
	const needle = "zeppelin"
	text := func(bytes int) string { return strings.Repeat("word ", bytes/5) + needle }
	skill := func(s *rig.Server, body string) *rig.Server {
		return s.Write("skills/own/SKILL.md", "---\nname: own\ndescription: A "+needle+" skill.\n---\n"+body)
	}
	for _, c := range []struct {
		tool, unit string
		sizes      []int
		// prepare returns the call's arguments.
		prepare func(s *rig.Server, size int) string
	}{
		{"search_files", "files", []int{10, 5000}, func(s *rig.Server, size int) string {
			for i := range size {
				s.Write(fmt.Sprintf("workspace/%d/%d.txt", i/100, i), note)
			}
			s.Write("workspace/z.txt", needle)
			return rig.JSON("query", needle)
		}},
		{"read_skill", "bytes", []int{100, 20_000}, func(s *rig.Server, size int) string {
			skill(s, text(size))
			return `{"name":"own"}`
		}},
		{"search_skills", "skills", []int{10, 1000}, func(s *rig.Server, size int) string {
			for i := range size - 1 {
				s.Write(fmt.Sprintf("skills/s%d/SKILL.md", i), fmt.Sprintf("---\nname: s%d\ndescription: Another skill.\n---\n%s", i, note))
			}
			skill(s, note)
			return rig.JSON("query", needle+" skill")
		}},
		{"mcp_echo", "bytes", []int{100, 20_000}, func(s *rig.Server, size int) string {
			s.Write("config.yaml", echoServer())
			return rig.JSON("message", text(size))
		}},
		{"execute_skill_script", "bytes", []int{100, 20_000}, func(s *rig.Server, size int) string {
			skill(s, note).Write("skills/own/say.sh", "echo "+text(size)).Write("config.yaml", allowScripts)
			return `{"name":"own","path":"say.sh"}`
		}},
	} {
		for _, size := range c.sizes {
			b.Run(fmt.Sprintf("%s/%d-%s", c.tool, size, c.unit), func(b *testing.B) {
				s := rig.New(b, nil)
				s.Write("workflows/one.yaml", oneCall(c.tool, c.prepare(s, size))).Start()
				rig.Eventually(b, "the tool is ready", func() bool { return runOneCall(s, "one", needle) == nil })
				b.Run("API", func(b *testing.B) { repeat(b, 3, func() { check(b, runOneCall(s, "one", needle)) }) })
				b.Run("CLI", func(b *testing.B) { repeat(b, 3, func() { command(b, s, needle, "run", "one") }) })
			})
		}
	}
}

const allowScripts = "skills: {scripts: {extensions: [.sh]}}\npolicy: [{tool: execute_skill_script, action: allow}]\n"

func oneCall(tool, args string) string {
	return fmt.Sprintf("steps: [{id: a, tool: %s, args: %s}]\noutput: ${{ steps.a.output }}", tool, args)
}

func runOneCall(s *rig.Server, workflow, want string) error {
	if run := rig.API[rig.Run](s, http.MethodPost, "/workflows/"+workflow+"/runs?wait=1m", "{}"); !strings.Contains(string(run.Output), want) {
		return fmt.Errorf("the run of %s is %s: %s %.200s", workflow, run.Status, run.Error, run.Output)
	}
	return nil
}
