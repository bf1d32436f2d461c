package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Plan settles the whole job before anything runs: the planner drafts, code
// checks and mends, the reviewer objects and the planner refines. The result
// has steps or text, and never neither.
func (s *Session) Plan(ctx context.Context) (Plan, error) {
	p := planner{checker: s.checker(), past: s.past(), whole: s.Request}
	best, err := p.compose(ctx)
	if err != nil {
		return Plan{}, err
	}
	if len(best.steps) == 0 {
		return p.inWords(ctx, best)
	}
	if best, err = p.byParts(ctx, best); err != nil {
		return Plan{}, err
	}
	best = p.useLeftovers(ctx, best)
	if question := p.missingNumber(ctx, best); question != "" {
		return Plan{Text: question}, nil
	}
	return p.settle(ctx, best)
}

// settle has a draft refined, and gives no plan at all for one that still has an invalid call.
func (p planner) settle(ctx context.Context, d draft) (Plan, error) {
	made, err := p.refine(ctx, d)
	if at := slices.IndexFunc(made.Steps, func(c Call) bool { return c.invalid }); at >= 0 {
		return Plan{Text: "The model made no valid plan, so nothing has run. " + made.Steps[at].Problem +
			" Reword the request, with every value that it needs, or choose a stronger model."}, err
	}
	return made, err
}

func (p planner) refine(ctx context.Context, best draft) (Plan, error) {
	for round := 1; ; round++ {
		objections := p.faults(best)
		// Where each clause has had its own turn, to rewrite the whole mends nothing more.
		refine := len(objections) > 0 && (!best.byParts || best.count(hasProblem) > 0)
		objection, actionable, err := p.review(ctx, p.sentences(best))
		if err != nil {
			return Plan{}, err
		}
		if objection != "" {
			objections = append(objections, objection)
		}
		p.report(round, best, objections, true)
		settled := Plan{Steps: best.steps, Objections: objections}
		if round == mostRounds || !refine && !actionable {
			return settled, nil
		}

		revision, err := p.revise(ctx, best, objections)
		if err != nil && ctx.Err() != nil {
			return Plan{}, err
		}
		if err != nil {
			settled.Objections = append(objections, fmt.Sprintf("The plan could not be refined: %v.", err))
			return settled, nil
		}
		if slices.EqualFunc(revision.steps, best.steps, Call.equals) {
			return settled, nil
		}
		if reasons := p.worse(revision, best); len(reasons) > 0 {
			p.report(round+1, revision, reasons, false)
			return settled, nil
		}
		best = revision
	}
}

func (p planner) inWords(ctx context.Context, d draft) (Plan, error) {
	if d.repeated {
		return Plan{Text: "The model proposed only steps that have already run, so there is nothing more to approve."}, nil
	}
	text, err := p.orSpeak(ctx, Planner, d.text)
	return Plan{Text: text}, err
}

// faults are the objections of the checks in code.
func (p planner) faults(d draft) []string {
	var faults []string
	for i, step := range d.steps {
		if step.Problem != "" {
			faults = append(faults, fmt.Sprintf("Step %d: %s", i+1, step.Problem))
		}
	}
	if d.capped {
		faults = append(faults, fmt.Sprintf("Planning stopped at step %d, so the job may not be complete. Ask for the rest afterwards.", len(d.steps)))
	}
	if unused := p.unused(d); len(unused) > 0 {
		faults = append(faults, "No step uses “"+strings.Join(unused, "”, “")+"” from the request.")
	}
	return faults
}

func (p planner) revise(ctx context.Context, d draft, objections []string) (draft, error) {
	return p.compose(ctx, user(fmt.Sprintf("A first plan was: %s.\nIt has not run. %s\n\nMake all the calls for this request:\n%s",
		strings.Join(p.sentences(d), "; "), strings.Join(objections, " "), p.Request)))
}

// worse gives the reasons, if any, why a revision may not replace a draft.
func (p planner) worse(revision, d draft) []string {
	switch {
	case len(revision.steps) == 0:
		return []string{"The revision has no steps."}
	case revision.capped || revision.count(hasProblem) > 0 || len(p.unused(revision)) > len(p.unused(d)):
		return p.faults(revision)
	case revision.count(hasQuestion) > d.count(hasQuestion)+d.count(hasProblem):
		return []string{"The revision needs values that the request does not give."}
	case p.countMadeUp(revision) > p.countMadeUp(d):
		return []string{"The revision has numbers that the request does not give."}
	case p.doubles(revision) > p.doubles(d):
		return []string{"The revision does two different things to what the request names once."}
	case slices.ContainsFunc(revision.steps, func(c Call) bool { return p.baseless(c) && !slices.ContainsFunc(d.steps, c.equals) }) &&
		len(revision.steps) > len(d.steps):
		return []string{"The revision adds a write that nothing in the request points to."}
	}
	return nil
}

// baseless reports a write that could take values, and has none from the request or a result.
func (p planner) baseless(step Call) bool {
	return !step.HasSource() && !p.reads(step) && len(step.Open) == 0 && len(p.tool(step.Tool).Params.Root().Properties) > 0
}

func hasProblem(c Call) bool  { return c.Problem != "" }
func hasQuestion(c Call) bool { return c.Question != "" }

func (d draft) count(matches func(Call) bool) (n int) {
	for _, step := range d.steps {
		if matches(step) {
			n++
		}
	}
	return n
}

func (p planner) sentences(d draft) []string {
	sentences := []string{}
	for _, step := range d.steps {
		sentences = append(sentences, p.describe(step))
	}
	return sentences
}

func (p planner) report(round int, d draft, objections []string, kept bool) {
	if p.Reviewed != nil {
		p.Reviewed(Review{Round: round, Draft: p.sentences(d), Objections: objections, Kept: kept})
	}
}
