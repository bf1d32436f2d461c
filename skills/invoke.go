package skills

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

// Invocation is a message that begins with /name.
type Invocation struct {
	Skill *Skill
	// Task is the rest of the message.
	Task string
	// Instructions are what read_skill would give, to put before Task.
	Instructions string
}

// Invoke resolves a leading /name. It returns nil for any other message, such as one that starts with a path.
func (s *Snapshot) Invoke(ctx context.Context, message string) (*Invocation, error) {
	skill, task := s.called(ctx, message)
	if skill == nil {
		return nil, nil
	}
	instructions, err := s.instructions(skill)
	if err != nil {
		return nil, err
	}
	return &Invocation{skill, task, instructions}, nil
}

func (s *Snapshot) called(ctx context.Context, message string) (*Skill, string) {
	name, ok := strings.CutPrefix(strings.TrimSpace(message), "/")
	if !ok {
		return nil, ""
	}
	task := ""
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, task = name[:end], strings.TrimSpace(name[end:])
	}
	if skill := s.Get(name); skill.usable(ctx) && !skill.ModelOnly {
		return skill, task
	}
	return nil, ""
}

// Complete lists at most limit skills that a person can call, for the text typed
// after the slash: names that begin with it, then names that hold it.
func (s *Snapshot) Complete(ctx context.Context, typed string, limit int) []*Skill {
	typed = key(strings.TrimPrefix(typed, "/"))
	var beginning, holding []*Skill
	for _, skill := range s.Skills {
		switch at := strings.Index(key(skill.Name), typed); {
		case at < 0 || skill.ModelOnly || !skill.usable(ctx):
		case at == 0:
			beginning = append(beginning, skill)
		default:
			holding = append(holding, skill)
		}
	}
	found := slices.Concat(beginning, holding)
	return found[:min(len(found), max(limit, 0))]
}
