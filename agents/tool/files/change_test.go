package files_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestPreviewThenChange(t *testing.T) {
	f := open(t, nil)
	for _, c := range []struct {
		tool           string
		args           args
		sentence, diff string
	}{
		{"write_file", args{"path": "./a/b/c", "content": "1\n2\n"}, "Create a/b/c", "+1\n+2\n"},
		{"write_file", args{"path": "a/b/c", "content": "1\n3\n"}, "Overwrite a/b/c", " 1\n-2\n+3\n"},
		{"edit_file", args{"path": "a/b/c", "old": "3", "new": "4"}, "Change a/b/c", " 1\n-3\n+4\n"},
		{"delete_file", args{"path": "/a/b/c"}, "Delete a/b/c", "-1\n-4\n"},
	} {
		prepared := f.prepare(c.tool, c.args)
		if p := prepared.Preview; p.Sentence != c.sentence || !strings.HasSuffix(p.Diff, c.diff) || c.args["path"] != "a/b/c" && !strings.Contains(string(prepared.Args), `"a/b/c"`) {
			t.Errorf("%s: got %+v", c.tool, prepared)
		}
		f.call.Guard = prepared.Guard
		_, err := f.run(c.tool, c.args)
		f.must(err)
	}
	f.gives("list_files", args{"path": "a/b"}, `{"entries":[],"total":0}`)
}

func TestAFileChangedSinceApprovalIsLeftAlone(t *testing.T) {
	for name, given := range map[string]args{
		"write_file": {"path": "new", "content": "x"}, "edit_file": {"path": "a", "old": "one", "new": "x"}, "delete_file": {"path": "a"},
	} {
		f := open(t, map[string]string{"a": "one"})
		path := fmt.Sprint(given["path"])
		f.call.Guard = f.prepare(name, given).Guard
		f.put(path, "one more")
		f.refuses(name, given, "has changed")
		if f.content(path) != "one more" {
			t.Errorf("%s changed the file", name)
		}
	}
}

func TestOfWritesApprovedOnOneStateOnlyOneLands(t *testing.T) {
	f := open(t, map[string]string{"a": "old"})
	f.call.Guard = f.prepare("write_file", args{"path": "a", "content": ""}).Guard
	var landed atomic.Int32
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if _, err := f.run("write_file", args{"path": "a", "content": fmt.Sprint(i)}); err == nil {
				landed.Add(1)
			}
		})
	}
	if group.Wait(); landed.Load() != 1 {
		t.Errorf("%d writes landed", landed.Load())
	}
}

func TestWriteKeepsTheMode(t *testing.T) {
	f := open(t, map[string]string{"run.sh": "a"})
	path := filepath.Join(f.dir, "run.sh")
	f.must(os.Chmod(path, 0o770))
	f.gives("write_file", args{"path": "run.sh", "content": "b"}, "Saved run.sh (1 line)")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o770 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestEdit(t *testing.T) {
	f := open(t, nil)
	for _, c := range [][4]string{
		{"\ufeffa\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "\ufeffx\r\ny\r\nz\r\nc\r\n"},
		{"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"a\r\nb\nc\r\n", "b", "x\r\ny", "a\r\nx\ny\nc\r\n"},
		{"a\r\nb\r\n", "\nb", "", "a\r\n"},
	} {
		f.put("a", c[0])
		if _, err := f.run("edit_file", args{"path": "a", "old": c[1], "new": c[2]}); err != nil || f.content("a") != c[3] {
			t.Errorf("%q: got %q, %v", c, f.content("a"), err)
		}
	}
	f.put("a", "aaa")
	for old, want := range map[string]string{"aa": "more than once", "b": "not in the file", "": "empty"} {
		f.refuses("edit_file", args{"path": "a", "old": old, "new": "x"}, want)
	}
	f.refuses("edit_file", args{"path": "b", "old": "a", "new": "x"}, "nearest names are a")
}

func TestPreviewOfLargeAndBinaryFiles(t *testing.T) {
	filler := strings.Repeat("line\n", 200_000)
	f := open(t, map[string]string{"big": filler + "needle\n" + filler, "png": "\x00\x01"})
	if p := f.prepare("edit_file", args{"path": "big", "old": "needle", "new": "pin"}).Preview; p.Text != "" ||
		!strings.HasSuffix(p.Diff, "@@ -199998,7 +199998,7 @@\n line\n line\n line\n-needle\n+pin\n line\n line\n line\n") {
		t.Errorf("got %.300v", p)
	}
	if p := f.prepare("write_file", args{"path": "big", "content": strings.Repeat("other\n", 200_000)}).Preview; len(p.Diff) > 129<<10 || !strings.Contains(p.Text, "cut short") {
		t.Errorf("got %d bytes and %q", len(p.Diff), p.Text)
	}
	if p := f.prepare("delete_file", args{"path": "png"}).Preview; !strings.Contains(p.Text, "2 bytes will be lost") {
		t.Errorf("got %+v", p)
	}
}

func TestTheDiffShownTurnsTheOldFileIntoTheNew(t *testing.T) {
	f := open(t, nil)
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		lines := make([]string, 1+random.IntN(60))
		for i := range lines {
			lines[i] = strings.Repeat("x", random.IntN(4)) + "\n"
		}
		before := strings.Join(lines, "")
		for range 1 + random.IntN(4) {
			lines[random.IntN(len(lines))] = []string{"", "y\n", "x\nxx\n"}[random.IntN(3)]
		}
		after := strings.Join(lines, "")
		f.put("a", before)
		if diff := f.prepare("write_file", args{"path": "a", "content": after}).Preview.Diff; patch(t, before, diff) != after {
			t.Fatalf("%q to %q gave\n%s", before, after, diff)
		}
	}
}

func patch(t *testing.T, before, diff string) string {
	old, next, out := slices.Collect(strings.Lines(before)), 0, ""
	for line := range strings.Lines(diff) {
		var start int
		switch _, notHeading := fmt.Sscanf(line, "@@ -%d", &start); {
		case strings.HasPrefix(line, "---"), strings.HasPrefix(line, "+++"):
		case notHeading == nil:
			out, next = out+strings.Join(old[next:start-1], ""), start-1
		case line[0] == '+':
			out += line[1:]
		case old[next] != line[1:]:
			t.Fatalf("line %d is not as the diff says:\n%s", next+1, diff)
		case line[0] == ' ':
			out, next = out+old[next], next+1
		default:
			next++
		}
	}
	return out + strings.Join(old[next:], "")
}
