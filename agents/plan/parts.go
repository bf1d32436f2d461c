package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/agents/llm"
	"signoff/agents/tool/rank"
)

// byParts asks again, one clause at a time, for the parts of a request that a
// draft leaves out or gets wrong. A small model mixes up the values of several
// jobs, and cannot rewrite a plan, but it is seldom wrong about one job alone.
func (p planner) byParts(ctx context.Context, d draft) (draft, error) {
	clauses := p.clauses()
	if len(clauses) < 2 || d.capped || !p.NativeTools || len(p.past.proposed) > 0 || !p.endsWithRequest() ||
		slices.ContainsFunc(d.steps, func(c Call) bool { return slices.ContainsFunc(c.Open, func(o Open) bool { return o.Step > 0 }) }) {
		return d, nil
	}
	chosen := p.clauseOfEach(d, clauses)
	parts := make([]draft, len(clauses))
	for n, clause := range chosen {
		if len(d.steps[n].Open) > 0 && clause < slices.Max(chosen[:n+1]) {
			return d, nil // in the order of the clauses, it would come before a result that it may need
		}
		parts[clause] = joined(parts[clause], draft{steps: d.steps[n : n+1], calls: d.calls[n : n+1]})
	}
	changed := false
	for i, part := range parts {
		before, after := joined(parts[:i]...), joined(parts[i+1:]...)
		again, asked := p.about(clauses, i).improve(ctx, part, before, joined(before, after))
		d.byParts = d.byParts || asked
		// A step may serve its neighbours too, so the whole must lose nothing.
		if !slices.EqualFunc(again.steps, part.steps, Call.equals) && !p.dropsNumber(joined(parts...), joined(before, again, after)) {
			parts[i], changed = again, true
		}
	}
	if whole := joined(parts...); changed && len(whole.steps) <= mostSteps {
		whole.byParts = d.byParts
		d = whole
	}
	return d, ctx.Err()
}

func joined(parts ...draft) (all draft) {
	for _, part := range parts {
		all.steps, all.calls = append(all.steps, part.steps...), append(all.calls, part.calls...)
	}
	return all
}

func (s *Session) endsWithRequest() bool {
	last := s.Messages[len(s.Messages)-1]
	return last.Role == llm.User && strings.Contains(last.Text, s.Request)
}

// clauseOfEach gives each step the clause that has most of its values, and else the most words of its tool.
func (p planner) clauseOfEach(d draft, clauses []string) (chosen []int) {
	if len(clauses) == 1 {
		return make([]int, len(d.steps)) // it may be long, and there is no choice
	}
	items := make([]rank.Item, len(clauses))
	for i, clause := range clauses {
		items[i].Description = clause
	}
	index := rank.New(items)
	for _, step := range d.steps {
		about := step.Tool
		if t := p.tool(step.Tool); t != nil {
			about += " " + t.Description
		}
		related := index.Search(about, len(clauses))
		best, most := 0, -1
		for i, clause := range clauses {
			score := 0
			for _, value := range leaves(decode(step.Args)) {
				if wordsOf(clause).has(wordsOf(value)) {
					score += 4 * len(strings.Fields(value))
				}
			}
			if at := slices.Index(related, i); at >= 0 {
				score += 2 - min(at, 1)
			}
			if !slices.Contains(chosen, i) {
				score += 2
			}
			if score > most {
				best, most = i, score
			}
		}
		chosen = append(chosen, best)
	}
	return chosen
}

// leaves lists the distinct texts and numbers in a value.
func leaves(value any) (found []string) {
	switch v := value.(type) {
	case map[string]any:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	case []any:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	case bool, nil:
	default:
		found = []string{textOf(v)}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// clausePlanner works on one clause as if it were the request.
type clausePlanner struct {
	planner
	// lead is the clauses before it, if it refers to them.
	lead string
}

func (p planner) about(clauses []string, i int) clausePlanner {
	narrow := *p.Session
	narrow.Request = asSentence(clauses[i])
	var lead string
	if i > 0 && backReference.MatchString(quotation.ReplaceAllString(clauses[i], "")) {
		lead = asSentence(strings.Join(clauses[:i], ", and "))
	}
	narrow.Evidence = slices.Clone(p.Evidence)
	for at, e := range narrow.Evidence {
		if e.Source == FromPerson && e.Text == p.Request {
			narrow.Evidence[at].Text = lead + " " + clauses[i]
		}
	}
	narrow.Messages = slices.Clone(p.Messages)
	last := &narrow.Messages[len(narrow.Messages)-1]
	last.Text = strings.Replace(last.Text, p.Request, cmp.Or(lead, narrow.Request), 1)
	return clausePlanner{planner{checker: narrow.checker(), whole: p.whole}, lead}
}

func asSentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	clause = string(unicode.ToUpper(first)) + clause[size:]
	if strings.HasSuffix(clause, ".") || strings.HasSuffix(clause, "?") {
		return clause
	}
	return clause + "."
}

// doubts weighs what code can see to be wrong with a clause's steps.
func (c clausePlanner) doubts(part draft) (n int) {
	const grave = 10
	if len(part.steps) == 0 {
		return grave * grave
	}
	for _, step := range part.steps {
		if step.Problem != "" {
			n += 2 * grave
		}
		if step.Question != "" {
			n += grave
		}
		for _, value := range c.quotedIn(step) {
			if !c.sources.anywhere(value) {
				n++ // it belongs to another clause
			}
		}
	}
	return n + len(c.unused(part)) + c.countMadeUp(part)
}

// isJob reports whether a clause without a step may need one: it has values that no step uses, or
// it asks for something, and no step has the tool that it is nearest to. Any other only sets the scene.
func (c clausePlanner) isJob(others draft) bool {
	nearest := c.nearestTool(c.Request)
	return len(c.unusedNames(others)) > 0 || c.asks(c.Request) && nearest != nil && !others.uses(nearest)
}

// improve replaces a clause's steps if code finds less wrong with others. A request that fails costs only the attempt.
func (c clausePlanner) improve(ctx context.Context, part, before, others draft) (_ draft, asked bool) {
	if doubts := c.doubts(part); doubts > 0 && (len(part.steps) > 0 || c.isJob(others)) {
		var after []llm.Message
		if c.lead != "" {
			after = append(before.transcript(), user(c.Request))
		}
		_, calls, _ := c.propose(ctx, after)
		if again := c.fresh(ctx, calls, before, others); len(again.steps) > 0 && c.doubts(again) < doubts && (len(part.steps) > 0 || c.doubts(again) == 0) {
			part = again
		}
		asked = true
	}
	if t := c.calledFor(part, others); t != nil {
		if read := c.fresh(ctx, []llm.Call{{Name: t.Name, Args: encode(map[string]any{})}}, before, others); len(read.steps) > 0 {
			part = read
		}
	}
	return part, asked
}

// fresh checks a clause's calls, and drops those that other clauses have.
func (c clausePlanner) fresh(ctx context.Context, calls []llm.Call, before, others draft) (fresh draft) {
	grown := draft{steps: slices.Clone(before.steps), calls: slices.Clone(before.calls)}
	if c.extend(ctx, &grown, calls) != nil {
		return draft{}
	}
	for i, step := range grown.steps[len(before.steps):] {
		if !slices.ContainsFunc(others.steps, step.equals) && !c.unfounded(step) {
			fresh.steps, fresh.calls = append(fresh.steps, step), append(fresh.calls, grown.calls[len(before.steps)+i])
		}
	}
	return fresh
}

// unfounded reports a step that cannot run, or that does something with nothing from the clause.
func (c clausePlanner) unfounded(step Call) bool {
	return step.Problem != "" || len(step.Sources) > 0 && c.baseless(step) || len(c.madeUpNumbers(step)) > 0
}
