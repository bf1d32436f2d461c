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
	if second := p.check(mended, nil); second.Problem != "" || widens(t, first, second) {
		return call, nil
	}
	return mended, nil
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

// widens reports that mending a write with filters lost a value, which may
// have been meant as one more filter.
func widens(t *tool.Tool, before, after Call) bool {
	if t.ReadOnly || !slices.ContainsFunc(t.Params.Fields(nil), func(f tool.Field) bool { return f.Filter }) {
		return false
	}
	kept := usedWords([]Call{after})
	return slices.ContainsFunc(given(t, decode(before.Args)), func(f tool.Field) bool {
		return f.Value != false && !kept.has(wordsOf(textOf(f.Value)))
	})
}
