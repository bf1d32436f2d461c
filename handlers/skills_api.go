package handlers

import (
	"cmp"
	"fmt"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/skills"
	"signoff/store"
)

type apiSkill struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	Source       string   `json:"source"`
	Warnings     []string `json:"warnings"`
	Path         string   `json:"path"`
	Off          bool     `json:"off"`
	ArgumentHint string   `json:"argument_hint"`
}

type apiSkillProblem struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Error string `json:"error"`
}

func skillShape(skill *skills.Skill) apiSkill {
	warnings := mapAll(skill.Warnings, func(p spec.Problem) string { return fmt.Sprintf("line %d: %s", p.Line, p.Message) })
	for _, hidden := range skill.Hides {
		warnings = append(warnings, fmt.Sprintf("it hides the skill of the same name in %s (%s)", hidden.Source, hidden.Path))
	}
	return apiSkill{skill.Name, skill.Description, skill.Source, warnings, skill.Path, skill.Off, skill.ArgumentHint}
}

func (r skillRoutes) list(c echo.Context) (any, error) {
	query, err := skillQuery(c)
	if err != nil {
		return nil, err
	}
	all := r.library.Snapshot()
	page := all.Browse(query)
	return struct {
		store.List[apiSkill]
		Problems []apiSkillProblem `json:"problems"`
	}{
		store.List[apiSkill]{Items: mapAll(page.Skills, skillShape), Next: page.Next},
		mapAll(all.Problems, func(p spec.Problem) apiSkillProblem { return apiSkillProblem{p.File, p.Line, p.Message} }),
	}, nil
}

// complete lists the skills that /TEXT could call in a chat with the agent.
func (r skillRoutes) complete(c echo.Context) (any, error) {
	const mostOffered = 8
	agent, err := r.Engine.Agent(cmp.Or(c.QueryParam("agent"), agents.DefaultAgent))
	if err != nil {
		return nil, err
	}
	ctx := c.Request().Context()
	if !agent.HasAllSkills() {
		ctx = skills.WithAllowed(ctx, agent.Skills)
	}
	return store.List[apiSkill]{Items: mapAll(r.library.Snapshot().Complete(ctx, c.QueryParam("q"), mostOffered), skillShape)}, nil
}
