package agents

import (
	"context"
	"time"
)

// Cancel stops a run and its children, and returns it once it has ended. A model's
// connection is closed at once. A call with an effect that is cut short is left as unknown.
func (e *Engine) Cancel(ctx context.Context, runID, by string) (*Run, error) {
	return e.Withdraw(ctx, runID, "stopped by "+by)
}

// Withdraw is Cancel with a reason of the caller's own.
func (e *Engine) Withdraw(ctx context.Context, runID, reason string) (*Run, error) {
	r, err := e.stop(ctx, runID, runStopping{Reason: reason, As: Cancelled})
	if err == nil && r.Ended() && r.State() != Cancelled {
		return nil, Refuse(ErrConflict, "the run's status is %s, so it cannot be cancelled", r.Status)
	}
	return r, err
}

// stop ends a run that is open, and leaves any other as it is.
func (e *Engine) stop(ctx context.Context, runID string, stopping runStopping) (*Run, error) {
	if err := e.withJournal(ctx, runID, func(j *journal) error { return j.halt(stopping) }); err != nil {
		return nil, err
	}
	return e.Wait(ctx, runID)
}

// stopIfWaiting is stop, but returns ErrConflict for a run that is working.
func (e *Engine) stopIfWaiting(ctx context.Context, runID, reason string) error {
	err := e.withJournal(ctx, runID, func(j *journal) error {
		row, err := e.db.Run(ctx, runID) // the row knows of the children too
		switch {
		case err != nil:
			return err
		case working(row.Status) || j.run.agenda(time.Now(), nil).active:
			return ErrConflict
		}
		return j.halt(runStopping{Reason: reason, As: Cancelled})
	})
	if err == nil {
		_, err = e.Wait(ctx, runID)
	}
	return err
}

func (j *journal) halt(stopping runStopping) error {
	if earlier := j.run.stopping; j.run.Ended() || earlier != nil && (!earlier.Patient || stopping.Patient) {
		return nil
	}
	if err := j.commit([]entry{{RunStopping, "", &stopping}}); err != nil {
		return err
	}
	j.interrupt()
	j.engine.waker.wake(j.id)
	return nil
}

func (j *journal) interrupt() {
	patient := j.run.stopping.Patient
	j.stopSeen = !patient
	for cancel, hasEffect := range j.interrupts {
		if !patient || !hasEffect {
			(*cancel)()
		}
	}
}

func (j *journal) endStopped(*Step) error {
	stopping := *j.run.stopping
	if s := firstStep(j.run.Steps, func(s *Step) bool { return s.Status == Running && s.ChildID != "" }); s != nil {
		return j.stopChild(s, runStopping{Reason: stopping.Reason, As: Cancelled, Patient: stopping.Patient})
	}
	return j.end(runEnded{Status: stopping.As, Error: stopping.Reason})
}
