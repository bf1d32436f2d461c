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

// mend has a call that misses its schema filled again by itself, with its good
// values fixed. The call comes back unchanged unless that helps.
func (p planner) mend(ctx context.Context, t *tool.Tool, call llm.Call) (llm.Call, error) {
	call, err := p.complete(ctx, t, call)
	if err != nil {
		return call, err
	}
	first := p.check(call, nil)
	args := decode(first.Args)
	unknown := unknownParams(t, args, nil)
	params := faultyParams(t, args)
	if first.Problem == "" || len(unknown)+len(params) == 0 {
		return call, nil
	}
	// The values that the checks left out go back in, so they are still offered to the person.
	for _, value := range first.LeftOut {
		value.Path.Set(args, value.Value)
	}
	required := slices.Clone(params)
	for _, name := range slices.Concat(unknown, params) {
		delete(args, name)
	}
	if len(unknown) > 0 {
		// A misnamed value may belong to any parameter that is still free.
		for _, field := range t.Params.Fields(args) {
			if len(field.Path) == 1 && field.Value == nil && !field.Hidden && !slices.Contains(params, paramOf(field.Path)) {
				params = append(params, paramOf(field.Path))
			}
		}
	}
	if len(params) > 0 {
		prompt := fmt.Sprintf("This call is faulty: %s %s\n%s\nGive %s as a JSON object, with values from my request.",
			t.Name, first.Args, first.Problem, strings.Join(params, ", "))
		values, err := p.askValues(ctx, t, prompt, grammar(t, params, required))
		if values == nil {
			return call, err
		}
		for _, name := range params {
			if values[name] != nil {
				args[name] = values[name]
			}
		}
	}
	mended := llm.Call{Name: call.Name, Args: encode(args), Echo: call.Echo}
	if second := p.check(mended, nil); second.Problem != "" || p.loses(t, first, second) {
		return call, nil
	}
	return mended, nil
}

// complete asks for the required values that records in a list lack, one at a
// time. Asked for the list again, a small model adds records that do not belong.
func (p planner) complete(ctx context.Context, t *tool.Tool, call llm.Call) (llm.Call, error) {
	args := decode(call.Args)
	tidy(t, args)
	sourced := decode(encode(args))
	p.leaveOut(t, sourced, nil)
	gaps := slices.DeleteFunc(t.Params.Fields(args), func(f tool.Field) bool {
		return f.Value != nil || !f.Required || len(f.Path) < 3 || f.Schema.Type == "" || f.Schema.Default != nil
	})
	for _, gap := range gaps[:min(len(gaps), mostRepairs)] {
		name, named := gap.Path[len(gap.Path)-1].(string)
		if !named {
			continue
		}
		known := valueAt(sourced, gap.Path[:len(gap.Path)-1])
		prompt := fmt.Sprintf("In my request, which %s goes with %s? Answer in JSON.", name, encode(known))
		format := map[string]any{"type": "object", "properties": map[string]any{name: map[string]string{"type": gap.Schema.Type}},
			"required": []string{name}, "additionalProperties": false}
		values, err := p.askValues(ctx, t, prompt, encode(format))
		if err != nil {
			return call, err
		}
		if values[name] != nil {
			gap.Path.Set(args, values[name])
			call.Args = encode(args)
		}
	}
	return call, nil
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

// loses reports that mending dropped a value that somebody gave or, from a write
// with filters, any value at all, which may have been meant as one more filter.
func (p planner) loses(t *tool.Tool, before, after Call) bool {
	filtered := !t.ReadOnly && slices.ContainsFunc(t.Params.Fields(nil), func(f tool.Field) bool { return f.Filter })
	kept := p.used(after)
	return slices.ContainsFunc(given(t, decode(before.Args)), func(f tool.Field) bool {
		_, isText := f.Value.(string)
		source := before.Sources[f.Path.String()]
		matters := filtered && f.Value != false || isText && source != FromModel && source != FromSchema && undeclared(t, paramOf(f.Path))
		return matters && !kept.has(wordsOf(textOf(f.Value)))
	})
}
