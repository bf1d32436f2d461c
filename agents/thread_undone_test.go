package agents_test

import (
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/policy"
)

const undoneNote = "[This earlier step was undone, so its change is gone: "

func wroteTwoFiles(t *testing.T) (*world, *agents.Run) {
	w, _, _ := withFiles(t)
	w.rule(policy.Rule{Tool: "write_file", Action: policy.Allow})
	both := calls(`write_file {"path":"a.txt","content":"x"}`, `write_file {"path":"b.txt","content":"x"}`)
	return w, w.chat("Schreibe x in a.txt und b.txt", both)
}

func TestTheModelHearsOfAnUndoWithTheNextMessage(t *testing.T) {
	w, r := wroteTwoFiles(t)
	w.followUp(r.ThreadID, "Danke")
	w.undo(r, "2")
	w.restart()
	for _, text := range []string{"Was gibt es?", "Und jetzt?"} {
		w.followUp(r.ThreadID, text)
		w.wantIn(w.told(), "user: Was gibt es?\n\n"+undoneNote+"Create b.txt]")
		w.equal(strings.Count(w.told(), undoneNote), 1)
	}
}

func TestARetryHearsOfAnUndoAfterTheResults(t *testing.T) {
	w, r := wroteTwoFiles(t)
	w.undo(r, "")
	w.retry(r)
	w.wantIn(w.told(), "Saved b.txt (1 line)\n\n"+undoneNote+"Create b.txt]\n\n"+undoneNote+"Create a.txt]")
}

func TestTheModelHearsOfNoUndoThatWasRejectedOrWhoseTurnIsGone(t *testing.T) {
	w, r := wroteTwoFiles(t)
	w.undo(r, "1")
	w.settle(w.post(agents.Request{ThreadID: r.ThreadID, Text: "Doch nicht", Replace: 1}).ID)
	w.followUp(r.ThreadID, "Und jetzt?")
	w.equal(strings.Contains(w.told(), undoneNote), false)

	w, r = wroteTwoFiles(t)
	w.rule()
	w.decide(w.card(w.undo(r, "1")), agents.Reject)
	w.followUp(r.ThreadID, "Und jetzt?")
	w.equal(strings.Contains(w.told(), undoneNote), false)
}
