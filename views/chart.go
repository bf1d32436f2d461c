package views

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"signoff/agents"
	"signoff/agents/workflow"
)

// How much of a large workflow is drawn at once.
const (
	stepsDrawn    = 40
	branchesDrawn = 12
	roundsDrawn   = 24
)

// chart is a workflow as it is drawn, by itself or with a run. A loop's body is drawn once, for one round.
type chart struct {
	*workflow.Definition
	run *agents.Run
	// picked is the id of a step, or of a round such as each[3].
	picked string
	// prefix starts the ids of the steps in the round that is being drawn.
	prefix string
	// still is set for a draft, which has no address for links to vary.
	still bool
}

func newChart(ctx context.Context, d *workflow.Definition, run *agents.Run) chart {
	return chart{Definition: d, run: run, picked: Param(ctx, "step")}
}

// WorkflowURL is the page of a workflow.
func WorkflowURL(name string) string { return "/workflows/" + url.PathEscape(name) }

func stepURL(runID, stepID string) string { return RunURL(runID) + "?step=" + url.QueryEscape(stepID) }

// step is nil for one that has not been reached.
func (c chart) step(node *workflow.Step) *agents.Step {
	if c.run == nil {
		return nil
	}
	return c.run.Step(c.prefix + node.ID)
}

func (c chart) status(node *workflow.Step) agents.Status {
	s := c.step(node)
	switch {
	case s == nil:
		return ""
	case s.Status == agents.Running && len(node.Branches) > 0 && c.run.State() == agents.Waiting:
		return agents.Waiting
	}
	return s.Status
}

// holdsPicked reports whether the picked step is the node, or inside it.
func (c chart) holdsPicked(node *workflow.Step) bool {
	id, _, _ := strings.Cut(c.picked[strings.LastIndex(c.picked, ".")+1:], "[")
	for inner := range (&workflow.Definition{Steps: []*workflow.Step{node}}).All() {
		if inner.ID == id {
			return true
		}
	}
	return false
}

// stepWindow is the stretch of a lane around the picked step, or else around the last one reached.
func (c chart) stepWindow(nodes []*workflow.Step) (first, end int) {
	at := slices.IndexFunc(nodes, c.holdsPicked)
	for i := len(nodes) - 1; at < 0 && i >= 0; i-- {
		if c.step(nodes[i]) != nil {
			at = i
		}
	}
	return window(at, len(nodes), stepsDrawn)
}

func (c chart) branchWindow(branches []workflow.Branch) (first, end int) {
	at := slices.IndexFunc(branches, func(b workflow.Branch) bool { return slices.ContainsFunc(b.Steps, c.holdsPicked) })
	return window(at, len(branches), branchesDrawn)
}

// window is the page of a list that has the given item.
func window(at, total, size int) (first, end int) {
	first = max(at, 0) / size * size
	return first, min(first+size, total)
}

// urgency orders statuses by how much they say about a round.
var urgency = []agents.Status{agents.Succeeded, agents.Running, agents.Rejected, agents.Failed, agents.Waiting, agents.Unknown}

// rounds is what has become of a loop's rounds.
type rounds struct {
	loopID string
	total  int
	// begun has the most urgent status among each round's steps, and shown is the round to draw.
	begun []agents.Status
	shown int
}

func (c chart) roundsOf(node *workflow.Step) rounds {
	r := rounds{loopID: c.prefix + node.ID}
	loop := c.step(node)
	if loop == nil {
		return r
	}
	var items []json.RawMessage
	_ = json.Unmarshal(loop.Args, &items) // what is no list has no rounds
	r.total = len(items)
	for _, s := range c.run.Steps {
		number, inside := r.numberIn(s.ID)
		if !inside {
			continue
		}
		for len(r.begun) <= number {
			r.begun = append(r.begun, agents.Succeeded)
		}
		status := s.Status
		if status == agents.Pending {
			status = agents.Running
		}
		if slices.Index(urgency, status) > slices.Index(urgency, r.begun[number]) {
			r.begun[number] = status
		}
	}
	for number, status := range r.begun {
		if slices.Index(urgency, status) > slices.Index(urgency, r.begun[r.shown]) {
			r.shown = number
		}
	}
	if number, inside := r.numberIn(c.picked); inside && number < len(r.begun) {
		r.shown = number
	}
	return r
}

func (r rounds) numberIn(stepID string) (number int, inside bool) {
	rest, inside := strings.CutPrefix(stepID, r.loopID)
	if !inside || !strings.HasPrefix(rest, "[") {
		return 0, false
	}
	digits, _, _ := strings.Cut(rest[1:], "]")
	number, err := strconv.Atoi(digits)
	return number, err == nil && number >= 0
}

func (r rounds) id(number int) string { return fmt.Sprintf("%s[%d]", r.loopID, number) }

func (r rounds) count(status agents.Status) (n int) {
	for _, each := range r.begun {
		if each == status {
			n++
		}
	}
	return n
}

func (c chart) inside(r rounds) chart {
	c.prefix = r.id(r.shown) + "."
	return c
}
