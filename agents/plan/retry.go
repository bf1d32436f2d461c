package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// In plain tool calling a model hears of its errors, and tries again. So it does while it drafts.

// try notes why the steps at some places cannot run. A tool is asked only about a
// step that no earlier effect seems to bear on, since it sees the world as it is now.
func (p planner) try(ctx context.Context, steps []step, places []int) {
	var touched []string
	opaque := false
	for at := range steps {
		s := &steps[at]
		values := names(s.Args)
		reads := p.reads(s.Tool, s.Args)
		alone := !opaque && !slices.ContainsFunc(values, func(value string) bool { return overlaps(value, touched) })
		switch {
		case !slices.Contains(places, at):
		case s.invalid || s.from.Fault != "":
			s.refusal = s.Problem
		case reads && at == 0:
			return // the reads run first, and the rest is tried after them
		case !reads && alone && s.Problem == "" && s.Question == "" && len(s.Open) == 0:
			if err := p.tried(ctx, s.Tool, s.Args); err != nil {
				s.refusal = err.Error()
			}
		}
		if !reads && !isRefused(*s) && !hasProblem(s.Call) {
			opaque = opaque || p.tool(s.Tool).Prepare == nil || len(s.Open) > 0
			touched = append(touched, values...)
		}
	}
}

func (s *Session) tried(ctx context.Context, name string, args []byte) error {
	if s.Try == nil || s.tool(name).Prepare == nil {
		return nil
	}
	return s.Try(ctx, name, args)
}

// names lists the values of a call that are short enough to name something.
func names(args []byte) []string {
	const longest = 300
	return slices.DeleteFunc(leaves(decode(args)), func(value string) bool { return value == "" || len(value) > longest })
}

// overlaps reports a name that holds one of the others or is held by it, as a file and its folder are.
func overlaps(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return strings.Contains(name, other) || strings.Contains(other, name) })
}

// subject is a call's first value in the order of its schema, which as a rule says what it is about.
func (s *Session) subject(name string, args []byte) string {
	if t := s.tool(name); t != nil {
		if fields := given(t, decode(args)); len(fields) > 0 {
			return textOf(fields[0].Value)
		}
	}
	return ""
}

// place is where a call belongs in a draft: last, unless it is another try at a step that was refused.
func (p planner) place(d *draft, call Proposed) int {
	subject, reads := p.subject(call.Name, call.Args), p.reads(call.Name, call.Args)
	sameTool := func(at int) bool { return d.steps[at].Tool == call.Name || p.tool(d.steps[at].Tool) == nil }
	sameSubject := func(at int) bool {
		old := d.steps[at].from
		return subject != "" && subject == p.subject(old.Name, old.Args) && (sameTool(at) || !reads)
	}
	// After an effect, a tool may refuse a step that is right once that effect has run.
	surelyWrong := func(at int) bool {
		return sameTool(at) && (hasProblem(d.steps[at].Call) || !slices.ContainsFunc(d.steps[:at], func(s step) bool { return !isRefused(s) }))
	}
	found := slices.IndexFunc(d.retries, sameSubject)
	if found < 0 {
		found = slices.IndexFunc(d.retries, surelyWrong)
	}
	if found < 0 {
		return len(d.steps)
	}
	at := d.retries[found]
	d.retries = slices.Delete(slices.Clone(d.retries), found, found+1)
	if !sameSubject(at) && !d.steps[at].invalid {
		d.objections = append(d.objections, p.cannotRun(d.steps[at]))
	}
	return at
}

func (p planner) cannotRun(s step) string {
	return fmt.Sprintf("The model first proposed “%s”, which cannot run: %s", shorten(p.describe(s.Call), 200), s.refusal)
}
