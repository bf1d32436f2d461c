package plan

import (
	"slices"
	"strings"

	"signoff/agents/tool"
	"signoff/agents/tool/rank"
)

// nearestTool is the tool that shares most with a text, or nil if none shares a word.
func (s *Session) nearestTool(text string) *tool.Tool {
	items := make([]rank.Item, len(s.Tools))
	for i, t := range s.Tools {
		items[i] = rank.Item{Name: t.Name, Description: t.Description}
	}
	if found := rank.New(items).Search(text, 1); len(found) > 0 {
		return s.Tools[found[0]]
	}
	return nil
}

// mentions counts the words of a name that a text has, in any form.
func mentions(text, name string) (n int) {
	index := rank.New([]rank.Item{{Description: text}})
	for word := range strings.SplitSeq(name, "_") {
		n += len(index.Search(word, 1))
	}
	return n
}

// calledFor is the tool that a clause is nearest to, if that is a read which takes no values and no
// step uses, and the clause's own steps are reads that it does not name. A wrong guess then has no effect.
func (c clausePlanner) calledFor(part, others draft) *tool.Tool {
	t := c.nearestTool(c.Request)
	if t == nil || !t.ReadOnly || takesValues(t) || others.uses(t) || part.uses(t) ||
		part.count(func(step Call) bool { return !c.reads(step) || mentions(c.Request, step.Tool) > 0 }) > 0 {
		return nil
	}
	return t
}

func takesValues(t *tool.Tool) bool {
	return slices.ContainsFunc(t.Params.Fields(nil), func(f tool.Field) bool { return !f.Hidden })
}

func (d draft) uses(t *tool.Tool) bool {
	return slices.ContainsFunc(d.steps, func(step Call) bool { return step.Tool == t.Name })
}
