package plan

import (
	"maps"
	"slices"

	"signoff/agents/tool"
)

// reshape mends, in place, two slips that need no model: the fields of one
// record written in place of the list that should hold it, and parameters that
// do not exist and say nothing that the call does not say already.
func reshape(t *tool.Tool, args map[string]any) {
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

	fields := given(t, args)
	declared := slices.DeleteFunc(slices.Clone(fields), func(f tool.Field) bool { return undeclared(t, paramOf(f.Path)) })
	said := wordsIn(declared)
	for _, field := range fields {
		if len(field.Path) > 1 || !undeclared(t, paramOf(field.Path)) {
			continue
		}
		if text, _ := field.Value.(string); said.has(wordsOf(text)) {
			delete(args, paramOf(field.Path))
		}
	}
	// With every parameter given, a further one is no misnamed value, and without an effect it can do no harm.
	if t.ReadOnly && !slices.ContainsFunc(t.Params.Fields(args), func(f tool.Field) bool { return f.Value == nil && !f.Hidden }) {
		maps.DeleteFunc(args, func(name string, _ any) bool { return undeclared(t, name) })
	}
}
