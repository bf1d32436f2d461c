package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"signoff/agents/llm"
	"signoff/agents/tool"
	"signoff/agents/tool/rank"
)

// byClause asks again, one clause at a time, for the parts of a request that the model
// gets wrong or, once it has finished, leaves out. A small model mixes up the values of several
// jobs, and cannot rewrite a plan, but it is seldom wrong about one job alone.
func (p planner) byClause(ctx context.Context, steps []step, finished bool) []step {
	clauses := p.clauses()
	request, _ := p.asked()
	waits := func(s step) bool { return len(s.Open) > 0 } // in the order of the clauses it might come before its result
	if !p.makes(Clause) || len(clauses) < 2 || !strings.Contains(request.Text, p.Request) || slices.ContainsFunc(steps, waits) {
		return steps
	}
	var ran []step
	for _, call := range p.past.proposed {
		ran = append(ran, step{Call: call})
	}
	parts, begun := make([][]step, len(clauses)), map[int]bool{}
	chosen := p.clauseOfEach(slices.Concat(ran, steps), clauses)
	if !slices.IsSorted(chosen[len(ran):]) {
		return steps // the model's own order may matter
	}
	for n, clause := range chosen {
		if n < len(ran) {
			begun[clause] = true
		} else {
			parts[clause] = append(parts[clause], steps[n-len(ran)])
		}
	}
	changed := false
	for i, part := range parts {
		if begun[i] || len(part) == 0 && !finished {
			continue
		}
		before, after := slices.Concat(parts[:i]...), slices.Concat(parts[i+1:]...)
		again := p.about(clauses, i).improve(ctx, part, before, slices.Concat(ran, before, after))
		// A step may serve its neighbours too, so the whole must lose nothing.
		if again != nil && !p.dropsNumber(callsOf(slices.Concat(parts...)), callsOf(slices.Concat(before, again, after))) {
			parts[i], changed = inPlaceOf(part, again, Clause), true
		}
	}
	if !changed {
		return steps
	}
	return slices.Concat(parts...)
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
	at := len(p.Messages) - p.Since - 1
	narrow.Messages[at].Text = strings.Replace(p.Messages[at].Text, p.Request, cmp.Or(lead, narrow.Request), 1)
	if lead == "" {
		narrow.Messages, narrow.Since = narrow.Messages[:at+1], 0
	}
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
func (c clausePlanner) doubts(ctx context.Context, part []step) (n int) {
	const grave = 10
	if len(part) == 0 {
		return grave * grave
	}
	for _, s := range part {
		if s.Problem != "" {
			n += 2 * grave
		}
		if s.Question != "" {
			n += grave
		}
		if t := c.tool(s.Tool); t != nil {
			n += len(c.invented(t, decode(s.Args), nil)) // those belong to another clause
		}
		if c.lead == "" && !hasProblem(s.Call) && !hasQuestion(s.Call) && c.tried(ctx, s.Tool, s.Args) != nil {
			n += grave
		}
		n += len(c.madeUpNumbers(s.Call))
	}
	return n + len(c.unused(callsOf(part), isName))
}

// isJob reports whether a clause without a step may need one: it has values that no step uses, or
// it asks for something, and no step has the tool that it is nearest to. Any other only sets the scene.
func (c clausePlanner) isJob(others []step) bool {
	nearest := c.nearestTool(c.Request)
	return len(c.unusedWords(callsOf(others), isName)) > 0 ||
		c.asks(c.Request) && nearest != nil && !slices.ContainsFunc(others, func(s step) bool { return s.Tool == nearest.Name })
}

// improve returns other steps for a clause if code finds less wrong with them, and else nil.
func (c clausePlanner) improve(ctx context.Context, part, before, others []step) (again []step) {
	doubts := c.doubts(ctx, part)
	if doubts == 0 || len(part) == 0 && !c.isJob(others) {
		return nil
	}
	var after []llm.Message
	if c.lead != "" && len(before) > 0 {
		after = c.answered(reply{}, before, placesOf(before), 0)
	}
	if c.lead != "" {
		after = append(after, user(c.Request))
	}
	said, _ := c.propose(ctx, after) // a failure gives no calls
	for _, call := range said.calls[:min(len(said.calls), mostClauses)] {
		call, _ = c.mended(ctx, call)
		next := step{Call: c.check(call, nil), from: call}
		same := func(s step) bool { return keyOf(s.Tool, s.Args) == keyOf(next.Tool, next.Args) }
		isNew := slices.ContainsFunc(part, same) || !slices.ContainsFunc(others, same)
		if isNew && !slices.ContainsFunc(again, same) && !c.unfounded(next.Call) {
			again = append(again, next)
		}
	}
	if left := c.doubts(ctx, again); left >= doubts || len(part) == 0 && left > 0 {
		return nil
	}
	return again
}

// unfounded reports a step that cannot run, that needs a result, or that has an effect with nothing from the clause.
func (c clausePlanner) unfounded(call Call) bool {
	return hasProblem(call) || anyPlaceholder.Match(call.Args) || len(c.madeUpNumbers(call)) > 0 ||
		len(call.Sources) > 0 && !call.HasSource() && !c.reads(call.Tool, call.Args)
}

// nearestTool is the tool that shares most with a text, or nil if none shares a word.
func (s *Session) nearestTool(text string) *tool.Tool {
	items := make([]rank.Item, len(s.Tools))
	for i, t := range s.Tools {
		items[i] = rank.Item{Name: t.Name, Description: t.Description}
	}
	if found := rank.New(items).Search(text, 1); len(found) > 0 {
		return s.Tools[found[0]]
	}
	return nil
}
