package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"signoff/agents/plan"
	"signoff/store"
)

// advance does a run's tasks until it waits or ends.
func (e *Engine) advance(runID string) error {
	var unreported *outcome
	err := e.withJournal(e.acting, runID, func(j *journal) error {
		err := j.work()
		if r := j.run; err == nil && r.Ended() && !r.WakeAt.IsZero() {
			unreported = r.outcome()
		}
		return err
	})
	if err == nil && unreported != nil {
		err = e.report(unreported)
	}
	if errors.Is(err, ErrNotFound) {
		return nil // it ended, and was deleted
	}
	return err
}

// work returns only when no task is under way, so a run never has two executors.
func (j *journal) work() error {
	for {
		next := &agenda{}
		if j.fault == nil && j.engine.working.Err() == nil {
			next, j.fault = j.upcoming()
		}
		switch {
		case next.beside:
			j.spawn(next.do, next.step)
		case next.do != nil:
			j.note(j.attempt(next.do, next.step))
		case len(j.busy) > 0:
			j.note(j.flush())
			j.idle(next.wakeAt)
		default:
			j.note(j.flush())
			fault := j.fault
			j.fault, j.resumed = nil, false
			return fault
		}
	}
}

// upcoming has no task if the run is another node's.
func (j *journal) upcoming() (*agenda, error) {
	if err := j.refresh(j.engine.acting); err != nil {
		return &agenda{}, err
	}
	if err := j.park(); err != nil {
		return &agenda{}, err
	}
	next := j.run.agenda(time.Now(), j.busy)
	if next.do == nil {
		return next, nil
	}
	if mine, err := j.hold(); !mine {
		return &agenda{}, err
	}
	return next, nil
}

func (j *journal) note(err error) { j.fault = cmp.Or(j.fault, err) }

// spawn hands the lock to a task, which so begins in the state that it was chosen in.
func (j *journal) spawn(do task, s *Step) {
	if j.busy == nil {
		j.busy = map[string]bool{}
	}
	j.busy[s.ID] = true
	go func() {
		defer j.mu.Unlock()
		j.note(j.attempt(do, s))
		delete(j.busy, s.ID)
		j.signal()
	}()
	j.mu.Lock()
}

func (j *journal) idle(until time.Time) {
	var deadline <-chan time.Time
	if !until.IsZero() {
		deadline = time.After(time.Until(until))
	}
	j.mu.Unlock()
	defer j.mu.Lock()
	select {
	case <-j.changed:
	case <-deadline:
	}
}

// attempt fails the run if its task panics. Left due, it would take the process
// down again at every start.
func (j *journal) attempt(do task, s *Step) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		slog.Error("a run panicked", "run", j.id, "cause", cause, "stack", string(debug.Stack()))
		_ = j.flush() // what it staged before is sound, and may be the run's very start
		j.discard(fmt.Errorf("a run panicked: %v", cause))
		if err = j.refresh(context.Background()); err != nil || j.run.Ended() {
			return
		}
		const reason = "a fault in Signoff or in a tool stopped the run; the server's log has the details"
		if j.run.stopping == nil {
			err = j.halt(runStopping{Reason: reason, As: Failed})
		} else {
			err = j.end(runEnded{Status: Failed, Error: reason})
		}
	}()
	return do(j, s)
}

// end closes the run and, in the same transaction, adds what happened to its thread.
func (j *journal) end(end runEnded) error {
	entries := abandon(j.run.Steps, "not run: "+cmp.Or(end.Error, "the run ended"))
	if j.run.ThreadID == "" {
		return j.stage(append(entries, entry{RunEnded, "", &end}))
	}
	return j.commit(append(entries, entry{RunEnded, "", &end}), func(tx *store.Tx) error {
		rows, err := messageRows(j.run.transcript(), j.run.Turn, j.run.ID)
		if err != nil {
			return err
		}
		return tx.AppendMessages(j.run.ThreadID, rows)
	})
}

func (j *journal) propose(made plan.Plan) error {
	return j.stage([]entry{{CallsProposed, "", j.engine.proposal(made, len(j.run.Steps))}})
}

// proposal turns calls into steps, whose ids go on from those of the earlier ones.
func (e *Engine) proposal(made plan.Plan, earlier int) *callsProposed {
	proposal := &callsProposed{
		Text: made.Text, Objections: made.Objections, Reading: made.Reading, Held: made.Held,
		Shortfall: made.Shortfall, Closing: made.Closing,
	}
	for i, call := range made.Steps {
		step := proposedStep{ID: strconv.Itoa(earlier + i + 1), Sentence: e.describe(call), Call: call}
		if t := e.Tool(call.Tool); t != nil {
			step.ReadOnly = t.For(call.Args).ReadOnly
		}
		proposal.Steps = append(proposal.Steps, step)
	}
	return proposal
}

func (e *Engine) describe(call plan.Call) string {
	if t := e.Tool(call.Tool); t != nil {
		return t.Tell(call.Args)
	}
	return "Run " + cmp.Or(call.Tool, "a call that could not be read")
}

func firstStep(steps []*Step, match func(*Step) bool) *Step {
	if i := slices.IndexFunc(steps, match); i >= 0 {
		return steps[i]
	}
	return nil
}
