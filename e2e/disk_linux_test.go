package e2e

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"signoff/e2e/rig"
)

func TestAFullDiskFailsTheRequestAndCorruptsNothing(t *testing.T) {
	s := withFlows(rig.New(t, says("Hello.")), "").Start()
	waiting := resize(s, 2)
	card, thread := waiting.Approvals[0], rig.API[struct{ ID string }](s, "POST", "/threads", "")
	var normal unix.Rlimit
	equal(t, "reading the limit", unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, nil, &normal), nil)
	limitFiles := func(bytes uint64) {
		equal(t, "setting the limit", unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: normal.Max}, nil), nil)
	}

	// The first fails half way through its transaction, and the second at its commit.
	limitFiles(2 << 20)
	large := s.Do("POST", "/api/v1/threads/"+thread.ID+"/messages", rig.JSON("text", strings.Repeat("word ", 1<<20)))
	limitFiles(1)
	decision := s.Do("POST", "/api/v1/approvals/"+card.ID, rig.JSON("decision", "approve", "digest", card.Digest))
	for _, reply := range []rig.Reply{large, decision} {
		equal(t, reply.Body, reply.Status, 507)
		contains(t, reply.Body, "disk_full", "free some space")
	}
	equal(t, "reading goes on", s.Wait(waiting.ID).Status, "waiting")
	equal(t, "calls", scaleCalls(s), "")

	limitFiles(normal.Cur)
	equal(t, "with room again", s.Decide(card, "approve").Status, "succeeded")
	equal(t, "calls", scaleCalls(s), "2")
	s.Kill()
	equal(t, "integrity", queryFile(t, s, "PRAGMA integrity_check"), "ok")
	equal(t, "runs, messages and files", queryFile(t, s, "SELECT (SELECT count(*) FROM runs) || (SELECT count(*) FROM messages) || (SELECT count(*) FROM attachments)"), "100")
}

func TestACallWhoseResultDoesNotFitIsNotRepeated(t *testing.T) {
	s, run, release := startHeldCall(t)
	var normal unix.Rlimit
	equal(t, "setting the limit", unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, nil, &normal), nil)
	equal(t, "setting the limit", unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1, Max: normal.Max}, nil), nil)
	release()
	equal(t, "the run while the disk is full", rig.API[rig.Run](s, "GET", "/runs/"+run.ID+"?wait=1s", "").Status, "running")
	equal(t, "lifting the limit", unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &normal, nil), nil)
	t.Log("the step is", s.Wait(run.ID).Steps[0].Status) // unknown, unless the call outlasted the wait above
	equal(t, "calls", scaleCalls(s), "3")
}
