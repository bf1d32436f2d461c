package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/skills"
)

// nextInPlan: steps run strictly in order. While one waits, the later ones get
// their cards, so that the person can decide the whole plan at once.
func (r *Run) nextInPlan() (task, *Step) {
	if r.reviewEnded {
		return (*journal).proposeDraft, nil
	}
	revision := lastOf(r.Proposals)
	if revision == nil {
		return (*journal).makePlan, nil
	}
	current := firstStep(revision.Steps, func(s *Step) bool { return !s.Settled() })
	// What became of an interrupted call is settled before anything else.
	if current != nil && (current.Status == Running || current.Status == Unknown) {
		return current.task(), current
	}
	if halt := firstStep(revision.Steps, revision.haltsAt); halt != nil {
		return (*journal).haltPlan, halt
	}
	if current == nil && revision.Reading {
		return (*journal).makePlan, nil
	}
	if current == nil {
		return (*journal).concludePlan, nil
	}
	if do := current.task(); do != nil {
		return do, current
	}
	if later := firstStep(revision.Steps, func(s *Step) bool { return s.Status == Pending && !s.lookedAt }); later != nil {
		return (*journal).lookAhead, later
	}
	return nil, nil
}

// haltsAt reports a step that the plan cannot go past. The planner hears of a read that failed, and may try another.
func (p *Proposal) haltsAt(s *Step) bool {
	return s.Status == Rejected || s.Status == Failed && (!p.Reading || s.DeniedBy != "" || !s.ReadOnly)
}

func hasFailed(s *Step) bool { return s.Status == Failed }

func (j *journal) makePlan(*Step) error {
	r := j.run
	if d := r.Definition; d.Resumes && len(r.Proposals) == 0 {
		if len(d.Remaining) == 0 {
			return j.answer()
		}
		return j.propose(plan.Plan{Steps: d.Remaining})
	}
	var read int
	var held []plan.Proposed
	var failure string
	if last := lastOf(r.Proposals); last != nil && last.Reading {
		read, failure = len(last.Numbered()), last.shortfall
		if failed := firstStep(last.Steps, hasFailed); failed != nil {
			failure = last.failure(failed)
		} else if firstStep(last.Steps, last.haltsAt) == nil {
			held = last.held // they count on the reads
		}
	}
	loop := r.loopReason()
	var made plan.Plan
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		// Calls that were held back may yet end the reading.
		if loop == "" || held != nil {
			session.Read, session.Held = read, held
			made, err = session.Plan(ctx)
			if loop == "" || !made.Reading {
				return err
			}
		}
		return &loopError{loop, session.Advice(loopRemedy)}
	}, func() error {
		switch {
		case len(made.Steps) > 0:
			return j.propose(made)
		case failure != "":
			return j.endWithText(made.Text, failure)
		case j.run.Definition.Agent.Output != nil:
			return j.answer()
		default:
			return j.endWithText(made.Text, "")
		}
	})
}

func (p *Proposal) failure(s *Step) string {
	return fmt.Sprintf("step %d failed: %s", p.position(s), s.Error)
}

// haltPlan deals with a step that failed or was rejected. Only a person's note leads to a new revision.
func (j *journal) haltPlan(s *Step) error {
	revision := lastOf(j.run.Proposals)
	switch {
	case s.Status == Failed:
		return j.end(runEnded{Status: Failed, Error: revision.failure(s)})
	case s.note() == "":
		return j.end(runEnded{Status: Cancelled, Error: fmt.Sprintf("%s rejected step %d", s.Card.DecidedBy, revision.position(s))})
	}
	if rest := abandon(revision.Steps, "not run: the plan was sent back"); len(rest) > 0 {
		return j.commit(rest)
	}
	return j.makePlan(nil)
}

// fillStep settles the arguments that waited for earlier results.
func (j *journal) fillStep(s *Step) error {
	var results []json.RawMessage
	for _, earlier := range lastOf(j.run.Proposals).Numbered() {
		if earlier == s {
			break
		}
		if earlier.Status == Succeeded {
			results = append(results, earlier.Output)
		} else {
			results = append(results, nil)
		}
	}
	id, open := s.ID, s.Call
	var filled plan.Call
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		filled, err = session.Fill(ctx, open, results)
		return err
	}, func() error {
		filled.Open = nil
		return j.commit([]entry{{StepFilled, id, &stepFilled{Call: filled, Sentence: j.engine.describe(filled)}}})
	})
}

// concludePlan asks a model for the closing words only if a step has found something to tell of.
func (j *journal) concludePlan(*Step) error {
	revision := lastOf(j.run.Proposals)
	if revision.shortfall != "" {
		return j.end(runEnded{Status: Failed, Error: revision.shortfall})
	}
	if j.run.Definition.Agent.Output != nil || slices.ContainsFunc(revision.Numbered(), j.engine.foundSomething) {
		return j.answer()
	}
	steps := revision.Steps
	done := len(slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return s.Status != Succeeded }))
	switch {
	case done == 0:
		return j.endWithText("Nothing was done: every step was skipped.", "")
	case done < len(steps):
		return j.endWithText(fmt.Sprintf("Done: %d of %d steps ran, and the rest were skipped.", done, len(steps)), "")
	}
	text := fmt.Sprintf("Done: all %d steps ran.", done)
	if done == 1 {
		text = "Done."
	}
	// The planner's last words may tell of a part that it had no tool for.
	if !slices.ContainsFunc(steps, func(s *Step) bool { return s.Edited }) {
		text = strings.TrimSpace(text + "\n\n" + revision.closing)
	}
	return j.endWithText(text, "")
}

// foundSomething reports a read, a script or a command that succeeded. A skill's instructions are no finding.
func (e *Engine) foundSomething(s *Step) bool {
	if s.Status != Succeeded || s.Call.Tool == skills.ReadTool {
		return false
	}
	t := e.Tool(s.Call.Tool)
	return s.ReadOnly || t != nil && (t.Group == tool.GroupSkills || t.Group == tool.GroupCommands)
}

func (j *journal) answer() error {
	typed := j.run.Definition.Agent.Output
	var output json.RawMessage
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		output, err = session.Answer(ctx, typed)
		return err
	}, func() error { return j.end(runEnded{Status: Succeeded, Output: output}) })
}

// endWithText ends the run as failed if there is a failure.
func (j *journal) endWithText(text, failure string) error {
	output, err := tool.Encode(text)
	if err != nil {
		return err
	}
	if failure != "" {
		return j.end(runEnded{Status: Failed, Output: output, Error: failure})
	}
	return j.end(runEnded{Status: Succeeded, Output: output})
}

func escapeMarkdown(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>#~|&!", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
