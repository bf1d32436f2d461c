package e2e

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

// midCall has a node run a call of scale, which lasts until finish.
func midCall(t *testing.T, node *rig.Server) (run rig.Run, finish func()) {
	t.Helper()
	before := scaleCalls(node)
	run = node.Write("workspace/hold", "").Ask("ops", "chat", "Scale to 3")
	approveOn(node, run)
	rig.Eventually(t, "the call began", func() bool { return scaleCalls(node) != before })
	return run, func() { equal(t, "ending the call", os.Remove(filepath.Join(node.Data, "workspace", "hold")), nil) }
}

func TestADeadNodesRunIsTakenOverInThirtySeconds(t *testing.T) {
	t.Parallel()
	// The node that starts alone is River's leader, which is the slower case.
	nodes, _ := cluster(t, withScale(rig.New(t, rig.Calls(scale(3)))), 1)
	dying, heir := nodes[0], nodes[0].Node().Start()
	run, finish := midCall(t, dying)
	defer finish()
	dying.Kill()
	died := time.Now()
	run = rig.API[rig.Run](heir, http.MethodGet, "/runs/"+run.ID+"?wait=30s", "")
	t.Logf("taken over after %.1f s", time.Since(died).Seconds())
	equal(t, "the step", run.Steps[0].Status, "unknown")
	equal(t, "status", heir.Decide(run.Approvals[0], "done").Status, "succeeded")
	equal(t, "calls", scaleCalls(heir), "3")
}

func TestAPausedNodeCannotAdvanceARunThatItHasLost(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	asked, paused := make(chan struct{}), make(chan struct{})
	s := withScale(rig.New(t, func(request llm.Request) llmtest.Turn {
		if requests.Add(1) > 1 {
			return rig.Calls(scale(2))(request)
		}
		return llmtest.Turn{Calls: []llm.Call{scale(1)}, Pause: func(context.Context, int) { close(asked); <-paused }}
	}))
	nodes, _ := cluster(t, s.Write("config.yaml", s.Read("config.yaml")+"  - {tool: scale, action: allow}\n"), 2)
	run := send(nodes[0], "ops", "Scale")
	<-asked
	nodes[0].Pause()
	close(paused) // its answer now waits for it, and asks for a call that needs no card
	equal(t, "status", nodes[1].Wait(run.ID).Status, "succeeded")
	nodes[0].Resume()
	equal(t, "a new run on the node that was paused", nodes[0].Ask("ops", "chat", "Scale").Status, "succeeded")
	equal(t, "stopping", nodes[0].Signal(syscall.SIGTERM), nil)
	equal(t, "calls", scaleCalls(s), "2 2")
	equal(t, "steps", len(nodes[1].Wait(run.ID).Steps), 1)
}

func TestACardExpiresAfterItsNodeHasGone(t *testing.T) {
	t.Parallel()
	s := withScale(rig.New(t, rig.Calls(scale(3))))
	nodes, _ := cluster(t, s.Write("config.yaml", s.Read("config.yaml")+"  - {tool: scale, action: ask, expires: 2s}\n"), 2)
	run := nodes[0].Ask("ops", "chat", "Scale to 3")
	nodes[0].Kill()
	rig.Eventually(t, "the card expired", func() bool { return nodes[1].Wait(run.ID).Steps[0].Status == "failed" })
}

func TestEverythingResumesAfterTheDatabaseRestarts(t *testing.T) {
	t.Parallel()
	nodes, database := cluster(t, withScale(rig.New(t, rig.Calls(scale(3)))), 2)
	waiting := nodes[1].Ask("ops", "chat", "Scale to 3")
	running, finish := midCall(t, nodes[0])
	database.Stop()
	finish() // so the result has nowhere to go for now
	for _, request := range [][2]string{{"GET", "/readyz"}, {"GET", "/api/v1/runs"}, {"GET", "/api/v1/customers"}, {"GET", "/approvals"}, {"POST", "/api/v1/threads"}} {
		reply := nodes[1].Do(request[0], request[1], "")
		equal(t, request[1], reply.Status, http.StatusServiceUnavailable)
		contains(t, reply.Body, "database cannot be reached")
	}
	equal(t, "liveness", nodes[1].Do(http.MethodGet, "/healthz", "").Status, http.StatusOK)
	rig.Eventually(t, "the other node noticed", func() bool { return nodes[0].Do(http.MethodGet, "/readyz", "").Status != http.StatusOK })

	equal(t, "starting", database.Start(), nil)
	for _, node := range nodes {
		rig.Eventually(t, "the node was ready", func() bool { return node.Do(http.MethodGet, "/readyz", "").Status == http.StatusOK })
	}
	equal(t, "the run that was in its call", nodes[1].Wait(running.ID).Status, "succeeded")
	socket, _ := nodes[1].Listen("/approvals")
	socket.Next()
	equal(t, "the run that waited", nodes[0].Decide(waiting.Approvals[0], "approve").Status, "succeeded")
	socket.Until("Nothing is waiting")
	equal(t, "calls", scaleCalls(nodes[0]), "3 3")
}

func TestARollingRestartLosesNothing(t *testing.T) {
	t.Parallel()
	nodes, _ := cluster(t, withScale(rig.New(t, rig.Calls(scale(3)))), 3)
	for i, node := range nodes {
		run, finish := midCall(t, node)
		stopped := make(chan error)
		go func() { stopped <- node.Signal(syscall.SIGTERM) }()
		rig.Eventually(t, "the node was no longer ready", func() bool { return node.Do(http.MethodGet, "/readyz", "").Status == http.StatusServiceUnavailable })
		late := send(node, "ops", "Scale to 3")
		next := nodes[(i+1)%len(nodes)]
		equal(t, "a run that the stopping node accepted", next.Wait(late.ID).Status, "waiting")
		finish()
		equal(t, "stopping", <-stopped, nil)
		equal(t, "the run that was in its call", next.Wait(run.ID).Status, "succeeded")
		node.Start()
	}
	equal(t, "calls", scaleCalls(nodes[0]), "3 3 3")
}

func TestANodePausedAsItsIntentIsStoredMakesNoCallOnceItHasLostTheRun(t *testing.T) {
	t.Parallel()
	nodes, database := cluster(t, withScale(rig.New(t, rig.Calls(scale(3)))), 2)
	run := nodes[0].Ask("ops", "chat", "Scale to 3")
	// The commit of the intent waits for a lock that this connection holds.
	conn, err := pgx.Connect(t.Context(), database.URL)
	equal(t, "connecting", err, nil)
	_, err = conn.Exec(t.Context(), `SELECT pg_advisory_lock(7);
		CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON events INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.list LIKE '%`+string(agents.StepStarted)+`%') EXECUTE FUNCTION linger()`)
	equal(t, "making the trigger", err, nil)
	var deciding sync.WaitGroup
	deciding.Go(func() { approveOn(nodes[0], run) })
	rig.Eventually(t, "the commit began", func() bool {
		return queryCount(t, database, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted") > 0
	})
	nodes[0].Pause()
	equal(t, "letting it through", conn.Close(t.Context()), nil)
	rig.Eventually(t, "the step was unknown", func() bool { return nodes[1].Wait(run.ID).Steps[0].Status == "unknown" })
	nodes[0].Resume()
	deciding.Wait()
	equal(t, "stopping", nodes[0].Signal(syscall.SIGTERM), nil)
	equal(t, "the retried run", nodes[1].Decide(nodes[1].Wait(run.ID).Approvals[0], "retry").Status, "succeeded")
	equal(t, "calls", scaleCalls(nodes[1]), "3")
}
