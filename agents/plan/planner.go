package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"signoff/agents/llm"
)

// mostReviews caps the rounds of review.
const mostReviews = 3

// planner works on one request.
type planner struct {
	checker
	past past
	// whole is the request of which Request may be one clause.
	whole string
	// instructed reports that Messages has a skill's instructions as the person's words.
	instructed bool
}

func (s *Session) planner() planner {
	p := planner{checker: s.checker(), past: s.past(), whole: s.Request}
	p.Session = s.withInstructions()
	p.instructed = p.Session != s
	return p
}

// Plan settles a job's effects before any of them runs: the planner drafts, code
// checks, the reviewer objects and the planner refines. Reads that come before the
// first effect are returned by themselves. The result has steps or text, and never neither.
func (s *Session) Plan(ctx context.Context) (Plan, error) {
	p := s.planner()
	d, err := p.draft(ctx)
	if err != nil {
		return Plan{}, err
	}
	if p.leadingReads(d) == 0 {
		d.steps = p.improved(ctx, d.steps, true)
	}
	if len(d.steps) == 0 {
		text, err := s.orSpeak(ctx, Planner, d.text)
		return Plan{Text: text}, err
	}
	if question := p.missingNumber(ctx, d.steps); question != "" {
		return Plan{Text: question}, nil
	}
	if reads := p.leadingReads(d); reads > 0 {
		made := Plan{Steps: callsOf(d.steps[:reads]), Reading: true, Shortfall: cmp.Or(d.unfinished, d.setAside)}
		for i := range made.Steps {
			made.Steps[i].AfterRead = p.past.read // a sub-agent's effects then ask
		}
		for _, later := range d.steps[reads:] {
			made.Held = append(made.Held, later.from)
		}
		return made, nil
	}
	if at := slices.IndexFunc(d.steps, func(s step) bool { return s.invalid }); at >= 0 {
		return Plan{}, fmt.Errorf("%w. %s %s", ErrNoPlan, d.steps[at].Problem, s.Advice("Reword the request, with every value that it needs"))
	}
	if d.steps = p.past.withoutDone(p.Session, d.steps); len(d.steps) == 0 {
		return Plan{Text: "The model proposed only steps that have already run, so there is nothing more to approve."}, nil
	}
	return p.refine(ctx, d)
}

// draft goes on from the calls that were held back, until the model has finished or has reads to make.
func (p planner) draft(ctx context.Context) (d draft, err error) {
	reading := func(d draft) bool { return p.leadingReads(d) > 0 }
	if len(p.Held) == 0 {
		return p.compose(ctx, d, reading)
	}
	if err := p.extend(ctx, &d, reply{calls: p.Held}); err != nil {
		return d, err
	}
	for i := range d.steps {
		d.steps[i].held = p.past.rounds == 1 // else earlier results came before it
	}
	if !p.makes(Guess) || d.viable() > 0 {
		return p.compose(ctx, d, reading)
	}
	// A small model does better from the results alone than from its failed guesses.
	p.Session = new(*p.Session)
	p.Held = nil
	again, err := p.compose(ctx, draft{}, reading)
	if len(again.steps) == 0 {
		return d, err
	}
	again.steps = inPlaceOf(d.steps, again.steps, Guess)
	return again, nil
}

// leadingReads counts the steps that can run before anything is decided.
func (p planner) leadingReads(d draft) int {
	at := slices.IndexFunc(d.steps, func(s step) bool { return !p.reads(s.Tool, s.Args) || hasProblem(s.Call) || len(s.Open) > 0 })
	if at < 0 {
		return len(d.steps)
	}
	return at
}

func (p planner) refine(ctx context.Context, best draft) (Plan, error) {
	for round := 1; ; round++ {
		made := p.planOf(best)
		if p.Drafted != nil {
			p.Drafted(made)
		}
		objection, actionable := p.review(ctx, made.Steps)
		if err := ctx.Err(); err != nil {
			return Plan{}, err
		}
		if objection != "" {
			made.Objections = append(slices.Clone(made.Objections), objection)
		}
		p.report(round, made.Steps, made.Objections, true)
		if round == mostReviews || !actionable {
			return made, nil
		}
		revision, err := p.revise(ctx, made)
		if ctx.Err() != nil {
			return Plan{}, ctx.Err()
		}
		if err != nil {
			made.Objections = append(made.Objections, fmt.Sprintf("The plan could not be refined: %v.", err))
			return made, nil
		}
		revised := callsOf(revision.steps)
		if slices.EqualFunc(revised, made.Steps, Call.equals) {
			return made, nil
		}
		if reason := p.worse(revision, made.Steps); reason != "" {
			p.report(round+1, revised, []string{reason}, false)
			return made, nil
		}
		best = revision
	}
}

// planOf is a draft with the objections of the checks in code.
func (p planner) planOf(d draft) Plan {
	made := Plan{Steps: callsOf(d.steps), Shortfall: d.unfinished}
	if !p.Small && !anyPlaceholder.MatchString(d.text) { // a small model makes the results up
		made.Closing = d.text
	}
	for i := range made.Steps {
		call := &made.Steps[i]
		call.AfterRead = p.past.read && !d.steps[i].held
		if call.Problem != "" {
			made.Objections = append(made.Objections, fmt.Sprintf("Step %d: %s", p.Read+i+1, call.Problem))
		}
	}
	made.Objections = append(made.Objections, d.objections...)
	if d.unfinished != "" {
		made.Objections = append(made.Objections, d.unfinished)
	}
	if unused := p.unused(made.Steps, isName); len(unused) > 0 {
		made.Objections = append(made.Objections, "No step uses “"+strings.Join(unused, "”, “")+"” from the request.")
	}
	return made
}

func (p planner) revise(ctx context.Context, made Plan) (draft, error) {
	prompt := fmt.Sprintf("A first plan was: %s.\nIt has not run. %s\n\nMake all the calls for this request:\n%s",
		strings.Join(p.sentences(made.Steps), "; "), strings.Join(made.Objections, " "), p.Request)
	p.Session = new(*p.Session)
	p.Held, p.Since = nil, p.Since+1
	p.Messages = append(slices.Clip(p.Messages), llm.Message{Role: llm.User, Text: prompt})
	d, err := p.compose(ctx, draft{}, func(draft) bool { return false })
	d.steps = p.past.withoutDone(p.Session, d.steps)
	return d, err
}

// worse gives the reason, if any, why a revision may not replace a draft.
func (p planner) worse(d draft, steps []Call) string {
	revision := callsOf(d.steps)
	switch at := slices.IndexFunc(d.steps, func(s step) bool { return hasProblem(s.Call) || isRefused(s) }); {
	case len(revision) == 0:
		return "The revision has no steps."
	case d.unfinished != "":
		return "The revision is not whole."
	case at >= 0:
		return "The revision has a step that cannot run. " + cmp.Or(revision[at].Problem, d.steps[at].refusal)
	case count(revision, hasQuestion) > count(steps, hasQuestion)+count(steps, hasProblem):
		return "The revision needs values that the request does not give."
	case len(p.unused(revision, isName)) > len(p.unused(steps, isName)):
		return "The revision uses less of the request."
	case p.Small && count(revision, composes) > count(steps, composes):
		return "The revision has values that nobody gave."
	}
	return ""
}

func (s *Session) sentences(steps []Call) []string {
	sentences := []string{}
	for _, call := range steps {
		sentences = append(sentences, s.describe(call))
	}
	return sentences
}

func (p planner) report(round int, steps []Call, objections []string, kept bool) {
	if p.Reviewed != nil {
		p.Reviewed(Review{Round: round, Draft: p.sentences(steps), Objections: objections, Kept: kept})
	}
}
