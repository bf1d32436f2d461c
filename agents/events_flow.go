package agents

import (
	"encoding/json"
	"time"

	"signoff/agents/plan"
	"signoff/agents/workflow"
)

// The changes that only a workflow has.

// stepBegun adds the next step of a lane.
type stepBegun struct {
	Owner    string    `json:"owner,omitempty"`
	Lane     int       `json:"lane,omitempty"`
	Call     plan.Call `json:"call"`
	Text     string    `json:"text,omitempty"`
	Sentence string    `json:"sentence"`
	ReadOnly bool      `json:"read_only,omitempty"`
}

func (c *stepBegun) apply(r *Run, _ *Step, e *Event) {
	l := r.flow
	if owner := r.Step(c.Owner); owner != nil {
		if l = owner.laneAt(c.Lane); c.Lane == len(owner.lanes) {
			owner.lanes, owner.open = append(owner.lanes, l), append(owner.open, l)
		}
	}
	s := &Step{
		ID: e.Step, Node: l.nodes[l.begun], Status: Pending, Sentence: c.Sentence, ReadOnly: c.ReadOnly, Text: c.Text,
		Call: c.Call, Proposed: c.Call.Args, Args: c.Call.Args, lastChange: e.Seq, flowStep: flowStep{lane: l},
	}
	l.begun, l.last = l.begun+1, s
	if s.Node.OnFailure != nil {
		s.rescue = &lane{owner: s, number: rescueLane, nodes: s.Node.OnFailure.Steps, prefix: l.prefix, nested: l.nested}
	}
	if s.holdsLanes() {
		s.Status, s.StartedAt = Running, e.At
	}
	if s.Node.Kind == workflow.ForEach {
		_ = json.Unmarshal(s.Args, &s.items) // a step whose value is no list ends at once
	}
	r.addStep(s)
	e.value = s.Args
}

type stepRetried struct {
	At time.Time `json:"at"`
}

func (c *stepRetried) apply(_ *Run, s *Step, e *Event) {
	s.Status, s.RetryAt, s.ChildID, e.Reason = Pending, c.At, "", s.Error
}

type stateSet struct {
	State json.RawMessage `json:"state,omitempty"`
	Error string          `json:"error,omitempty"`
}

func (c *stateSet) apply(r *Run, s *Step, e *Event) {
	if s.stateSet, s.stateError = true, c.Error; c.Error == "" {
		r.Shared, s.Shared = c.State, c.State
	}
	e.value, e.Reason = c.State, c.Error
}

// runParked with no reason lets the run go on.
type runParked struct {
	Reason string `json:"reason,omitempty"`
}

func (c *runParked) apply(r *Run, _ *Step, e *Event) { r.Parked, e.Reason = c.Reason, c.Reason }
