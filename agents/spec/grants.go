package spec

import (
	"path"
	"slices"

	"signoff/agents/tool"
)

const allSkills = "*"

// Allows reports whether the agent lists the tool, by name or by a pattern.
func (a *Agent) Allows(name string) bool {
	return slices.ContainsFunc(a.Tools, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matched
	})
}

// Has reports whether the agent lists the tool or its group. Having a skill brings the skill tools.
func (a *Agent) Has(t *tool.Tool) bool {
	return a.Allows(t.Name) || t.Group != "" && slices.Contains(a.Tools, t.Group+":*") || t.Group == tool.GroupSkills && len(a.Skills) > 0
}

// HasAllSkills reports whether the agent has every skill, those added later too.
func (a *Agent) HasAllSkills() bool { return slices.Contains(a.Skills, allSkills) }

// Pattern reads a name, or a pattern as path.Match takes it.
func (n *Node) Pattern() string {
	pattern := n.Text()
	if _, err := path.Match(pattern, ""); err != nil {
		n.Errorf("%q is neither a name nor a pattern such as fs_*", pattern)
	}
	return pattern
}

func (a *Agent) readTools(tools *Node) {
	a.toolLines = map[string]int{}
	for _, item := range tools.List() {
		if name := item.Pattern(); a.toolLines[name] == 0 {
			a.Tools, a.toolLines[name] = append(a.Tools, name), item.Line
		}
	}
}

func (a *Agent) readSkills(skills *Node) {
	switch {
	case skills == nil:
	case skills.kind != scalar:
		a.Skills = skills.Texts()
	case skills.text == "all":
		a.Skills = []string{allSkills}
	default:
		skills.mustBe("all, or a list of names such as [pdf, csv]")
	}
}

// ToolName is the name under which other agents list this one among their tools.
func (a *Agent) ToolName() string { return "ask_" + a.Name }
