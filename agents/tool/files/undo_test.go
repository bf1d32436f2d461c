package files_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// record is a call as the journal has it.
type record struct {
	*tool.Undo
	tool.Done
}

func (f *fixture) do(name string, given args) (record, error) {
	var r record
	f.call = tool.Call{KeepMemo: func(memo json.RawMessage) { r.Memo = memo }}
	t, ctx, raw := f.begin(name, given)
	_, err := t.Run(ctx, raw)
	r.Undo, r.Args = t.Undo, raw
	return r, err
}

func (f *fixture) undo(r record) tool.Preview {
	f.Helper()
	prepared, err := r.Prepare(f.Context(), r.Done)
	f.must(err)
	_, err = r.Run(tool.WithCall(f.Context(), tool.Call{Guard: prepared.Guard}), r.Done)
	f.must(err)
	return prepared.Preview
}

func (f *fixture) undoIsRefused(r record, want string) {
	f.Helper()
	before := f.tree()
	_, prepareErr := r.Prepare(f.Context(), r.Done)
	_, runErr := r.Run(f.Context(), r.Done)
	if !strings.Contains(fmt.Sprint(prepareErr), want) || !strings.Contains(fmt.Sprint(runErr), want) || !maps.Equal(before, f.tree()) {
		f.Errorf("got %v and %v, want %q and no change", prepareErr, runErr, want)
	}
}

// tree is each entry's mode and bytes.
func (f *fixture) tree() map[string]string {
	tree := map[string]string{}
	f.must(fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		f.must(err)
		info, err := entry.Info()
		f.must(err)
		if tree[name] = info.Mode().String(); !entry.IsDir() {
			tree[name] += f.content(name)
		}
		return nil
	}))
	return tree
}

func TestUndoingInReverseRetracesEveryState(t *testing.T) {
	names := []string{"bom.txt", "binary", "empty", "old/a.txt", "new/b.txt", "new/deep/c.txt"}
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := open(t, map[string]string{"bom.txt": "\ufeffone\r\ntwo\r\n", "binary": "\x00\xff\xfe\U0010FE41\ufffd\xc3", "empty": "", "old/a.txt": "one"})
		for _, name := range names[:4] {
			f.must(os.Chmod(filepath.Join(f.dir, name), []fs.FileMode{0o400, 0o666, 0o755}[random.IntN(3)]))
		}
		var records []record
		var states []map[string]string
		for len(records) < 12 {
			state, name, text := f.tree(), names[random.IntN(len(names))], fmt.Sprint("one\n", random.IntN(3))
			kind := random.IntN(3)
			given := []args{{"path": name, "content": text}, {"path": name, "old": "one", "new": text}, {"path": name}}[kind]
			if r, err := f.do([]string{"write_file", "edit_file", "delete_file"}[kind], given); err == nil {
				records, states = append(records, r), append(states, state)
			}
		}
		for i, r := range slices.Backward(records) {
			if f.undo(r); !maps.Equal(f.tree(), states[i]) {
				t.Fatalf("seed %d, undoing %s: got %q, want %q", seed, r.Args, f.tree(), states[i])
			}
		}
	}
}

func TestUndoShowsItsEffectAndKeepsLaterWork(t *testing.T) {
	f := open(t, map[string]string{"a": "old\n"})
	written, err := f.do("write_file", args{"path": "a", "content": "new\n"})
	f.must(err)
	f.put("a", "later\n")
	f.undoIsRefused(written, "a has changed")
	deleted, err := f.do("delete_file", args{"path": "a"})
	f.must(err)
	f.undoIsRefused(written, "has been deleted")
	f.put("a", "new\n")
	f.undoIsRefused(deleted, "made again")
	f.must(os.Chmod(filepath.Join(f.dir, "a"), 0o700))
	f.undoIsRefused(written, "other permissions")
	f.must(os.Chmod(filepath.Join(f.dir, "a"), 0o600))
	if p := f.undo(written); p.Sentence != "Restore a" || !strings.Contains(p.Diff, "-new\n+old\n") {
		t.Errorf("got %+v", p)
	}
	f.undoIsRefused(written, "nothing to undo")

	created, err := f.do("write_file", args{"path": "d/e/f", "content": "x"})
	f.must(err)
	f.put("d/mine", "kept")
	if p := f.undo(created); p.Sentence != "Delete d/e/f" || f.content("d/mine") != "kept" || f.tree()["d/e"] != "" {
		t.Errorf("got %+v and %q", p, f.tree())
	}
}

func TestWhatCannotBeKeptIsIrreversible(t *testing.T) {
	t.Setenv("TEST_KEY", "pässword")
	secrets, err := secret.New(map[string]secret.Source{"key": {Env: "TEST_KEY"}})
	if err != nil {
		t.Fatal(err)
	}
	f := open(t, map[string]string{"early": "\xffpässword\x00", "key": "\xffpässword", "large": strings.Repeat("x", 1<<20+1), "fits": strings.Repeat("x", 1<<20)})
	// A secret that the workspace does not know is masked by the journal, even among binary data.
	early, err := f.do("delete_file", args{"path": "early"})
	f.must(err)
	early.Memo = secrets.MaskJSON(early.Memo)
	f.undoIsRefused(early, "held a secret")

	f.workspace.SetSecrets(secrets)
	for name, why := range map[string]string{"key": "held a secret", "large": "over 1 MiB", "fits": ""} {
		if got := f.prepare("delete_file", args{"path": name}).Irreversible; got != (why != "") {
			t.Errorf("%s: irreversible is %v", name, got)
		}
		r, err := f.do("delete_file", args{"path": name})
		f.must(err)
		if why == "" {
			f.undo(r)
		} else if f.undoIsRefused(r, why); strings.Contains(string(r.Memo), "content") {
			t.Errorf("%s was kept", name)
		}
	}
}

func FuzzUndoRestoresAnyBytes(f *testing.F) {
	f.Add("\xf4\x8f\xb8\U0010FEFF\xed\xa0\x80\u2028")
	f.Fuzz(func(t *testing.T, content string) {
		w := open(t, map[string]string{"a": content})
		r, err := w.do("delete_file", args{"path": "a"})
		w.must(err)
		if secret.HoldsMask(content) {
			return
		}
		if w.undo(r); w.content("a") != content {
			t.Errorf("got %q", w.content("a"))
		}
	})
}
