package plan

import (
	"maps"
	"slices"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// reshaped mends a call that misses its schema, where the schema alone says how.
func (s *Session) reshaped(t *tool.Tool, call Proposed, settled map[string]bool) Proposed {
	if !s.makes(Shape) {
		return call
	}
	args := decode(call.Args)
	if _, err := t.Params.Check(call.Args); err == nil && len(unknownParams(t, args, settled)) == 0 {
		return call
	}
	wrapRecord(t, args)
	rename(t, args)
	dropUndeclared(t, args)
	t.Params.Coerce(args)
	root := t.Params.Root()
	// A blank that the schema refuses stands for "not given".
	maps.DeleteFunc(args, func(name string, value any) bool {
		return isBlank(value) && !slices.Contains(root.Required, name) && (undeclared(t, name) || !fits(t, name, value))
	})
	return call.amended(Shape, t, args)
}

// wrapRecord puts the fields of one record into the list that should hold it.
func wrapRecord(t *tool.Tool, args map[string]any) {
	root := t.Params.Root()
	for _, name := range root.Required {
		list := root.Properties[name]
		if args[name] != nil || list == nil || list.Items == nil {
			continue
		}
		record := map[string]any{}
		for key, value := range args {
			if undeclared(t, key) && list.Items.Properties[key] != nil {
				record[key] = value
				delete(args, key)
			}
		}
		if len(record) > 0 {
			args[name] = []any{record}
		}
	}
}

// rename gives the one undeclared value to the one required parameter that has none. A tool
// with filters is left alone, since the value may have been meant as one more.
func rename(t *tool.Tool, args map[string]any) {
	missing := slices.DeleteFunc(slices.Clone(t.Params.Root().Required), func(name string) bool { return args[name] != nil })
	spare := slices.DeleteFunc(slices.Collect(maps.Keys(args)), func(name string) bool { return !undeclared(t, name) })
	filters := slices.ContainsFunc(t.Params.Fields(nil), func(f tool.Field) bool { return f.Filter })
	if len(missing) == 1 && len(spare) == 1 && !filters && fits(t, missing[0], args[spare[0]]) {
		args[missing[0]] = args[spare[0]]
		delete(args, spare[0])
	}
}

// dropUndeclared removes the parameters that do not exist, and say nothing that the call does not say already.
func dropUndeclared(t *tool.Tool, args map[string]any) {
	said := wordsIn(slices.DeleteFunc(given(t, args), func(f tool.Field) bool { return undeclared(t, paramOf(f.Path)) }))
	// With every parameter given, a further one is no misnamed value, and without an effect it can do no harm.
	harmless := t.ReadOnly && !slices.ContainsFunc(t.Params.Fields(args), func(f tool.Field) bool { return f.Value == nil && !f.Hidden })
	maps.DeleteFunc(args, func(name string, value any) bool {
		text, _ := value.(string)
		return undeclared(t, name) && (harmless || value == nil || said.Has(words.Of(text)))
	})
}
