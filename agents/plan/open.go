package plan

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

const placeholderPrefix = "RESULT_OF_STEP_"

var (
	anyPlaceholder   = regexp.MustCompile(`(?i)` + placeholderPrefix)
	wholePlaceholder = regexp.MustCompile(`(?i)^[\s<{\[$]*` + placeholderPrefix + `(\d+)[\s>}\]]*$`)
)

func placeholderFor(step int) string { return placeholderPrefix + strconv.Itoa(step) }

// step checks one call of a plan. It follows the steps in before, of which the
// model had seen the placeholders of the first seen.
func (p planner) step(ctx context.Context, call llm.Call, before []Call, seen int) (Call, error) {
	t := p.tool(call.Name)
	args := decode(call.Args)
	open, dangling := takePlaceholders(args, len(before))
	if len(open) > 0 {
		call.Args = encode(args)
	}
	if dangling && call.Fault == "" {
		call.Fault = "it needs the result of a step that does not come before it"
	}
	if t == nil || call.Fault != "" {
		return p.check(call, nil), nil
	}
	if len(open) == 0 {
		var err error
		if call, err = p.mend(ctx, t, call); err != nil {
			return Call{}, err
		}
		if call, err = p.untangle(ctx, t, call); err != nil {
			return Call{}, err
		}
	}
	step := p.check(call, nil)
	if step.Problem != "" && len(open) == 0 {
		return step, nil
	}

	afterRead := slices.ContainsFunc(before, p.reads)
	if afterRead || seen > 0 || len(open) > 0 {
		for _, param := range p.guessed(t, call, afterRead) {
			open = append(open, Open{Param: param})
		}
	}
	if len(open) == 0 {
		return step, nil
	}
	return p.leaveOpen(t, step, open), nil
}

func (s *Session) reads(call Call) bool {
	t := s.tool(call.Tool)
	return t != nil && t.ReadOnly
}

// takePlaceholders removes each parameter that holds a placeholder. One that
// is nothing else becomes a reference.
func takePlaceholders(args map[string]any, before int) (open []Open, dangling bool) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !anyPlaceholder.Match(encode(map[string]any{name: args[name]})) {
			continue
		}
		step := 0
		if match := wholePlaceholder.FindStringSubmatch(textOf(args[name])); match != nil {
			step, _ = strconv.Atoi(match[1]) // out of range either way if it overflows
		}
		if step > before {
			step = 0
		}
		delete(args, name)
		open = append(open, Open{Param: name, Step: step})
	}
	return open, len(open) > 0 && before == 0
}

// guessed names the parameters that the model made up for want of a result:
// those that would be a question and, after a read, the text it composed.
func (p planner) guessed(t *tool.Tool, call llm.Call, afterRead bool) []string {
	args := decode(call.Args)
	tidy(t, args)
	p.respell(t, args, nil)
	params := map[string]bool{}
	_, needed := p.leaveOut(t, args, nil)
	for _, field := range needed {
		params[paramOf(field.Path)] = true
	}
	for _, field := range given(t, args) {
		if afterRead && p.sources.of(field) == FromModel {
			params[paramOf(field.Path)] = true
		}
	}
	return slices.Sorted(maps.Keys(params))
}

// leaveOpen takes the open parameters out of a step. What can be checked
// without them is checked now, and the rest by Fill.
func (p planner) leaveOpen(t *tool.Tool, step Call, open []Open) Call {
	args := decode(step.Args)
	isOpen := func(param string) bool {
		return slices.ContainsFunc(open, func(o Open) bool { return o.Param == param })
	}
	probe := maps.Clone(args)
	for _, o := range open {
		delete(args, o.Param)
		probe[o.Param] = true
	}
	step.Args, step.Question, step.Problem, step.invalid = encode(args), "", "", false
	step.LeftOut = slices.DeleteFunc(step.LeftOut, func(v Value) bool { return isOpen(paramOf(v.Path)) })
	if unknown := unknownParams(t, probe, nil); len(unknown) > 0 {
		step.Problem, step.invalid = noSuchParams(t, unknown), true
		return p.withSources(t, step)
	}
	// A value that is missing or does not fit is one more for the executor.
	for _, param := range faultyParams(t, args) {
		if delete(args, param); !isOpen(param) {
			open = append(open, Open{Param: param})
		}
	}
	step.Args, step.Open = encode(args), open
	return p.withSources(t, step)
}
