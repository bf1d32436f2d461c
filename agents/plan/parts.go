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
	parts := p.share(d, clauses)
	whole, changed := draft{}, false
	for i, part := range parts {
		narrow := p.about(clauses, i)
		if doubts := narrow.doubts(part); doubts > 0 {
			d.byParts, whole.byParts = true, true
			again, err := narrow.redo(ctx, whole, parts[i+1:])
			if err != nil && ctx.Err() != nil {
				return d, err
			}
			if err == nil && len(again.steps) > 0 && narrow.doubts(again) < doubts && (len(part.steps) > 0 || narrow.doubts(again) == 0) {
				part, changed = again, true
			}
		}
		whole.steps, whole.calls = append(whole.steps, part.steps...), append(whole.calls, part.calls...)
	}
	if !changed || len(whole.steps) > mostSteps {
		return d, nil
	}
	return whole, nil
}

func (s *Session) endsWithRequest() bool {
	last := s.Messages[len(s.Messages)-1]
	return last.Role == llm.User && strings.Contains(last.Text, s.Request)
}

// share gives each step to the clause that has most of its values, and else the most words of its tool.
func (p planner) share(d draft, clauses []string) []draft {
	items := make([]rank.Item, len(clauses))
	for i, clause := range clauses {
		items[i].Description = clause
	}
	index, parts := rank.New(items), make([]draft, len(clauses))
	for n, step := range d.steps {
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
					score += 4
				}
			}
			if at := slices.Index(related, i); at >= 0 {
				score += 2 - min(at, 1)
			}
			if len(parts[i].steps) == 0 {
				score += 2
			}
			if score > most {
				best, most = i, score
			}
		}
		parts[best].steps, parts[best].calls = append(parts[best].steps, step), append(parts[best].calls, d.calls[n])
	}
	return parts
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
	return clausePlanner{planner{checker: narrow.checker()}, lead}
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
	return n + len(c.unused(part))
}

// redo asks for one clause's calls, less those that other clauses have.
func (c clausePlanner) redo(ctx context.Context, before draft, later []draft) (draft, error) {
	var after []llm.Message
	if c.lead != "" {
		after = append(before.transcript(), user(c.Request))
	}
	_, calls, err := c.propose(ctx, after)
	if err != nil {
		return draft{}, err
	}
	grown := draft{steps: slices.Clone(before.steps), calls: slices.Clone(before.calls)}
	if err := c.extend(ctx, &grown, calls); err != nil {
		return draft{}, err
	}
	var fresh draft
	for i, step := range grown.steps[len(before.steps):] {
		if !slices.ContainsFunc(later, func(d draft) bool { return slices.ContainsFunc(d.steps, step.equals) }) && !c.unfounded(step) {
			fresh.steps, fresh.calls = append(fresh.steps, step), append(fresh.calls, grown.calls[len(before.steps)+i])
		}
	}
	return fresh, nil
}

// unfounded reports a step that cannot run, or that does something with nothing from the clause.
func (c clausePlanner) unfounded(step Call) bool {
	return step.Problem != "" || len(step.Sources) > 0 && c.baseless(step)
}
