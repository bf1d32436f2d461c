package files_test

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"
)

func TestACopyHasTheSameBytesAndIsUndone(t *testing.T) {
	for _, content := range []string{"", "\ufeffGrüße\r\nno end", "\x00\xff\xfe\x89PNG"} {
		for _, c := range []struct{ destination, lands, sentence string }{
			{"b", "b", "Copy in/a to b"},
			{"/", "a", "Copy in/a to a"},
			{"new/deep/", "new/deep/a", "Copy in/a to new/deep/a"},
			{"old", "old/a", "Copy in/a to old/a"},
			{"old/b", "old/b", "Overwrite old/b with a copy of in/a"},
		} {
			f := open(t, map[string]string{"in/a": content, "old/b": "kept"})
			before := f.tree()
			given := args{"source": "./in/a", "destination": c.destination}
			prepared := f.prepare("copy_file", given)
			final := `{"source":"in/a","destination":"` + c.lands + `"}`
			if prepared.Preview.Sentence != c.sentence || string(prepared.Args) != final {
				t.Errorf("%s: got %q with %s", c.destination, prepared.Preview.Sentence, prepared.Args)
			}
			done, err := f.do("copy_file", given)
			f.must(err)
			if after := f.tree(); after[c.lands] != before["in/a"] || after["in/a"] != before["in/a"] {
				t.Errorf("%s: got %q", c.destination, after)
			}
			f.undo(done)
			if !maps.Equal(before, f.tree()) {
				t.Errorf("%s: the undo left %q", c.destination, f.tree())
			}
		}
	}
}

func TestACopyLapsesIfEitherFileChanges(t *testing.T) {
	for _, changed := range []string{"a", "b"} {
		f := open(t, map[string]string{"a": "one", "b": "two"})
		given := args{"source": "a", "destination": "b"}
		f.call.Guard = f.prepare("copy_file", given).Guard
		f.put(changed, "three")
		before := f.tree()
		f.refuses("copy_file", given, "b or a has changed")
		if !maps.Equal(before, f.tree()) {
			t.Errorf("got %q", f.tree())
		}
	}
}

func TestThePreviewOfABinaryCopyGivesItsSize(t *testing.T) {
	f := open(t, map[string]string{"png": "\x00\xff\x01"})
	p := f.prepare("copy_file", args{"source": "png", "destination": "b"}).Preview
	if p.Diff != "" || !strings.Contains(p.Text, "3 bytes to copy are binary") {
		t.Errorf("got %+v", p)
	}
}

func TestAnAttachmentIsCopiedOutButNotOver(t *testing.T) {
	f := open(t, nil)
	f.call.Attachments = fstest.MapFS{"a.csv": {Data: []byte("1,2"), Mode: 0o444}}
	f.gives("copy_file", args{"source": "attachments/a.csv", "destination": "."}, "Copied attachments/a.csv to a.csv")
	if got := f.tree()["a.csv"]; !strings.HasPrefix(got, "-rw") || !strings.HasSuffix(got, "1,2") {
		t.Errorf("got %q", got)
	}
	f.refuses("copy_file", args{"source": "a.csv", "destination": "attachments"}, "read-only")
}

func TestCopyRefuses(t *testing.T) {
	f := open(t, map[string]string{"a": "one", "docs/b": ""})
	for _, c := range [][3]string{
		{"a", "./a", "to itself"}, {"docs/b", "docs", "to itself"}, {"docs", "c", "is a folder"},
		{"aa", "c", "nearest names are a"}, {"../a", "c", "outside"}, {"a", "../", "outside"},
	} {
		f.refuses("copy_file", args{"source": c[0], "destination": c[1]}, c[2])
	}
}
