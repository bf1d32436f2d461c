package files_test

import (
	"maps"
	"strings"
	"testing"
)

func TestAppendAddsWholeLinesAndIsUndone(t *testing.T) {
	for _, c := range [][3]string{
		{"a\n", "b", "a\nb\n"},
		{"a", "b\n", "a\nb\n"},
		{"a", "\nb", "a\nb\n"},
		{"a\n", "\nb", "a\n\nb\n"},
		{"a\r\nb", "c\n牛奶", "a\r\nb\r\nc\r\n牛奶\r\n"},
		{"a\r\nb\n", "c\r\n", "a\r\nb\nc\n"},
		{"", "a", "a\n"},
		{"\ufeff", "a", "\ufeffa\n"},
	} {
		f := open(t, map[string]string{"list": c[0]})
		before := f.tree()
		done, err := f.do("append_file", args{"path": "list", "content": c[1]})
		if err != nil || f.content("list") != c[2] {
			t.Fatalf("%q: got %q, %v", c, f.content("list"), err)
		}
		f.undo(done)
		if !maps.Equal(before, f.tree()) {
			t.Errorf("%q: the undo left %q", c, f.content("list"))
		}
	}
}

func TestAppendShowsItsChangeAndIsGuarded(t *testing.T) {
	f := open(t, nil)
	for _, want := range [][3]string{
		{"Create new/list", "@@\n+milk\n", "milk"}, {"Append to new/list", " milk\n+tea\n", "tea"},
	} {
		given := args{"path": "./new/list", "content": want[2]}
		prepared := f.prepare("append_file", given)
		if p := prepared.Preview; p.Sentence != want[0] || !strings.HasSuffix(p.Diff, want[1]) {
			t.Errorf("got %+v, want %q", p, want)
		}
		f.call.Guard = prepared.Guard
		f.gives("append_file", given, "Added 1 line to new/list")
		f.refuses("append_file", given, "has changed")
	}
}

func TestAppendRefuses(t *testing.T) {
	f := open(t, map[string]string{"png": "\x00", "docs/a": ""})
	for path, want := range map[string]string{"png": "binary", "docs": "folder", "new/": "folder", "../a": "outside"} {
		f.refuses("append_file", args{"path": path, "content": "x"}, want)
	}
	f.refuses("append_file", args{"path": "docs/a", "content": ""}, "content is empty")
}
