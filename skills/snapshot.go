package skills

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"signoff/agents/spec"
	"signoff/agents/tool/rank"
	"signoff/agents/tool/sandbox"
)

// Snapshot is the skills at one moment. It never changes once made.
type Snapshot struct {
	// Skills has one skill for each name, in order of name, with those that are off.
	Skills []*Skill
	// Problems has an error for each skill that did not load, and warnings about
	// folders. A skill that did load has its own Warnings.
	Problems spec.Problems
	Sources  []Source

	options Options
	byKey   map[string]*Skill
	// folders are all that were searched.
	folders map[string]bool
	index   func() *rank.Index
}

func newSnapshot(options Options) *Snapshot {
	sc := &scan{private: sandbox.Resolve(options.private()...), workspace: sandbox.Resolve(options.Workspace), visited: map[string]bool{}}
	for _, source := range options.Sources {
		sc.add(source)
	}
	s := &Snapshot{Problems: sc.problems, Sources: options.Sources, options: options, byKey: firstOfEachName(sc.skills), folders: sc.visited}
	off, err := readOff(options.Data)
	if err != nil {
		s.Problems = append(s.Problems, spec.Problem{File: offPath(options.Data), Line: 1, Message: err.Error() + "; every skill is off until it can be read"})
	}
	for _, name := range slices.Sorted(maps.Keys(s.byKey)) {
		s.byKey[name].Off = off[name] || err != nil
		s.Skills = append(s.Skills, s.byKey[name])
	}
	s.index = sync.OnceValue(func() *rank.Index {
		items := make([]rank.Item, len(s.Skills))
		for i, skill := range s.Skills {
			items[i] = rank.Item{Name: skill.Name, Description: skill.Description}
		}
		return rank.New(items)
	})
	return s
}

func firstOfEachName(skills []*Skill) map[string]*Skill {
	byKey := make(map[string]*Skill, len(skills))
	for _, skill := range skills {
		name := key(skill.Name)
		if first := byKey[name]; first != nil {
			first.Hides = append(first.Hides, skill)
		} else {
			byKey[name] = skill
		}
	}
	return byKey
}

// Get returns the skill of that name in any letter case, on or off, or nil.
func (s *Snapshot) Get(name string) *Skill { return s.byKey[key(name)] }

// Search lists the skills, on or off, that share a word with query: the most relevant first.
func (s *Snapshot) Search(query string, limit int) []*Skill {
	var found []*Skill
	for _, i := range s.index().Search(query, limit) {
		found = append(found, s.Skills[i])
	}
	return found
}

// Report lists all that is wrong, by file and line: the Problems, each skill's
// warnings, and which skills are hidden.
func (s *Snapshot) Report() spec.Problems {
	report := slices.Clone(s.Problems)
	for _, skill := range s.Skills {
		report = append(report, skill.Warnings...)
		for _, hidden := range skill.Hides {
			if hidden.embedded == nil {
				report = append(report, warning(hidden.Path, fmt.Sprintf("the skill %s is hidden by %s", hidden.Name, skill.Path)))
				report = append(report, hidden.Warnings...)
			}
		}
	}
	return report
}

// Relevant lists the skills that share a word with text and that the model of ctx
// may learn of, the most relevant first. It is for tools that search on a model's behalf.
func (s *Snapshot) Relevant(ctx context.Context, text string) []*Skill {
	return listed(ctx, s.Search(text, len(s.Skills)))
}
