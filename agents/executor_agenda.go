package agents

import "time"

// task is one piece of a run's work. It is called with the journal locked, and
// either stages something or finds that it was overtaken.
type task func(j *journal, s *Step) error

// agenda is what a run does next. It follows from the run's state and the time alone.
type agenda struct {
	now time.Time
	// busy holds the steps whose tasks are under way beside the executor.
	busy map[string]bool

	// do is nil if nothing can be begun now.
	do   task
	step *Step
	// beside reports that other steps may go on while do works.
	beside bool
	// active reports that the run will go on without a person.
	active bool
	// wakeAt is the next deadline, if there is one.
	wakeAt time.Time
}

func (r *Run) agenda(now time.Time, busy map[string]bool) *agenda {
	a := &agenda{now: now, busy: busy}
	switch {
	case r.Ended():
	case r.stopping != nil:
		if a.active = true; len(busy) == 0 {
			a.add((*journal).endStopped, nil)
		}
	case r.Parked != "":
	default:
		for _, card := range r.undecided() {
			if a.due(card.ExpiresAt) {
				a.add((*journal).expire, r.Step(card.StepID))
			}
		}
		switch {
		case r.flow != nil:
			a.workflow(r.flow)
		case r.Kind == ModePlan:
			a.add(r.nextInPlan())
		default:
			a.add(r.nextInChat())
		}
	}
	return a
}

// add offers a task, which may be nil. The first one is taken.
func (a *agenda) add(do task, s *Step) {
	if a.active = a.active || do != nil; a.do == nil {
		a.do, a.step = do, s
	}
}

// due reports whether a deadline has passed, and otherwise notes it. The zero time never passes.
func (a *agenda) due(deadline time.Time) bool {
	if deadline.After(a.now) && (a.wakeAt.IsZero() || deadline.Before(a.wakeAt)) {
		a.wakeAt = deadline
	}
	return !deadline.IsZero() && !deadline.After(a.now)
}

// task is what a step needs once its turn has come.
func (s *Step) task() task {
	switch {
	case s.Status == Running && s.ChildID != "":
		return nil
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
