package agents_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/store"
	"signoff/store/storetest"
)

// walk acts at random on a thread, mostly without waiting for the engine. Every
// write has a name of its own, so that its effects can be counted.
type walk struct {
	*world
	random   *rand.Rand
	names    atomic.Int64
	threadID string
	// allowed counts, for each call, the decisions that let it run once.
	allowed map[string]int
}

func TestNoEffectIsRepeatedOrUnapproved(t *testing.T) {
	effects := 0
	for seed := range storetest.Seeds(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			k := &walk{random: rand.New(rand.NewPCG(seed, 1)), allowed: map[string]int{}}
			k.world = newWorld(t, func(w *world) { w.script = k.propose })
			k.inCalls(k.dawdle)
			k.threadID = must(k.NewThread(k.ctx, "ada", "", nil)).ID
			for range 60 {
				k.move()
			}
			k.check()
			effects += len(k.ran())
		})
	}
	if effects == 0 {
		t.Error("no call ever ran")
	}
}

func (k *walk) newName() string { return fmt.Sprintf(`{"name":"n%d"}`, k.names.Add(1)) }

func (k *walk) propose(req llm.Request) llmtest.Turn {
	if last(req.Messages).Role != llm.User {
		return llmtest.Turn{Text: "Finished."}
	}
	return calls("write "+k.newName(), "look "+k.newName(), "write "+k.newName(), "write "+k.newName())
}

// dawdle makes some writes slow, so that crashes and cancels land inside them, and some fail.
func (k *walk) dawdle(ctx context.Context, call string) error {
	switch {
	case strings.HasPrefix(call, "look"):
	case strings.HasSuffix(call, "7"):
		return errors.New("failed")
	case call[len(call)-1]%2 == 1:
		select {
		case <-ctx.Done():
		case <-time.After(10 * time.Millisecond):
		}
	}
	return ctx.Err()
}

func (k *walk) move() {
	var err error
	row, none := k.db.OpenRun(k.ctx, k.threadID)
	switch roll := k.random.IntN(20); {
	case none != nil && roll < 6:
		_, err = k.Retry(k.ctx, k.threadID, "", "ada", "chat")
	case none != nil || roll == 0:
		mode := []string{agents.ModeChat, agents.ModePlan}[k.random.IntN(2)]
		_, err = k.Send(k.ctx, agents.Request{ThreadID: k.threadID, Text: "go", Mode: mode, By: "ada"})
	case roll == 1:
		_, err = k.Cancel(k.ctx, row.ID, "ada")
	case roll < 5:
		k.restart()
	case roll < 14:
		err = k.decideAny(k.settle(row.ID))
	default:
		err = k.decideAny(must(k.Run(k.ctx, row.ID)))
	}
	if !errors.Is(err, agents.ErrConflict) && !errors.Is(err, agents.ErrInvalid) {
		k.ok(err)
	}
	time.Sleep(time.Duration(k.random.IntN(2)) * time.Millisecond)
}

// decideAny sometimes picks a card that is closed, as a stale tab would.
func (k *walk) decideAny(r *agents.Run) error {
	stale := k.random.IntN(6) == 0
	cards := slices.DeleteFunc(r.Approvals, func(a *agents.Approval) bool { return a.Undecided() == stale })
	if len(cards) == 0 {
		return nil
	}
	card := cards[k.random.IntN(len(cards))]
	verdicts := card.Kind.Verdicts()
	d, args := agents.Decision{Verdict: verdicts[max(0, k.random.IntN(2*len(verdicts))-len(verdicts))]}, string(card.Args)
	switch coin := k.random.IntN(3) == 0; {
	case d.Verdict == agents.Edit || d.Verdict == agents.Approve && coin:
		args = k.newName()
		d = withArgs(d.Verdict, args)
	case d.Verdict == agents.Reject && coin:
		d.Note = "try again"
	}
	err := k.try(card, d)
	if err == nil && stale {
		k.t.Errorf("a card that was %s took a decision", card.Status)
	}
	if err == nil && (d.Verdict == agents.Approve || d.Verdict == agents.Retry) {
		k.allowed[strings.NewReplacer(`{"name":"`, "write ", `"}`, "").Replace(args)]++
	}
	return err
}

func (k *walk) check() {
	if row, err := k.db.OpenRun(k.ctx, k.threadID); err == nil {
		if r := k.settle(row.ID); !r.Ended() {
			k.equal(must(k.CountApprovals(k.ctx, store.ApprovalFilter{})), max(len(r.Open()), 1))
			must(k.Cancel(k.ctx, r.ID, "ada"))
		}
	}
	for _, call := range k.ran() {
		if k.allowed[call]--; strings.HasPrefix(call, "write") && k.allowed[call] < 0 {
			k.t.Errorf("%s ran more often than it was approved", call)
		}
	}
	for _, row := range must(k.Runs(k.ctx, store.RunFilter{}, store.Page{Limit: 500})).Items {
		r := must(k.Run(k.ctx, row.ID))
		for _, s := range r.Steps {
			ran := slices.Contains(k.keys, r.ID+"/"+s.ID)
			if !r.Ended() || r.Status != row.Status || s.Undecided() != nil || !s.Settled() && s.Status != agents.Unknown ||
				ran && !s.ReadOnly && (s.Status == agents.Skipped || s.Status == agents.Rejected) {
				k.t.Errorf("step %s (ran: %v) of the run %s", s.ID, ran, states(r))
			}
		}
		if strings.Contains(r.Error, "a fault in") {
			k.t.Error(r.Error)
		}
	}
	k.equal(must(k.CountApprovals(k.ctx, store.ApprovalFilter{})), 0)
	// An import accepts only a history in which every call has its result.
	must(k.ImportThread(k.ctx, "ada", must(k.ExportThread(k.ctx, k.threadID))))
}
