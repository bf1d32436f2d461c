package agents_test

import (
	"os"
	"path/filepath"
	"testing"

	"signoff/agents/policy"
	"signoff/agents/tool/files"
)

func TestRulesAboutWritingAndReadingHoldForAppendsCopiesAndMoves(t *testing.T) {
	dir := t.TempDir()
	workspace := must(files.Open(dir))
	w := newWorld(t, func(w *world) { w.setup.Tools = workspace.Tools() })
	t.Cleanup(func() { w.ok(workspace.Close()) })
	for _, name := range []string{"open.txt", "private.txt", "free.txt"} {
		w.ok(os.WriteFile(filepath.Join(dir, name), []byte("text\n"), 0o600))
	}
	w.rule(
		policy.Rule{Tool: "write_file", When: `args.path startsWith "locked/"`, Action: policy.Deny},
		policy.Rule{Tool: "read_file", When: `args.path == "private.txt"`, Action: policy.Deny},
		policy.Rule{Tool: "append_file", Action: policy.Allow},
		policy.Rule{Tool: "copy_file", Action: policy.Allow},
		policy.Rule{Tool: "delete_file", When: `args.path == "open.txt"`, Action: policy.Deny},
		policy.Rule{Tool: "move_file", Action: policy.Allow},
	)
	for call, rule := range map[string]string{
		`append_file {"path":"./locked/a","content":"x"}`:            "write_file, and policy rule 1",
		`copy_file {"source":"open.txt","destination":"locked/"}`:    "write_file, and policy rule 1",
		`copy_file {"source":"/private.txt","destination":"stolen"}`: "read_file, and policy rule 2",
		`move_file {"source":"private.txt","destination":"stolen"}`:  "read_file, and policy rule 2",
		`move_file {"source":"free.txt","destination":"locked/"}`:    "write_file, and policy rule 1",
		`move_file {"source":"open.txt","destination":"gone"}`:       "delete_file, and policy rule 5",
	} {
		w.wantIn(w.chat("go", calls(call)).Steps[0].Error, "denied by policy", rule)
	}
	w.equal(len(must(os.ReadDir(dir))), 3)
	allowed := calls(`copy_file {"source":"open.txt","destination":"b"}`, `append_file {"path":"b","content":"more"}`)
	w.wantStates(w.chat("go", allowed), "succeeded: succeeded succeeded")
	w.equal(string(must(os.ReadFile(filepath.Join(dir, "b")))), "text\nmore\n")
}
