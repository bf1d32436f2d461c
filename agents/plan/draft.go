package plan

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"signoff/agents/llm"
)

// The caps on one plan.
const (
	mostSteps  = 20
	mostTurns  = 6
	mostRounds = 3
)

// draft is a plan in the making.
type draft struct {
	text  string
	steps []Call
	// calls are the steps as the model wrote them.
	calls []llm.Call
	// several reports that the last turn had more than one call.
	several bool
	// capped reports that the model had not finished when a cap was reached.
	capped bool
	// repeated reports that it proposed a write that has already succeeded.
	repeated bool
	// byParts reports that a clause of the request was asked for alone.
	byParts bool
}

// planner works on one request.
type planner struct {
	checker
	past past
	// whole is the request of which Request may be one clause.
	whole string
	// following is set once the chosen skills have been read.
	following bool
}

// compose drafts a plan. A native turn stops where it needs a result, so each
// call is answered with a placeholder until the model has nothing to add.
func (p planner) compose(ctx context.Context, after ...llm.Message) (draft, error) {
	var d draft
	for range mostTurns {
		text, calls, err := p.propose(ctx, slices.Concat(after, d.transcript()))
		if err != nil {
			return draft{}, err
		}
		before := len(d.steps)
		if before == 0 && after == nil {
			calls = p.startingWithReads(calls)
		}
		if err := p.extend(ctx, &d, calls); err != nil {
			return draft{}, err
		}
		if reads := p.readsOfNamedFiles(); len(d.steps) == 0 && reads != nil && after == nil { // a revision without calls is none
			err := p.extend(ctx, &d, reads)
			return d, err
		}
		if len(d.steps) == 0 && len(calls) == 0 {
			d.text = text
		}
		if len(d.steps) == before || d.capped || !p.NativeTools || p.finished(d) {
			return d, nil
		}
	}
	d.capped = true
	return d, nil
}

// enumeration is a sign that a request may hold more than one job.
var enumeration = regexp.MustCompile(`(?i)[,;&\n]|[.?!]\s|\b(?:and|then|each|every|all|both)\b`)

// finished reports that asking for more would only cost time: the model waits for no read,
// and either it makes several calls at once, or the request is plainly one job and has nothing left over.
func (p planner) finished(d draft) bool {
	last := d.steps[len(d.steps)-1]
	if p.reads(last) || hasProblem(last) {
		return false
	}
	return d.several || len(p.unused(d)) == 0 && (p.following || len(d.steps) >= len(p.clauses()) && !enumeration.MatchString(p.Request) && !p.baseless(last))
}

func (p planner) propose(ctx context.Context, after []llm.Message) (string, []llm.Call, error) {
	if !p.NativeTools && len(p.Tools) > 0 {
		return p.proposeUnderGrammar(ctx, after)
	}
	reply, err := p.ask(ctx, Planner, p.request(after...))
	if err != nil {
		return "", nil, err
	}
	return p.read(ctx, reply)
}

// extend checks and mends one turn's calls, and adds those that are new.
func (p planner) extend(ctx context.Context, d *draft, calls []llm.Call) error {
	earlier := len(d.steps)
	// A model that made several calls at once, and waited for no read, held none
	// back. Pressed for more, a small one goes over the same values again.
	exhausted := d.several && !slices.ContainsFunc(d.steps, p.reads)
	d.several = len(calls) > 1
	for _, call := range calls {
		same := func(c llm.Call) bool {
			return c.Fault == call.Fault && keyOf(c.Name, c.Args) == keyOf(call.Name, call.Args)
		}
		if slices.ContainsFunc(d.calls, same) {
			continue
		}
		if len(d.steps) == mostSteps {
			d.capped = true
			return nil
		}
		step, err := p.step(ctx, call, d.steps, earlier)
		switch {
		case err != nil:
			return err
		case p.past.did(p.Session, step):
			d.repeated = true
		case readsSkill(step) && (p.following || earlier > 0 && len(step.Open) > 0):
		case p.following && p.tool(step.Tool) == nil:
		case earlier > 0 && p.uncalledFor(step):
		case exhausted && p.rehashes(step, d.steps[:earlier]):
		case !slices.ContainsFunc(d.steps, step.equals):
			d.steps, d.calls = append(d.steps, step), append(d.calls, call)
		}
	}
	return nil
}

// uncalledFor reports a write that has no values but flags, and that no word of the request points to.
func (p planner) uncalledFor(step Call) bool {
	return !hasProblem(step) && !p.following && p.baseless(step) && !composes(step) &&
		!slices.ContainsFunc(p.clauses(), func(clause string) bool { return p.nearestTool(clause) == p.tool(step.Tool) })
}

func (c Call) equals(other Call) bool {
	return keyOf(c.Tool, c.Args) == keyOf(other.Tool, other.Args) &&
		slices.Equal(c.Open, other.Open) && c.Question == other.Question && c.Problem == other.Problem
}

// transcript shows the model its calls so far, each answered with a placeholder.
func (d draft) transcript() []llm.Message {
	if len(d.calls) == 0 {
		return nil
	}
	messages := []llm.Message{{Role: llm.Assistant}}
	for i, call := range d.calls {
		call.ID, call.Fault = fmt.Sprintf("draft%04d", i+1), ""
		messages[0].Calls = append(messages[0].Calls, call)
		messages = append(messages, llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: placeholderFor(i + 1)})
	}
	return messages
}
