package agents

import (
	"slices"

	"signoff/agents/plan"
)

// Proposal is a set of calls proposed together: one chat turn, one round of a plan's reads, or one revision of a plan.
type Proposal struct {
	Text       string
	Steps      []*Step
	Objections []string
	// Reading marks reads that come before a plan's first effect. The planner goes on from their results.
	Reading bool

	// reads is the round of reads just before this proposal, if there was one.
	reads *Proposal
	held  []plan.Proposed
	// shortfall and closing are those of plan.Plan.
	shortfall, closing string
}

// Numbered lists the proposal's steps after the reads that led to them, which is how a plan counts its steps.
func (p *Proposal) Numbered() []*Step {
	var rounds [][]*Step
	for round := p; round != nil; round = round.reads {
		rounds = append(rounds, round.Steps)
	}
	slices.Reverse(rounds)
	return slices.Concat(rounds...)
}

// position counts from 1.
func (p *Proposal) position(s *Step) int { return slices.Index(p.Numbered(), s) + 1 }
