package plan

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

const placeholderPrefix = "RESULT_OF_STEP_"

// Briefing tells a model that can take it in what the placeholders are. It belongs in the system prompt.
const Briefing = "Calls that only read run at once, until you make a call with an effect. From then on your calls form a plan that " +
	"the user approves afterwards, and each is answered with a placeholder. So read all that you need first. " +
	"Then make every remaining call as if each had succeeded, and write a placeholder where you need its result."

var (
	anyPlaceholder   = regexp.MustCompile(`(?i)` + placeholderPrefix + `\w*`)
	wholePlaceholder = regexp.MustCompile(`(?i)^[\s<{\[$]*` + placeholderPrefix + `(\d+)[\s>}\]]*$`)
)

func placeholderFor(step int) string { return placeholderPrefix + strconv.Itoa(step) }

// step checks one call of a plan, which follows the steps in before.
func (p planner) step(ctx context.Context, call Proposed, before []step) (step, error) {
	t, args := p.tool(call.Name), decode(call.Args)
	open := p.takePlaceholders(args, p.Read+len(before))
	if len(open) > 0 && p.Read+len(before) == 0 && call.Fault == "" {
		call.Fault = "it needs the result of a step that does not come before it"
	}
	if t == nil || call.Fault != "" {
		return step{Call: p.check(call, nil), from: call}, nil
	}
	known := call
	known.Args = encode(args)
	if len(open) == 0 {
		var err error
		if call, err = p.mended(ctx, call); err != nil {
			return step{}, err
		}
		known = call
	}
	next := step{Call: p.check(known, nil), from: call}
	if hasProblem(next.Call) && len(open) == 0 {
		return next, nil
	}
	// A value that nobody has given may yet come from an earlier step.
	if hasQuestion(next.Call) && (len(open) > 0 || slices.ContainsFunc(before, func(s step) bool { return p.reads(s.Tool, s.Args) })) {
		values := decode(known.Args)
		_, needed := p.leaveOut(t, values, p.invented(t, values, nil))
		for _, field := range needed {
			open = append(open, Open{Param: paramOf(field.Path)})
		}
	}
	if len(open) == 0 {
		open = p.guesses(ctx, t, &next.Call, before)
	}
	if len(open) > 0 {
		next.Call = p.leaveOpen(t, next.Call, slices.Compact(open))
	}
	return next, nil
}

// takePlaceholders removes each parameter that holds a placeholder. One that is nothing else becomes a reference.
// The same word in the request or in a result is only text.
func (p planner) takePlaceholders(args map[string]any, before int) (open []Open) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		found := anyPlaceholder.FindAllString(string(encode(map[string]any{name: args[name]})), -1)
		if !slices.ContainsFunc(found, func(word string) bool { return p.sources.ofPhrase(words.Of(word)) == FromModel }) {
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
	return open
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

// faultyParams names the offered parameters that are required and missing, or do not fit.
func faultyParams(t *tool.Tool, args map[string]any) []string {
	root := t.Params.Root()
	unknown := unknownParams(t, args, nil)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(root.Properties)), func(name string) bool {
		if args[name] == nil {
			return !slices.Contains(root.Required, name) || root.Properties[name].Default != nil
		}
		return slices.Contains(unknown, name) || fits(t, name, args[name])
	})
}
