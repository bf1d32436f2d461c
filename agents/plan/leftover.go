package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// useLeftovers gives steps the optional values that the request has and the model passed
// over. Their other values stay as they are, and a request that fails costs only the attempt.
func (p planner) useLeftovers(ctx context.Context, d draft) draft {
	if d.capped || len(d.steps) > mostClauses || len(p.past.proposed) > 0 || !p.endsWithRequest() {
		return d
	}
	d.steps, d.calls = slices.Clone(d.steps), slices.Clone(d.calls)
	clauses := p.clauses()
	for i, clause := range p.clauseOfEach(d, clauses) {
		step, t, about := d.steps[i], p.tool(d.steps[i].Tool), p.about(clauses, clause)
		if hasProblem(step) || hasQuestion(step) || len(step.Open) > 0 {
			continue
		}
		args, written := decode(step.Args), decode(d.calls[i].Args)
		maps.DeleteFunc(args, func(name string, _ any) bool { return step.Sources[name] == FromSchema && written[name] == nil }) // a default
		unused := wordsOf(strings.Join(about.unusedNames(d), " | "))
		free := about.passedOver(t, args, d, unused != "")
		if len(free) == 0 {
			continue
		}
		params := slices.Sorted(maps.Keys(free))
		prompt := fmt.Sprintf("One call for my request is %s %s. Give its %s as a JSON object, with values from my request.", t.Name, encode(args), strings.Join(params, " and "))
		values, _ := p.askBriefly(ctx, t, prompt, grammar(t, params, params))
		maps.DeleteFunc(values, func(name string, value any) bool {
			hinted, asked := free[name]
			return !asked || !about.gives(t, name, value, step, unused, hinted)
		})
		maps.Copy(args, values)
		call := llm.Call{Name: t.Name, Args: encode(args), Echo: step.Echo}
		if again := p.check(call, nil); len(values) > 0 && !hasProblem(again) && !hasQuestion(again) && !slices.ContainsFunc(d.steps, again.equals) {
			again.LeftOut = slices.DeleteFunc(slices.Clone(step.LeftOut), func(v Value) bool { return values[paramOf(v.Path)] != nil })
			d.steps[i], d.calls[i] = again, call
		}
	}
	return d
}

// passedOver lists the parameters without a value that the request may be about. One is hinted
// at if the request names it, or another call of its tool has it. The rest count only if names are left over.
func (p planner) passedOver(t *tool.Tool, args map[string]any, d draft, namesLeft bool) (hinted map[string]bool) {
	hinted = map[string]bool{}
	request := exception.ReplaceAllString(p.Request, "")
	for _, field := range t.Params.Fields(args) {
		if len(field.Path) != 1 || field.Value != nil || field.Hidden || t.Params.Root().Properties[paramOf(field.Path)] == nil {
			continue
		}
		name, isFlag := paramOf(field.Path), field.Schema.Type == "boolean"
		subject := name[strings.LastIndexByte(name, '_')+1:]
		named := mentions(request, subject) > mentions(t.Name, subject) || strings.Contains(name, "_") && mentions(request, name) > strings.Count(name, "_")
		shared := field.Schema.Enum != nil && d.count(func(other Call) bool {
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
func (p planner) gives(t *tool.Tool, param string, value any, step Call, unused words, hinted bool) bool {
	schema := t.Params.Root().Properties[param]
	if hinted && (schema.Type == "boolean" || schema.Enum != nil) {
		return true
	}
	return len(leaves(value)) > 0 && !slices.ContainsFunc(leaves(value), func(leaf string) bool {
		phrase := wordsOf(leaf)
		return !unused.has(phrase) && (!hinted || !wordsOf(p.whole).has(phrase) || p.used(step).has(phrase))
	})
}
