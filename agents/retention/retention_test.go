package retention_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/audit"
	"signoff/agents/retention"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
	"signoff/store/storetest"
)

type world struct {
	retention.Pruner
	t   *testing.T
	dir string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newWorld has a workflow, outer, whose child asks for a call that gives size bytes and can be undone.
func newWorld(t *testing.T, size int) *world {
	w := &world{t: t, dir: t.TempDir()}
	w.DB = must(storetest.Open(t, w.dir))
	w.Engine = agents.New(w.DB)
	t.Cleanup(func() { w.Engine.Shutdown(context.Background()); _ = w.DB.Close() })
	var text strings.Builder
	for random := rand.New(rand.NewPCG(1, 2)); text.Len() < size; {
		fmt.Fprintf(&text, "%0200x ", random.Uint64())
	}
	dump := tool.Func("dump", "Gives text.", func(context.Context, struct{}) (string, error) { return text.String(), nil })
	dump.Undo = &tool.Undo{Run: func(context.Context, tool.Done) (json.RawMessage, error) { return nil, nil }}
	inner := &workflow.Definition{Name: "inner", Steps: []*workflow.Step{{ID: "call", Kind: workflow.Tool, Target: "dump"}}}
	outer := &workflow.Definition{Name: "outer", Steps: []*workflow.Step{{ID: "child", Kind: workflow.Workflow, Target: "inner"}}}
	must(0, errors.Join(w.Engine.Configure(agents.Setup{Tools: []*tool.Tool{dump}, Workflows: []*workflow.Definition{inner, outer}}), w.Engine.Start(t.Context())))
	return w
}

func (w *world) start(name string) string {
	return must(w.Engine.StartWorkflow(w.t.Context(), agents.Start{Workflow: name, By: "ana", Origin: "api", Key: store.NewID()})).ID
}

func (w *world) approve(runID string) string {
	card := must(w.Engine.Wait(w.t.Context(), runID)).Open()[0]
	must(w.Engine.Decide(w.t.Context(), card.ID, agents.Decision{Verdict: agents.Approve, Digest: card.Digest, By: "bo"}))
	if run := must(w.Engine.Wait(w.t.Context(), runID)); run.State() != agents.Succeeded {
		w.t.Errorf("the run is %s: %s", run.Status, run.Error)
	}
	return runID
}

func (w *world) expectPruned(cutoff time.Time, want int) {
	w.t.Helper()
	if got := must(w.Prune(w.t.Context(), cutoff)); got != want {
		w.t.Fatalf("%d runs were pruned, want %d", got, want)
	}
}

func (w *world) size() (bytes int64) {
	for _, name := range must(filepath.Glob(filepath.Join(w.dir, store.FileName+"*"))) {
		bytes += must(os.Stat(name)).Size()
	}
	return bytes
}

func TestAThousandLargeRunsArePruned(t *testing.T) {
	runs := 1000
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		runs = 100 // the race detector slows SQLite tenfold
	}
	if storetest.Shared() {
		runs = 30 // PostgreSQL reuses the space by itself, so there are no files to measure
	}
	w := newWorld(t, 100_000)
	open := w.start("outer")
	var clients sync.WaitGroup
	for range 10 {
		clients.Go(func() {
			for range runs / 10 {
				w.approve(w.start("inner"))
			}
		})
	}
	clients.Wait()
	cutoff := time.Now()
	w.approve(w.start("inner"))

	before := w.size()
	w.expectPruned(cutoff, runs)
	after := w.size()
	t.Logf("%d bytes became %d", before, after)
	if !storetest.Shared() && (before < int64(runs)*100_000 || after > before/10) {
		t.Fatal("the files did not shrink to a tenth")
	}
	w.approve(open)
	decided := 0
	for entry, err := range (audit.Log{DB: w.DB, Engine: w.Engine}).Entries(t.Context(), audit.Period{}, "") {
		if must(entry, err).AskedBy != "ana" || entry.Decisions()[0].By != "bo" || entry.Pruned != strings.Contains(string(entry.Output), "SHA-256") {
			t.Fatalf("an entry has changed: %+v", entry)
		}
		decided++
	}
	if decided != runs+2 {
		t.Fatalf("the audit has %d calls", decided)
	}
}

func TestChildrenGoWithTheirRootAndAnUndoWithWhatItUndid(t *testing.T) {
	w := newWorld(t, 10)
	done := w.approve(w.start("outer"))
	undo := must(w.Engine.Undo(t.Context(), done, "", "ana"))
	w.expectPruned(time.Now(), 0)
	w.approve(undo.ID)
	w.expectPruned(time.Now(), 3)
	var left int
	must(0, w.DB.QueryRow(t.Context(), "SELECT (SELECT count(*) FROM claims) + (SELECT count(*) FROM events) + (SELECT count(*) FROM search_entries)").Scan(&left))
	if kept := must(audit.Log{DB: w.DB, Engine: w.Engine}.List(t.Context(), audit.Period{}, store.Page{})); left != 0 || len(kept.Items) != 2 {
		t.Fatalf("%d rows are left, and the audit is %+v", left, kept.Items)
	}
}

func TestAnUndoStaysWhileItsClaimIsNeeded(t *testing.T) {
	w := newWorld(t, 10)
	done := w.approve(w.start("inner"))
	w.approve(must(w.Engine.Undo(t.Context(), done, "", "ana")).ID)
	cutoff := time.Now()
	// As a run is kept by a thread that is still in use.
	must(0, w.DB.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec("UPDATE runs SET thread_id = 'used' WHERE id = $1", done)
		return errors.Join(err, tx.InsertThread(store.Thread{ID: "used", UpdatedAt: time.Now()}))
	}))
	w.expectPruned(cutoff, 0)
	if _, err := w.Engine.Undo(t.Context(), done, "", "ana"); err == nil {
		t.Fatal("it was undone twice")
	}
	w.expectPruned(time.Now(), 2)
}
