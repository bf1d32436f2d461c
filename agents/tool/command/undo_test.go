package command_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/command"
)

// setting is a tool that keeps one value in a file.
type setting struct {
	*tool.Tool
	t    *testing.T
	file string
}

func storing(value string) []string { return append(shell(`printf '%s\n' "$1" >state`), "sh", value) }

func newSetting(t *testing.T, start string, call, guard []string) setting {
	dir := t.TempDir()
	s := setting{toolOf(t, dir, command.Definition{Command: call, Guard: guard, Undo: storing("${{ guard }}")}), t, filepath.Join(dir, "state")}
	s.set(start)
	return s
}

func (s setting) set(value string) { must(s.t, os.WriteFile(s.file, []byte(value+"\n"), 0o600)) }

func (s setting) value() string {
	data, err := os.ReadFile(s.file)
	must(s.t, err)
	return strings.TrimSuffix(string(data), "\n")
}

func (s setting) do(ctx context.Context, args string) tool.Done {
	prepared, err := s.Prepare(ctx, []byte(args))
	must(s.t, err)
	done := tool.Done{Args: []byte(args), Guard: prepared.Guard}
	_, err = s.Run(tool.WithCall(ctx, tool.Call{KeepMemo: func(memo json.RawMessage) { done.Memo = memo }}), done.Args)
	must(s.t, err)
	return done
}

func (s setting) undo(done tool.Done) tool.Preview {
	prepared, err := s.Undo.Prepare(s.t.Context(), done)
	must(s.t, err)
	_, err = s.Undo.Run(s.t.Context(), done)
	must(s.t, err)
	return prepared.Preview
}

func (s setting) undoIsRefused(done tool.Done, want string) {
	s.t.Helper()
	before := s.value()
	_, prepareErr := s.Undo.Prepare(s.t.Context(), done)
	_, runErr := s.Undo.Run(s.t.Context(), done)
	if !strings.Contains(fmt.Sprint(prepareErr), want) || !strings.Contains(fmt.Sprint(runErr), want) || s.value() != before {
		s.t.Errorf("got %v and %v, want %q and no change", prepareErr, runErr, want)
	}
}

var readState = []string{"cat", "state"}

func TestUndoingInReverseRetracesEveryState(t *testing.T) {
	values := []string{"", "3", "a b", "two\nlines\n", "${{ secrets.token }}", "$(echo x)", "é"}
	random := rand.New(rand.NewPCG(1, 0))
	s := newSetting(t, "-2", storing("${{ args.text }}"), readState)
	var calls []tool.Done
	var states []string
	for range 25 {
		states = append(states, s.value())
		calls = append(calls, s.do(t.Context(), fmt.Sprintf(`{"text":%q}`, values[random.IntN(len(values))])))
	}
	for i, done := range slices.Backward(calls) {
		if s.undo(done); s.value() != states[i] {
			t.Fatalf("undoing %s: got %q, want %q", done.Args, s.value(), states[i])
		}
	}
}

func TestUndoShowsItsEffectAndKeepsLaterWork(t *testing.T) {
	s := newSetting(t, "3", storing("${{ args.n }}"), readState)
	done := s.do(t.Context(), `{"n":5}`)
	s.set("7")
	s.undoIsRefused(done, `now gives "7"`)
	s.set("5")
	if p := s.undo(done); !slices.Equal(p.Table[1], []string{"5", "3"}) {
		t.Errorf("got %+v", p)
	}
	s.undoIsRefused(done, "has changed")
}

func TestADeletionIsUndoneThoughItsGuardFails(t *testing.T) {
	s := newSetting(t, "3", []string{"rm", "state"}, readState)
	done := s.do(t.Context(), `{}`)
	if s.undo(done); s.value() != "3" {
		t.Errorf("got %q", s.value())
	}
	s.undoIsRefused(done, "has changed")
}

func TestAGuardThatHangsAfterTheCallCostsOnlyTheUndo(t *testing.T) {
	s := newSetting(t, "3", storing("5"), shell("grep 3 state || sleep 600"))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	s.undoIsRefused(s.do(ctx, `{}`), "gave no answer")
}

func TestAGuardThatCannotBePutBackIsIrreversible(t *testing.T) {
	for start, want := range map[string]string{token: "secret", "\xff": "binary", "--all": "option"} {
		s := newSetting(t, start, storing("5"), readState)
		if prepared, err := s.Prepare(t.Context(), []byte(`{}`)); err != nil || !prepared.Irreversible {
			t.Errorf("%q: got %+v, %v", start, prepared, err)
		}
		s.undoIsRefused(s.do(t.Context(), `{}`), want)
	}
}

func TestAnUndoWithoutAGuardSaysSo(t *testing.T) {
	dir := t.TempDir()
	s := setting{t: t, Tool: toolOf(t, dir, command.Definition{Command: []string{"mkdir", "${{ args.name }}"}, Undo: []string{"rmdir", "${{ args.name }}"}})}
	p := s.undo(s.do(t.Context(), `{"name":"a-b"}`))
	if entries, _ := os.ReadDir(dir); len(entries) > 0 || !strings.Contains(p.Text, "no guard") {
		t.Errorf("got %v and %+v", entries, p)
	}
}

func TestAnUndoTellsTheRulesWhatItPutsBack(t *testing.T) {
	for _, c := range []struct {
		call       []string
		args, want string
	}{
		{storing("${{ args.n }}"), `{"n":5}`, `{"n":0}`},
		{storing("${{ args.text }}"), `{"text":"5"}`, `{"text":"0"}`},
		{storing("5"), `{}`, ""},
	} {
		s := newSetting(t, "0", c.call, readState)
		prepared, err := s.Undo.Prepare(t.Context(), s.do(t.Context(), c.args))
		must(t, err)
		var got string
		for _, same := range prepared.AmountsTo {
			got += string(same.Args)
		}
		if got != c.want {
			t.Errorf("undoing %s amounts to %q, want %q", c.args, got, c.want)
		}
	}
}
