package plan

import (
	"slices"
	"strings"

	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// granted turns a call of a tool that does not exist into the read that it stands for: the one that
// its name is short for, or else the only one that takes its arguments, if the person gave those that it needs.
func (s *Session) granted(call Proposed) Proposed {
	if !s.makes(Wish) || s.tool(call.Name) != nil || call.Args == nil {
		return call
	}
	change := Change{Was: shorten(spelled(call.Name, call.Args), longestWas), By: Wish}
	for name, meant := range s.Shorthands {
		if slug(name) == slug(call.Name) && s.tool(meant.Name) != nil {
			return Proposed{meant, []Change{change}}
		}
	}
	args, request := decode(call.Args), words.Of(s.Request)
	takers := slices.DeleteFunc(slices.Clone(s.Tools), func(t *tool.Tool) bool {
		required := t.Params.Root().Required
		_, err := t.Params.Check(call.Args)
		return !t.ReadOnly || err != nil || len(required) == 0 || slices.ContainsFunc(required, func(name string) bool {
			value := strings.TrimPrefix(textOf(args[name]), "./")
			return !isAddress(value) || !request.Has(words.Of(value))
		})
	})
	if len(takers) == 1 {
		call.Name, call.Changes = takers[0].Name, []Change{change}
	}
	return call
}

func slug(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// isAddress reports a file's name or an address, which is not there by chance as a word may be.
func isAddress(value string) bool {
	return strings.ContainsAny(value, ".@") && words.Token.FindString(value) == value
}
