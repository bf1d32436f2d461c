package skills

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// bytesPerToken is on the low side for English, and right for Chinese.
	bytesPerToken = 3
	// shortDescription is in bytes, for lists that cannot hold every skill.
	shortDescription = 240
	mostRelevant     = 8
)

type allowedKey struct{}

// WithAllowed limits the catalogue, /name and the tools to the named skills. With
// no names it allows none; to allow all, do not call it. A second call can only narrow the first.
func WithAllowed(ctx context.Context, names []string) context.Context {
	allowed := map[string]bool{}
	for _, name := range names {
		allowed[key(name)] = permits(ctx, name)
	}
	return context.WithValue(ctx, allowedKey{}, allowed)
}

func permits(ctx context.Context, name string) bool {
	allowed, limited := ctx.Value(allowedKey{}).(map[string]bool)
	return !limited || allowed[key(name)]
}

func (s *Skill) usable(ctx context.Context) bool { return s != nil && !s.Off && permits(ctx, s.Name) }

// listed keeps the skills that a model may learn of.
func listed(ctx context.Context, skills []*Skill) []*Skill {
	return slices.DeleteFunc(slices.Clone(skills), func(s *Skill) bool { return s.PeopleOnly || !s.usable(ctx) })
}

func (s *Snapshot) relevant(ctx context.Context, text string) []*Skill {
	found := s.Relevant(ctx, text)
	return found[:min(len(found), mostRelevant)]
}

// Catalogue is what a model is told about skills on one turn.
type Catalogue struct {
	// Prompt belongs in the system prompt. It is empty if there is nothing to list.
	Prompt string
	// Tools names the skill tools to offer. Offer no other of ToolNames.
	Tools []string
	// Skills names those that may be read.
	Skills []string
}

// Catalogue lists every skill if all fit the budget, in the same words whatever
// the task, so a model's prompt cache holds. Otherwise it lists those most
// relevant to task, the person's message, and adds search_skills.
func (s *Snapshot) Catalogue(ctx context.Context, task string) Catalogue {
	skills := listed(ctx, s.Skills)
	tools := slices.DeleteFunc(s.options.toolNames(), func(name string) bool { return name == toolSearch })
	if len(skills) == 0 {
		if called, _ := s.called(ctx, task); called != nil {
			return Catalogue{Tools: tools}
		}
		return Catalogue{}
	}
	var names []string
	for _, skill := range skills {
		names = append(names, skill.Name)
	}
	heading := "Skills:\n"
	if slices.Contains(tools, ReadTool) {
		heading = "Skills. If one fits the task, read it first and follow it:\n"
	}
	room := cmp.Or(s.options.CatalogueTokens, defaultCatalogueTokens)*bytesPerToken - len(heading)
	if lines, all := list(skills, maxDescription*utf8.UTFMax, room); all {
		return Catalogue{heading + lines, tools, names}
	}
	if lines, all := list(skills, shortDescription, room); all {
		return Catalogue{heading + lines, tools, names}
	}
	footer := ""
	if tools = s.options.toolNames(); slices.Contains(tools, toolSearch) {
		footer = fmt.Sprintf("There are %d skills in all. Find others with search_skills.\n", len(skills))
	}
	lines, _ := list(s.relevant(ctx, task), shortDescription, room-len(footer))
	return Catalogue{heading + lines + footer, tools, names}
}

// list gives a line for each skill until room, in bytes, runs out.
func list(skills []*Skill, longest, room int) (lines string, all bool) {
	var out strings.Builder
	for _, skill := range skills {
		description := strings.Join(strings.Fields(skill.Description), " ")
		if len(description) > longest {
			description = strings.ToValidUTF8(description[:longest], "") + "…"
		}
		line := "- " + skill.Name + ": " + description + "\n"
		if out.Len()+len(line) > room {
			return out.String(), false
		}
		out.WriteString(line)
	}
	return out.String(), true
}
