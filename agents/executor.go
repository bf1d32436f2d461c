package agents

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"slices"
	"strconv"

	"signoff/agents/plan"
	"signoff/store"
)

// task is one piece of a run's work. It is called with the journal locked, and
// either commits something or finds that it was overtaken.
type task func(j *journal, s *Step) error

// advance does a run's tasks until it waits for a person or ends.
func (e *Engine) advance(runID string) error {
	err := e.withJournal(e.acting, runID, func(j *journal) error {
		for e.working.Err() == nil {
			do, step := j.run.next()
			if do == nil {
				return nil
			}
			if err := j.attempt(do, step); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, ErrNotFound) {
		return nil // it ended, and was deleted with its thread
	}
	return err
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
		j.outdated = true
		if err = j.refresh(context.Background()); err == nil && !j.run.Ended() {
			err = j.end(runEnded{Status: Failed, Error: "a fault in Signoff or in a tool stopped the run; the server's log has the details"})
		}
	}()
	return do(j, s)
}

// next says what the run does next, from its state alone. Nil means nothing:
// it has ended, or only a person can move it.
func (r *Run) next() (task, *Step) {
	switch {
	case r.Ended():
		return nil, nil
	case r.stopping != "":
		return (*journal).endCancelled, nil
	case r.Kind == ModePlan:
		return r.nextInPlan()
	default:
		return r.nextInChat()
	}
}

// task is what a step needs once its turn has come.
func (s *Step) task() task {
	switch {
	case s.Status == Running:
		return (*journal).recoverStep
	case s.Status != Pending:
		return nil
	case len(s.Call.Open) > 0 && s.Call.Problem == "":
		return (*journal).fillStep
	default:
		return (*journal).passGate
	}
}

func (j *journal) endCancelled(*Step) error {
	return j.end(runEnded{Status: Cancelled, Error: j.run.stopping})
}

// end closes the run and, in the same transaction, adds what happened to its thread.
func (j *journal) end(end runEnded) error {
	entries := abandon(j.run.Steps, "not run: "+cmp.Or(end.Error, "the run ended"))
	return j.commit(append(entries, entry{RunEnded, "", &end}), func(tx *store.Tx) error {
		if j.run.ThreadID == "" {
			return nil
		}
		rows, err := messageRows(j.run.transcript(), j.run.Turn, j.run.ID)
		if err != nil {
			return err
		}
		return tx.AppendMessages(j.run.ThreadID, rows)
	})
}

// propose turns calls into steps. Their ids are Signoff's own.
func (j *journal) propose(text string, calls []plan.Call, objections []string) error {
	proposal := &callsProposed{Text: text, Objections: objections}
	for i, call := range calls {
		step := proposedStep{ID: strconv.Itoa(len(j.run.Steps) + i + 1), Sentence: j.engine.describe(call), Call: call}
		if t := j.engine.Tool(call.Tool); t != nil {
			step.ReadOnly = t.For(call.Args).ReadOnly
		}
		proposal.Steps = append(proposal.Steps, step)
	}
	return j.commit([]entry{{CallsProposed, "", proposal}})
}

func (e *Engine) describe(call plan.Call) string {
	if t := e.Tool(call.Tool); t != nil {
		return t.Describe(call.Args)
	}
	return "Run " + cmp.Or(call.Tool, "a call that could not be read")
}

func firstStep(steps []*Step, match func(*Step) bool) *Step {
	if i := slices.IndexFunc(steps, match); i >= 0 {
		return steps[i]
	}
	return nil
}
