package agents_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAValuePastItsLimitFailsItsStep(t *testing.T) {
	w := newWorld(t)
	const text = "${{ input.text }}"
	r := w.flow(fmt.Sprintf("input: {text: {type: string}}\nsteps: [{id: a, value: %q}]", strings.Repeat(text, 17)), fmt.Sprintf(`{"text":%q}`, strings.Repeat("x", 1<<20)))
	w.wantStates(r, "failed: failed")
	w.wantIn(r.Error, "16 MB")
}

func TestARunsTitleAndSentencesAreForPeople(t *testing.T) {
	w := newWorld(t)
	r := w.flow("input: {file_names: {type: array, items: {type: string}}}\nsteps: [{id: a, tool: remove, args: {ids: [4, 5, 6]}}]", `{"file_names":["notes","todo"]}`)
	w.equal(r.Title, "flow: file names “notes” and “todo”")
	w.equal(w.card(r).Sentence, "Run remove with ids 4 and 2 more")
}
