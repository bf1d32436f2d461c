package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"signoff/agents/plan"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
)

// MaxDepth is how many runs may be above a child run.
const MaxDepth = 8

// Ancestry ties a child run to the step that it does.
type Ancestry struct {
	// Runs starts with the root, and ends with the parent.
	Runs     []string `json:"runs"`
	Step     string   `json:"step"`
	ThreadID string   `json:"thread_id,omitempty"`
}

type childStarted struct {
	Run string `json:"run"`
}

func (c *childStarted) apply(r *Run, s *Step, e *Event) {
	s.Status, s.ChildID, s.StartedAt, s.Error, s.Outlook, r.hasChildren = Running, c.Run, e.At, "", "", true
	s.attempts++
	e.value = s.Args
}

// startStepChild starts the run of a workflow's agent step or sub-workflow.
func (j *journal) startStepChild(s *Step) error {
	bundle := j.run.Definition.Bundle
	var child *Run
	var err error
	if s.Node.Kind == workflow.Workflow {
		if child, err = j.engine.draftWorkflow(bundle, s.Node.Target, s.Args); err == nil {
			child.Definition.InputSources = j.run.inputSources(s)
		}
	} else if child, err = draftAgent(bundle.Agents[s.Node.Target], s.Args, s.Text, j.run.Owner); err == nil {
		source := j.run.sourceOf(s.lane, s.Node.Input.UsesAt(nil))
		for _, given := range []plan.Evidence{{Source: source, Text: plainValues(s.Args)}, {Source: j.run.sourceOf(s.lane, s.Node.Text.UsesAt(nil)), Text: s.Text}} {
			if given.Source != plan.FromModel && given.Text != "" {
				child.Definition.Evidence = append(child.Definition.Evidence, given)
			}
		}
	}
	return j.startChild(s, child, err)
}

// plainValues has each string as it is, so that a quotation from it is not missed for an escape.
func plainValues(args json.RawMessage) (text string) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(args, &values) // anything else has no values
	for _, value := range sortedValues(values) {
		text += tool.Text(value) + "\n"
	}
	return text
}

// draftAgent makes an agent's run outside any thread. It is not yet stored.
func draftAgent(agent *spec.Agent, input json.RawMessage, message, owner string) (*Run, error) {
	input, err := checkInput(agent, input)
	if err != nil {
		return nil, err
	}
	d := Definition{Agent: agent, Input: input, Model: agent.Model, Request: cmp.Or(message, agent.Opening(input))}
	if d.Prompt, err = agent.Render(input, spec.Asker{User: owner, Now: time.Now()}); err != nil {
		return nil, err
	}
	row := store.Run{ID: store.NewID(), Kind: cmp.Or(agent.Mode, ModeChat), Agent: agent.Name, Title: headline(d.Request, 2*maxTitle), CreatedAt: time.Now()}
	return &Run{Run: row, Definition: d}, nil
}

// startChild stores the child with the step's start, so neither exists without the other.
func (j *journal) startChild(s *Step, child *Run, failure error) error {
	r := j.run
	above := Ancestry{Runs: append(slices.Clone(r.Definition.Above.Runs), r.ID), Step: s.ID, ThreadID: r.rootThread()}
	if failure == nil && len(above.Runs) > MaxDepth {
		failure = fmt.Errorf("agents and workflows may be nested %d deep", MaxDepth)
	}
	if failure != nil {
		return j.stage(endStep(s, stepEnded{Status: Failed, Error: failure.Error()}))
	}
	child.Owner, child.Origin, child.Private, child.ParentID, child.RootID = r.Owner, r.Origin, r.Private, r.ID, above.Runs[0]
	child.Definition.Above, child.Definition.AskReads = above, r.Definition.AskReads
	first := &journal{engine: j.engine, id: child.ID}
	if err := first.open(child); err != nil {
		return err
	}
	write, err := first.pending()
	if err != nil {
		return err
	}
	if err := j.commit([]entry{{ChildStarted, s.ID, &childStarted{Run: child.ID}}}, write.apply); err != nil {
		return err
	}
	j.engine.waker.wake(child.ID)
	return nil
}

// outcome is what a parent needs of a child that has ended.
type outcome struct {
	child, parent, step string
	end                 stepEnded
}

func (r *Run) outcome() *outcome {
	return &outcome{r.ID, r.ParentID, r.Definition.Above.Step, stepEnded{
		Status: r.State(), Output: r.Output, Error: r.Error,
		Effect: r.HadEffect(), Composed: r.composed(), Incomplete: r.result() == ResultIncomplete,
	}}
}

// report hands a child's result to its parent. The child stays due until that is stored.
func (e *Engine) report(o *outcome) error {
	defer e.waker.wake(o.parent)
	return e.withJournal(e.acting, o.parent, func(j *journal) error { return j.collect(o) })
}

func (j *journal) collect(o *outcome) error {
	reported := func(tx *store.Tx) error { return tx.MarkReported(o.child) }
	s, end := j.run.Step(o.step), o.end
	if s.ChildID != o.child || s.Status != Running {
		return j.commit(nil, reported)
	}
	if end.Status == Cancelled {
		if end.Status = Failed; j.run.flow != nil && j.run.stopping == nil {
			end.Status = Rejected
		}
	}
	return j.commit(endStep(s, end), reported)
}

// stopChild ends a step by stopping its child.
func (j *journal) stopChild(s *Step, stopping runStopping) error {
	var child *Run
	var failure error
	id := s.ChildID
	err := j.outside(j.engine.working, func(ctx context.Context) { child, failure = j.engine.stop(ctx, id, stopping) })
	switch {
	case err != nil || errors.Is(failure, context.Canceled):
		return err
	case failure != nil:
		return failure
	case !child.Ended():
		return nil
	}
	return j.collect(child.outcome())
}

// adopt gives a run that was read for showing its open children, whose cards and state are its own too.
func (e *Engine) adopt(ctx context.Context, r *Run) (err error) {
	if !r.hasChildren || r.Ended() {
		return nil
	}
	for _, s := range r.Steps {
		if s.ChildID == "" || s.Status != Running {
			continue
		}
		if s.Child, err = e.Run(ctx, s.ChildID); err != nil {
			return err
		}
		if r.children = append(r.children, s.Child); s.Child.State() == Waiting {
			s.Status = Waiting
		} else {
			r.Status = string(Running)
		}
	}
	return nil
}

// Root is the id of the run at the top of this one's tree, which may be its own.
func (r *Run) Root() string { return cmp.Or(r.RootID, r.ID) }

func (r *Run) rootThread() string { return cmp.Or(r.ThreadID, r.Definition.Above.ThreadID) }
