package files_test

import (
	"maps"
	"testing"
)

func TestAMoveKeepsTheFileAndIsUndone(t *testing.T) {
	for destination, lands := range map[string]string{"b": "b", "/": "a", "new/deep/": "new/deep/a", "old": "old/a"} {
		f := open(t, map[string]string{"in/a": "\x00\xffGrüße", "old/b": "kept"})
		before := f.tree()
		given := args{"source": "./in/a", "destination": destination}
		if got := f.prepare("move_file", given).Preview.Sentence; got != "Move in/a to "+lands {
			t.Errorf("%s: got %q", destination, got)
		}
		done, err := f.do("move_file", given)
		f.must(err)
		if after := f.tree(); after[lands] != before["in/a"] || after["in/a"] != "" {
			t.Errorf("%s: got %q", destination, after)
		}
		f.undo(done)
		if !maps.Equal(before, f.tree()) {
			t.Errorf("%s: the undo left %q", destination, f.tree())
		}
	}
}

func TestAMoveReplacesNothing(t *testing.T) {
	f := open(t, map[string]string{"a": "one", "b": "two", "docs/c": ""})
	before := f.tree()
	for _, c := range [][3]string{
		{"a", "b", "exists already"}, {"a", "./a", "exists already"}, {"docs", "d", "is a folder"}, {"a", "../a", "outside"},
	} {
		f.refuses("move_file", args{"source": c[0], "destination": c[1]}, c[2])
	}
	if !maps.Equal(before, f.tree()) {
		t.Errorf("got %q", f.tree())
	}
}

func TestAMoveAndItsUndoLeaveLaterWorkAlone(t *testing.T) {
	given := args{"source": "a", "destination": "b"}
	f := open(t, map[string]string{"a": "one"})
	f.call.Guard = f.prepare("move_file", given).Guard
	f.put("a", "two")
	f.refuses("move_file", given, "a has changed")

	for name, want := range map[string]string{"b": "b has changed", "a": "exists already"} {
		f := open(t, map[string]string{"a": "one"})
		done, err := f.do("move_file", given)
		f.must(err)
		f.put(name, "later")
		f.undoIsRefused(done, want)
	}
}
