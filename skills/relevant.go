package skills

import "context"

// Relevant lists the skills that share a word with text and that the model of ctx
// may learn of, the most relevant first. It is for tools that search on a model's behalf.
func (s *Snapshot) Relevant(ctx context.Context, text string) []*Skill {
	return listed(ctx, s.Search(text, len(s.Skills)))
}
