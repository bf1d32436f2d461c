package skills

import (
	"slices"
	"strings"
)

// Query selects skills for a person, who sees those that are off too.
type Query struct {
	// Text matches words of the name or description, or a part of the name.
	Text   string
	Source string
	// OnlyOff and OnlyWarnings keep the skills that are off, and that have warnings.
	OnlyOff, OnlyWarnings bool
	// After is the Next of the page before. Limit is 50 if unset, and at most 500.
	After string
	Limit int
}

// Page is a part of the skills that match a Query.
type Page struct {
	Skills []*Skill
	// Matching counts all pages. Next is empty on the last.
	Matching int
	Next     string
}

// Browse lists skills by name, or by relevance if the query has text.
func (s *Snapshot) Browse(q Query) Page {
	const usualLimit, mostLimit = 50, 500
	if q.Limit <= 0 {
		q.Limit = usualLimit
	}
	found := slices.DeleteFunc(s.matching(q.Text), func(skill *Skill) bool {
		return q.Source != "" && skill.Source != q.Source || q.OnlyOff && !skill.Off || q.OnlyWarnings && len(skill.Warnings) == 0
	})
	page := Page{Skills: found, Matching: len(found)}
	if q.After != "" {
		start := slices.Index(found, s.Get(q.After)) + 1
		if start == 0 && key(q.Text) == "" { // that skill has gone, but its place in the order has not
			start, _ = slices.BinarySearchFunc(found, key(q.After), func(skill *Skill, after string) int { return strings.Compare(key(skill.Name), after) })
		}
		page.Skills = found[start:]
	}
	if limit := min(q.Limit, mostLimit); len(page.Skills) > limit {
		page.Skills, page.Next = page.Skills[:limit], page.Skills[limit-1].Name
	}
	return page
}

// matching puts names first, so that a half-typed one is found.
func (s *Snapshot) matching(text string) (found []*Skill) {
	part := key(text)
	if part == "" {
		return slices.Clone(s.Skills)
	}
	named := map[*Skill]bool{}
	for _, skill := range s.Skills {
		if strings.Contains(key(skill.Name), part) {
			found, named[skill] = append(found, skill), true
		}
	}
	return append(found, slices.DeleteFunc(s.Search(text, len(s.Skills)), func(skill *Skill) bool { return named[skill] })...)
}
