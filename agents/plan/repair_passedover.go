package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
	"signoff/agents/tool/rank"
)

// withPassedOver gives steps the optional values that the request has and the model passed over. Their other values stay as they are.
func (p planner) withPassedOver(ctx context.Context, steps []step) []step {
	if !p.makes(PassedOver) || len(steps) > mostClauses || p.past.rounds > 0 && !p.instructed {
		return steps
	}
	steps = slices.Clone(steps)
	clauses := p.clauses()
	for i, clause := range p.clauseOfEach(steps, clauses) {
		call, calls := steps[i].Call, callsOf(steps)
		if hasProblem(call) || hasQuestion(call) || len(call.Open) > 0 {
			continue
		}
		t, about := p.tool(call.Tool), p.about(clauses, clause)
		args, written := decode(call.Args), decode(steps[i].from.Args)
		maps.DeleteFunc(args, func(name string, _ any) bool { return written[name] == nil }) // a default
		unused := words.Of(strings.Join(about.unusedWords(calls, isName), " | "))
		free := about.passedOver(t, args, calls, unused != "")
		if len(free) == 0 {
			continue
		}
		params := slices.Sorted(maps.Keys(free))
		prompt := fmt.Sprintf("One call for my request is %s %s. Give its %s as a JSON object, with values from my request.",
			t.Name, encode(args), strings.Join(params, " and "))
		values, _ := p.askBriefly(ctx, t, prompt, grammar(t, params, params))
		maps.DeleteFunc(values, func(name string, value any) bool {
			hinted, asked := free[name]
			return !asked || !about.gives(t, name, value, call, unused, hinted)
		})
		maps.Copy(written, values)
		fuller := steps[i].from.amended(PassedOver, t, written)
		if again := p.check(fuller, nil); !hasProblem(again) && !hasQuestion(again) && !slices.ContainsFunc(calls, again.equals) {
			steps[i].Call, steps[i].from = again, fuller
		}
	}
	return steps
}

// passedOver lists the parameters without a value that the request may be about. One is hinted
// at if the request names it, or another call of its tool has it. The rest count only if names are left over.
func (p planner) passedOver(t *tool.Tool, args map[string]any, calls []Call, namesLeft bool) (hinted map[string]bool) {
	hinted = map[string]bool{}
	request := exception.ReplaceAllString(p.Request, "")
	for _, field := range t.Params.Fields(args) {
		if len(field.Path) != 1 || field.Value != nil || field.Hidden || t.Params.Root().Properties[paramOf(field.Path)] == nil {
			continue
		}
		name, isFlag := paramOf(field.Path), field.Schema.Type == "boolean"
		subject := name[strings.LastIndexByte(name, '_')+1:]
		named := mentions(request, subject) > mentions(t.Name, subject) || strings.Contains(name, "_") && mentions(request, name) > strings.Count(name, "_")
		shared := field.Schema.Enum != nil && count(calls, func(other Call) bool {
			return other.Tool == t.Name && other.Sources[name] != "" && field.Schema.Default == nil
		}) > 0
		if hint := !field.Quoted && (named || shared); hint || namesLeft && !isFlag {
			hinted[name] = hint
		}
	}
	return hinted
}

// gives reports whether a value is one that the request leaves over or, for a
// parameter that is hinted at, a choice of its schema or a word that the step lacks.
func (p planner) gives(t *tool.Tool, param string, value any, step Call, unused words.Text, hinted bool) bool {
	schema := t.Params.Root().Properties[param]
	if hinted && (schema.Type == "boolean" || schema.Enum != nil) {
		return true
	}
	return len(leaves(value)) > 0 && !slices.ContainsFunc(leaves(value), func(leaf string) bool {
		phrase := words.Of(leaf)
		return !unused.Has(phrase) && (!hinted || !words.Of(p.whole).Has(phrase) || p.used(step).Has(phrase))
	})
}

// mentions counts the words of a name that a text has, in any form.
func mentions(text, name string) (n int) {
	index := rank.New([]rank.Item{{Description: text}})
	for word := range strings.SplitSeq(name, "_") {
		n += len(index.Search(word, 1))
	}
	return n
}
