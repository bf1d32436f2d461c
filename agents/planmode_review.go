package agents

import (
	"context"

	"signoff/agents/plan"
)

// While the reviewer works, the draft is on record and has no cards, so a revision replaces nothing that can be decided.

// planDrafted is a plan that stands, unless the review leads to a better one.
type planDrafted struct{ callsProposed }

func (c *planDrafted) apply(r *Run, _ *Step, e *Event) {
	if e.Proposal = c.proposal(r); !r.reviewEnded {
		r.Draft, r.drafted = e.Proposal, c
	}
}

type reviewEnded struct {
	By string `json:"by"`
}

func (c *reviewEnded) apply(r *Run, _ *Step, e *Event) {
	r.reviewEnded, e.Reason = r.Draft != nil, c.By
}

// EndReview stops the review of a run's draft, whose steps then go to the gate as they are.
// It does nothing to a run whose review is over already.
func (e *Engine) EndReview(ctx context.Context, runID, by string) error {
	return e.withJournal(ctx, runID, func(j *journal) error {
		if j.run.Draft == nil || j.run.reviewEnded || j.run.stopping != nil {
			return nil
		}
		if err := j.commit([]entry{{ReviewEnded, "", &reviewEnded{By: by}}}); err != nil {
			return err
		}
		j.interruptReview()
		e.waker.wake(runID)
		return nil
	})
}

// interruptReview closes the model's connection. Nothing else of a run is under way during a review.
func (j *journal) interruptReview() {
	for cancel := range j.interrupts {
		if j.run.reviewEnded {
			(*cancel)()
		}
	}
}

func (j *journal) proposeDraft(*Step) error {
	return j.stage([]entry{{CallsProposed, "", &j.run.drafted.callsProposed}})
}

// drafted puts a draft on record. A store that fails here fails the commit of the plan too, which is reported.
func (c *consultation) drafted(made plan.Plan) {
	_, _ = c.record(entry{PlanDrafted, "", &planDrafted{*c.engine.proposal(made, c.steps)}})
}

func (r *Run) dropDraft() { r.Draft, r.drafted, r.reviewEnded = nil, nil, false }
