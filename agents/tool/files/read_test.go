package files_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"signoff/agents/tool"
	"signoff/agents/tool/files"
)

type args = map[string]any

type fixture struct {
	*testing.T
	dir       string
	workspace *files.Workspace
	tools     []*tool.Tool
	call      tool.Call
}

func open(t *testing.T, contents map[string]string) *fixture {
	t.Helper()
	f := &fixture{T: t, dir: filepath.Join(t.TempDir(), "workspace")}
	workspace, err := files.Open(f.dir)
	f.must(err)
	t.Cleanup(func() { f.must(workspace.Close()) })
	f.workspace, f.tools = workspace, workspace.Tools()
	for name, content := range contents {
		f.put(name, content)
	}
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) put(name, content string) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o700))
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
}

func (f *fixture) content(name string) string {
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	f.must(err)
	return string(data)
}

func (f *fixture) begin(name string, given args) (*tool.Tool, context.Context, json.RawMessage) {
	raw, err := tool.Encode(given)
	f.must(err)
	return f.tools[slices.IndexFunc(f.tools, func(t *tool.Tool) bool { return t.Name == name })], tool.WithCall(f.Context(), f.call), raw
}

func (f *fixture) run(name string, given args) (string, error) {
	t, ctx, raw := f.begin(name, given)
	out, err := t.Run(ctx, raw)
	return tool.Text(out), err
}

func (f *fixture) prepare(name string, given args) tool.Prepared {
	f.Helper()
	t, ctx, raw := f.begin(name, given)
	prepared, err := t.Prepare(ctx, raw)
	f.must(err)
	return prepared
}

func (f *fixture) gives(name string, given args, want string) {
	f.Helper()
	if got, err := f.run(name, given); got != want || err != nil {
		f.Errorf("%s %.80v: got %.300q, %v; want %q", name, given, got, err, want)
	}
}

func (f *fixture) refuses(name string, given args, want string) {
	f.Helper()
	if got, err := f.run(name, given); err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("%s %.80v: got %.80q, %v; want an error with %q", name, given, got, err, want)
	}
}

func TestOnlyTheReadingToolsRunUnasked(t *testing.T) {
	var got []string
	for _, each := range open(t, nil).tools {
		sentence := each.Describe([]byte(`{"path":"a","query":"q","source":"a","destination":"b"}`))
		got = append(got, fmt.Sprint(each.Name, " ", each.Repeatable(), " ", sentence))
	}
	want := []string{"read_file true Read a", "list_files true List the files in a", `search_files true Search a for "q"`,
		"write_file false Write a", "append_file false Append to a", "edit_file false Edit a",
		"copy_file false Copy a to b", "move_file false Move a to b", "delete_file false Delete a"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPathSpellings(t *testing.T) {
	f := open(t, map[string]string{"notes.txt": "n", "docs/a.md": "a"})
	for _, path := range []string{"notes.txt", "/notes.txt", "./notes.txt", "docs/../notes.txt", f.dir + "/notes.txt"} {
		f.gives("read_file", args{"path": path}, "n")
		if got := f.prepare("read_file", args{"path": path}).Args; path != "notes.txt" && string(got) != `{"path":"notes.txt"}` {
			t.Errorf("%s became %s", path, got)
		}
	}
	for _, path := range []string{"", ".", "/", "./", f.dir} {
		f.gives("list_files", args{"path": path}, `{"entries":["docs/","notes.txt"],"total":2}`)
	}
	f.gives("list_files", args{"path": "/docs/"}, `{"entries":["docs/a.md"],"total":1}`)
	f.gives("read_file", args{"path": "/docs/a.md"}, "a")
	f.refuses("read_file", args{"path": "A.MD"}, "nearest names are docs/a.md")
}

func TestNothingLeadsOutOfTheWorkspace(t *testing.T) {
	f := open(t, map[string]string{"../outside.txt": "private"})
	f.must(os.Symlink("..", filepath.Join(f.dir, "up")))
	f.must(os.Symlink("../outside.txt", filepath.Join(f.dir, "link")))
	for _, path := range []string{"../outside.txt", "/../outside.txt", filepath.Dir(f.dir) + "/outside.txt", f.dir + "/../outside.txt", "up/outside.txt", "link"} {
		f.refuses("read_file", args{"path": path}, "")
		f.refuses("search_files", args{"path": path, "query": "private"}, "")
		f.refuses("write_file", args{"path": path, "content": "x"}, "")
		f.refuses("edit_file", args{"path": path, "old": "private", "new": "x"}, "")
		f.refuses("delete_file", args{"path": path}, "")
	}
	f.gives("search_files", args{"query": "private"}, `{"total":0,"matches":[],"skipped":2}`)
	if f.content("../outside.txt") != "private" {
		t.Error("the file outside was changed")
	}
}

func TestRead(t *testing.T) {
	f := open(t, map[string]string{"a": "\ufeff1\r\n2\r\n3", "empty": "", "png": "\x89PNG\x00", "big": strings.Repeat("0123456789\n", 100_000), "huge": "", "d/x": ""})
	f.must(syscall.Mkfifo(filepath.Join(f.dir, "pipe"), 0o600))
	f.must(os.Truncate(filepath.Join(f.dir, "huge"), 1<<30))
	f.gives("read_file", args{"path": "a"}, "1\r\n2\r\n3")
	f.gives("read_file", args{"path": "a", "from_line": 2, "lines": 1}, "2\r\n")
	f.gives("read_file", args{"path": "empty"}, "")
	f.gives("read_file", args{"path": "big", "from_line": 100_000, "lines": 9}, "0123456789\n")
	f.refuses("read_file", args{"path": "a", "from_line": 4}, "only 3 lines")
	f.refuses("read_file", args{"path": "a", "lines": -1}, "negative")
	for path, want := range map[string]string{"png": "binary", "big": "set from_line and lines", "huge": "32 MiB", "d": "folder", "pipe": "pipe", "a\nb": "one line"} {
		f.refuses("read_file", args{"path": path}, want)
	}
	f.refuses("write_file", args{"path": "pipe", "content": "x"}, "pipe")
	f.gives("search_files", args{"query": "PIPE"}, `{"total":0,"matches":[],"names":["pipe"],"skipped":3}`)
}

func TestSearchShowsTheMatchInALongLine(t *testing.T) {
	f := open(t, map[string]string{"a": strings.Repeat("İ", 5000) + "Needle (1)" + strings.Repeat("é", 5000), ".git/b": "needle (1)"})
	got, err := f.run("search_files", args{"query": "needle (1)"})
	if err != nil || !strings.Contains(got, `"total":1,`) || !strings.Contains(got, "İNeedle (1)é") || len(got) > 600 {
		t.Errorf("got %s, %v", got, err)
	}
	f.refuses("search_files", args{"query": " "}, "query")
}

func TestAttachmentsAreAReadOnlyFolder(t *testing.T) {
	var log strings.Builder
	for i := 1; i <= 20_000; i++ {
		fmt.Fprintf(&log, "request %d done\r\n", i)
	}
	f := open(t, map[string]string{"notes": "n"})
	f.call.Attachments = fstest.MapFS{"paste.txt": {Data: []byte(log.String())}}
	f.gives("list_files", nil, `{"entries":["attachments/","notes"],"total":2}`)
	f.gives("list_files", args{"path": "attachments"}, `{"entries":["attachments/paste.txt"],"total":1}`)
	f.gives("read_file", args{"path": "/attachments/paste.txt", "lines": 1}, "request 1 done\r\n")
	f.gives("search_files", args{"query": "REQUEST 19999"}, `{"total":1,"matches":["attachments/paste.txt:19999: request 19999 done"]}`)
	if got, _ := f.run("search_files", args{"query": "done"}); !strings.Contains(got, `"total":20000`) || strings.Count(got, "paste.txt") != 50 {
		t.Errorf("got %.200s", got)
	}
	f.refuses("read_file", args{"path": "paste.txt"}, "attachments/paste.txt")
	f.refuses("delete_file", args{"path": "attachments/paste.txt"}, "read-only")
	f.call.Attachments = fstest.MapFS{}
	f.gives("list_files", nil, `{"entries":["notes"],"total":1}`)
}
