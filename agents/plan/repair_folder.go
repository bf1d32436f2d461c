package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// withoutFolders takes made-up folders off the start of a path, as in /home/user/notes.txt,
// if the tool refuses the call with them and takes it without.
func (p planner) withoutFolders(ctx context.Context, t *tool.Tool, call Proposed) Proposed {
	if !p.makes(Folder) || t.Prepare == nil {
		return call
	}
	args := decode(call.Args)
	for _, field := range given(t, args) {
		path, _ := field.Value.(string)
		if !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "~/") || strings.Contains(path, "\n") || p.sources.of(field) != FromModel {
			continue
		}
		if known := p.knownEnd(path); known != "" {
			field.Path.Set(args, known)
		} else if !field.Required && !field.Filter && t.ReadOnly && !inList(field) {
			remove(args, field.Path)
		}
	}
	shorter := call.amended(Folder, t, args)
	if len(shorter.Changes) == len(call.Changes) || p.tried(ctx, t.Name, call.Args) == nil || p.tried(ctx, t.Name, shorter.Args) != nil {
		return call
	}
	return shorter
}

// knownEnd is the end of a path whose every part is a word of its own in some source.
func (p planner) knownEnd(path string) string {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	known := func(i int) bool {
		part := words.Of(parts[i])
		return slices.ContainsFunc(slices.Collect(maps.Values(p.sources.texts)), func(text words.Text) bool {
			return text.Count(part) > text.Count("."+part) // the tmp of a.tmp is no folder
		})
	}
	from := len(parts)
	for from > 0 && parts[from-1] != "" && known(from-1) {
		from--
	}
	return strings.Join(parts[from:], "/")
}
