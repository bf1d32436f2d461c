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
	revision := lastOf(r.Proposals)
	if revision == nil {
		return (*journal).makePlan, nil
	}
	current := firstStep(revision.Steps, func(s *Step) bool { return !s.Settled() })
	// What became of an interrupted call is settled before anything else.
	if current != nil && (current.Status == Running || current.Status == Unknown) {
		return current.task(), current
	}
	if halt := firstStep(revision.Steps, func(s *Step) bool { return s.Status == Rejected || s.Status == Failed }); halt != nil {
		return (*journal).haltPlan, halt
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

func (j *journal) makePlan(*Step) error {
	if d := j.run.Definition; d.Resumes && len(j.run.Proposals) == 0 {
		if len(d.Remaining) == 0 {
			return j.answer()
		}
		return j.propose("", d.Remaining, nil)
	}
	typed := j.run.Definition.Agent.Output
	var made plan.Plan
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		made, err = session.Plan(ctx)
		return err
	}, func() error {
		switch {
		case len(made.Steps) > 0:
			return j.propose("", made.Steps, made.Objections)
		case typed != nil:
			return j.answer()
		default:
			return j.endWithText(made.Text)
		}
	})
}

// haltPlan deals with a step that failed or was rejected. Only a person's note
// leads to a new revision; a tool's output never does.
func (j *journal) haltPlan(s *Step) error {
	steps := lastOf(j.run.Proposals).Steps
	position := slices.Index(steps, s) + 1
	switch {
	case s.Status == Failed:
		return j.end(runEnded{Status: Failed, Error: fmt.Sprintf("step %d failed: %s", position, s.Error)})
	case s.note() == "":
		return j.end(runEnded{Status: Cancelled, Error: fmt.Sprintf("%s rejected step %d", s.Card.DecidedBy, position)})
	}
	if rest := abandon(steps, "not run: the plan was sent back"); len(rest) > 0 {
		return j.commit(rest)
	}
	return j.makePlan(nil)
}

// fillStep settles the arguments that waited for earlier results.
func (j *journal) fillStep(s *Step) error {
	var results []json.RawMessage
	for _, earlier := range lastOf(j.run.Proposals).Steps {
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

// concludePlan asks a model for the closing words only if the plan ended by reading something, or with a script.
func (j *journal) concludePlan(*Step) error {
	steps := lastOf(j.run.Proposals).Steps
	last := lastOf(steps)
	if len(j.run.Steps) == len(steps) && !slices.ContainsFunc(steps, func(s *Step) bool { return s.Call.Tool != skills.ReadTool || s.Status != Succeeded }) {
		return j.followSkill()
	}
	if j.run.Definition.Agent.Output != nil || (last.ReadOnly || last.Call.Tool == skills.ScriptTool) && last.Status == Succeeded {
		return j.answer()
	}
	done := len(slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return s.Status != Succeeded }))
	switch {
	case done == 0:
		return j.endWithText("Nothing was done: every step was skipped.")
	case done < len(steps):
		return j.endWithText(fmt.Sprintf("Done: %d of %d steps ran, and the rest were skipped.", done, len(steps)))
	case done == 1:
		return j.endWithText("Done.")
	default:
		return j.endWithText(fmt.Sprintf("Done: all %d steps ran.", done))
	}
}

// followSkill plans once more, after a first plan that only chose skills. No result
// but their instructions has reached the model, so none can have added a step.
func (j *journal) followSkill() error {
	var made plan.Plan
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		made, err = session.FollowSkill(ctx)
		return err
	}, func() error {
		if len(made.Steps) == 0 {
			return j.answer()
		}
		return j.propose("", made.Steps, made.Objections)
	})
}

func (j *journal) answer() error {
	typed := j.run.Definition.Agent.Output
	var output json.RawMessage
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		output, err = session.Answer(ctx, typed)
		return err
	}, func() error { return j.end(runEnded{Status: Succeeded, Output: output}) })
}

func (j *journal) endWithText(text string) error {
	output, err := tool.Encode(text)
	if err != nil {
		return err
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
