package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"signoff/agents/workflow"
)

// A workflow's state is a tree of lanes. Only the open ones are walked, so the
// cost of a step does not grow with the run.

// lane is steps that run in order: the workflow's own, a branch, one round of a
// loop, or a step's on_failure.
type lane struct {
	// owner is the step that holds the lane, or nil. number is its place there, or rescueLane.
	owner  *Step
	number int
	nodes  []*workflow.Step
	// prefix starts the ids of its steps, and names the rounds of the loops around it.
	prefix string
	// nested reports that a loop or a parallel step is around it.
	nested bool

	begun int
	last  *Step
}

const rescueLane = -1

// flowStep is what a Step has in a workflow.
type flowStep struct {
	lane *lane
	// items are a loop's. lanes holds those opened so far, and open those that have not succeeded.
	items       []json.RawMessage
	lanes, open []*lane
	rescue      *lane

	failures   int
	repeatable bool
	// composed reports that the output of the step's child run holds a model's words.
	composed bool
	// stateSet and stateError tell what became of the step's Node.State.
	stateSet   bool
	stateError string
}

func (s *Step) holdsLanes() bool {
	return s.Node != nil && (s.Node.Kind == workflow.ForEach || s.Node.Kind == workflow.Parallel)
}

func (s *Step) laneCount() int {
	if s.Node.Kind == workflow.ForEach {
		return len(s.items)
	}
	return len(s.Node.Branches)
}

// laneAt returns one of the step's lanes, which is new if it has not been opened.
func (s *Step) laneAt(number int) *lane {
	switch {
	case number == rescueLane:
		return s.rescue
	case number < len(s.lanes):
		return s.lanes[number]
	case s.Node.Kind == workflow.ForEach:
		return &lane{owner: s, number: number, nodes: s.Node.Branches[0].Steps, prefix: fmt.Sprintf("%s[%d].", s.ID, number), nested: true}
	}
	return &lane{owner: s, number: number, nodes: s.Node.Branches[number].Steps, prefix: s.lane.prefix, nested: true}
}

func (s *Step) mayRetry() bool {
	return s.Status == Failed && s.repeatable && s.Node.Retry != nil && s.failures < s.Node.Retry.Attempts
}

func (s *Step) needsState() bool { return s.Status == Succeeded && s.Node.State != nil && !s.stateSet }

// fate says whether the step is over, and if it ended badly, which step is to blame.
func (s *Step) fate() (over bool, fault *Step) {
	switch {
	case !s.Settled() || s.mayRetry() || s.needsState():
		return false, nil
	case s.Status == Failed && s.rescue != nil:
		return s.rescue.fate()
	case s.Status == Failed || s.Status == Rejected || s.stateError != "":
		return true, s
	}
	return true, nil
}

func (l *lane) fate() (over bool, fault *Step) {
	if l.last != nil {
		if over, fault = l.last.fate(); !over || fault != nil {
			return over, fault
		}
	}
	return l.begun == len(l.nodes), nil
}

// quiet reports that nothing in the lane is under way.
func (l *lane) quiet() bool {
	return l == nil || l.last == nil || l.last.Settled() && l.last.rescue.quiet()
}

func (l *lane) output() json.RawMessage {
	if l.last == nil {
		return nil
	}
	return l.last.Output
}

// halt is why the steps inside another may not go on.
type halt struct {
	status Status
	reason string
}

// blame words a fault for the step or the run around it.
func blame(fault *Step) *halt {
	switch {
	case fault.holdsLanes() && fault.Error != "":
		return &halt{fault.Status, fault.Error}
	case fault.Status == Rejected && fault.Card != nil:
		return &halt{Rejected, fmt.Sprintf("%s rejected step %s", fault.Card.DecidedBy, fault.ID)}
	case fault.Status == Rejected:
		return &halt{Rejected, fmt.Sprintf("step %s: %s", fault.ID, fault.Error)}
	}
	return &halt{Failed, fmt.Sprintf("step %s failed: %s", fault.ID, cmp.Or(fault.stateError, fault.Error))}
}

func (a *agenda) workflow(own *lane) {
	if over, fault := own.fate(); over {
		a.add((*journal).endWorkflow, fault)
	} else {
		a.lane(own, nil)
	}
}

func (a *agenda) lane(l *lane, h *halt) {
	if l.last != nil {
		if over, fault := l.last.fate(); !over {
			a.flowStep(l.last, h)
			return
		} else if fault != nil {
			return
		}
	}
	if h == nil && l.begun < len(l.nodes) {
		a.add(func(j *journal, _ *Step) error { return j.begin(l) }, nil)
	}
}

// flowStep takes a step that is not over. A halt begins nothing new, and never cuts
// a call short: its outcome would be unknown.
func (a *agenda) flowStep(s *Step, h *halt) {
	switch {
	case s.needsState():
		a.add((*journal).setState, s)
	case s.mayRetry():
		if h == nil {
			a.add((*journal).retryStep, s)
		}
	case s.Settled():
		a.lane(s.rescue, h)
	case s.holdsLanes():
		a.lanesOf(s, h)
	case s.Status == Running && s.ChildID != "":
		if h = cmp.Or(h, a.timedOut(s)); h != nil {
			stopping := runStopping{Reason: h.reason, As: Failed, Patient: true}
			a.slow(func(j *journal, s *Step) error { return j.stopChild(s, stopping) }, s)
		}
	// A step that a person chose to retry may have had its effect, and so is never just dropped.
	case h != nil && (s.Status == Pending && (s.Outcome == nil || s.Outcome.Verdict != Retry) || s.Status == Waiting):
		a.add(func(j *journal, s *Step) error { return j.drop(s, h.reason) }, s)
	case s.Status == Pending && !s.RetryAt.IsZero() && !a.due(s.RetryAt):
		a.active = true
	case s.Node.Kind == workflow.Function:
		a.slow((*journal).runFunction, s)
	case s.Node.Kind == workflow.Agent || s.Node.Kind == workflow.Workflow:
		a.add((*journal).startStepChild, s)
	default:
		a.slow(s.task(), s)
	}
}

// slow offers a task that lets go of the lock.
func (a *agenda) slow(do task, s *Step) {
	if a.active = a.active || do != nil; a.do == nil && do != nil && !a.busy[s.ID] {
		a.do, a.step, a.beside = do, s, s.lane.nested
	}
}

func (a *agenda) timedOut(s *Step) *halt {
	if s.Node.Timeout > 0 && a.due(s.StartedAt.Add(s.Node.Timeout)) {
		return &halt{Failed, fmt.Sprintf("step %s did not end within its time limit of %v", s.ID, s.Node.Timeout)}
	}
	return nil
}

func (a *agenda) lanesOf(s *Step, outer *halt) {
	var first *Step
	s.open = slices.DeleteFunc(s.open, func(l *lane) bool {
		over, fault := l.fate()
		if fault != nil && (first == nil || fault.lastChange < first.lastChange) {
			first = fault
		}
		return over && fault == nil
	})
	h := a.timedOut(s)
	if first != nil && (h == nil || first.EndedAt.Before(s.StartedAt.Add(s.Node.Timeout))) {
		h = blame(first)
	}
	h = cmp.Or(h, outer)
	for _, l := range s.open {
		a.lane(l, h)
	}
	switch {
	case h != nil && !slices.ContainsFunc(s.open, func(l *lane) bool { return !l.quiet() }):
		a.add(func(j *journal, s *Step) error {
			return j.stage(endStep(s, stepEnded{Status: h.status, Error: h.reason}))
		}, s)
	case h != nil:
	case len(s.lanes) < s.laneCount() && len(s.open) < max(s.Node.Concurrency, 1):
		a.lane(s.laneAt(len(s.lanes)), nil)
	case len(s.open) == 0:
		a.add((*journal).gather, s)
	}
}
