package agents

import (
	"context"
	"slices"
)

// Cancel stops a run, and returns it once it has ended. A model's connection is
// closed at once. A call with an effect that is cut short is left as unknown.
func (e *Engine) Cancel(ctx context.Context, runID, by string) (*Run, error) {
	return e.stop(ctx, runID, "stopped by "+by, Queued, Running, Waiting, Cancelled)
}

// stop cancels a run that is in one of the given states.
func (e *Engine) stop(ctx context.Context, runID, reason string, from ...Status) (*Run, error) {
	err := e.withJournal(ctx, runID, func(j *journal) error {
		switch {
		case !slices.Contains(from, j.run.State()):
			return Refuse(ErrConflict, "the run's status is %s, so it cannot be cancelled", j.run.Status)
		case j.run.Ended() || j.run.stopping != "":
			return nil
		}
		if err := j.commit([]entry{{RunStopping, "", &runStopping{Reason: reason}}}); err != nil {
			return err
		}
		if j.interrupt != nil {
			j.interrupt()
		}
		e.waker.wake(runID)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return e.Wait(ctx, runID)
}
