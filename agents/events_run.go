package agents

import (
	"cmp"
	"encoding/json"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/workflow"
)

// The changes to a run as a whole.

func (d *Definition) apply(r *Run, _ *Step, _ *Event) {
	if r.Definition = *d; d.Bundle != nil {
		r.flow, r.Shared, r.decoded = &lane{nodes: r.Workflow().Steps}, d.Shared, workflow.Decoded{}
	}
}

type runStopping struct {
	Reason string `json:"reason"`
	// As is the status that the run will end with.
	As Status `json:"as"`
	// Patient lets a call with an effect finish. Only a person's stop is worth an unknown outcome.
	Patient bool `json:"patient,omitempty"`
}

func (c *runStopping) apply(r *Run, _ *Step, e *Event) { r.stopping, e.Reason = c, c.Reason }

type runEnded struct {
	Status Status          `json:"status"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  string          `json:"error,omitempty"`
}

func (c *runEnded) apply(r *Run, _ *Step, e *Event) {
	r.Status, r.Output, r.Error, r.EndedAt = string(c.Status), c.Output, c.Error, e.At
	e.Status, e.Reason = c.Status, c.Error
	r.abandonExchange()
	r.dropDraft()
}

func (t *Trimmed) apply(r *Run, _ *Step, _ *Event) { r.Trimmed = *t }

type modelAsked struct {
	Role   plan.Role `json:"role"`
	Model  string    `json:"model"`
	Prompt string    `json:"prompt"`
}

func (c *modelAsked) apply(r *Run, _ *Step, e *Event) {
	r.abandonExchange()
	e.Exchange = &Exchange{Seq: e.Seq, Role: c.Role, Model: c.Model, Stage: len(r.Proposals), StartedAt: e.At, prompt: c.Prompt}
	r.Exchanges = append(r.Exchanges, e.Exchange)
}

// abandonExchange closes a request whose reply a crash kept from the journal.
func (r *Run) abandonExchange() {
	if last := lastOf(r.Exchanges); last != nil && last.EndedAt.IsZero() {
		last.Error, last.EndedAt = "Signoff stopped before the reply came", last.StartedAt
	}
}

type modelReplied struct {
	Reply llm.Reply `json:"reply"`
	Error string    `json:"error,omitempty"`
}

func (c *modelReplied) apply(r *Run, _ *Step, e *Event) {
	e.Exchange = lastOf(r.Exchanges)
	e.Exchange.Reply, e.Exchange.Error, e.Exchange.EndedAt = c.Reply, c.Error, e.At
}

type planReviewed struct{ plan.Review }

func (c *planReviewed) apply(r *Run, _ *Step, e *Event) {
	e.Review = &c.Review
	if last := lastOf(r.Exchanges); last != nil {
		last.Reviews = append(last.Reviews, c.Review)
	}
}

type callsProposed struct {
	Text       string          `json:"text,omitempty"`
	Steps      []proposedStep  `json:"steps"`
	Objections []string        `json:"objections,omitempty"`
	Reading    bool            `json:"reading,omitempty"`
	Held       []plan.Proposed `json:"held,omitempty"`
	Shortfall  string          `json:"shortfall,omitempty"`
	Closing    string          `json:"closing,omitempty"`
}

type proposedStep struct {
	ID       string    `json:"id"`
	Sentence string    `json:"sentence"`
	ReadOnly bool      `json:"read_only,omitempty"`
	Call     plan.Call `json:"call"`
}

func (c *callsProposed) proposal(r *Run) *Proposal {
	proposal := &Proposal{Text: c.Text, Objections: c.Objections, Reading: c.Reading, held: c.Held}
	proposal.shortfall, proposal.closing = c.Shortfall, c.Closing
	if last := lastOf(r.Proposals); last != nil && last.Reading {
		proposal.reads = last
		if c.Reading { // only a new effect makes up for the one that gave way
			proposal.shortfall = cmp.Or(c.Shortfall, last.shortfall)
		}
	}
	for _, p := range c.Steps {
		proposal.Steps = append(proposal.Steps, &Step{
			ID: p.ID, Status: Pending, Sentence: p.Sentence, ReadOnly: p.ReadOnly,
			Call: p.Call, Proposed: p.Call.Args, Args: p.Call.Args, LeftOpen: p.Call.Open,
		})
	}
	return proposal
}

func (c *callsProposed) apply(r *Run, _ *Step, e *Event) {
	e.Proposal = c.proposal(r)
	r.Proposals = append(r.Proposals, e.Proposal)
	r.dropDraft()
	for _, s := range e.Proposal.Steps {
		r.addStep(s)
	}
}
