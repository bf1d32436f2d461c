package handlers

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/audit"
	"signoff/agents/policy"
	"signoff/store"
	"signoff/views"
)

// A trial changes nothing, so its form is a GET and its result can be linked to.
func (s *Server) policyRoutes() {
	s.Page("/policy", func(c echo.Context) (views.Page, error) {
		var form views.RuleTrial
		if c.QueryParam("action") != "" && c.Get(watchKey) == nil { // the socket needs only the page's regions
			trial, err := s.tryRule(c, &form.Rule)
			switch {
			case errors.Is(err, agents.ErrInvalid):
				form.Problem = err.Error()
			case err != nil:
				return views.Page{}, err
			default:
				form.Trial = &trial
			}
		}
		return views.Page{Title: "Policy", Main: views.Policy(form)}, nil
	}, store.Admin)
}

func (s *Server) tryRule(c echo.Context, rule *policy.Rule) (audit.Trial, error) {
	field := func(name string) string { return strings.TrimSpace(c.QueryParam(name)) }
	*rule = policy.Rule{Tool: field("tool"), Agent: field("agent"), Origin: field("origin"), When: field("when"), Action: policy.Action(field("action"))}
	var below int
	for name, into := range map[string]*int{"approvers": &rule.Approvers, "below": &below} {
		var err error
		if *into, err = strconv.Atoi(cmp.Or(field(name), "0")); err != nil || *into < 0 {
			return audit.Trial{}, invalid("%s must be a whole number, not %q", name, field(name))
		}
	}
	return s.audit().Try(c.Request().Context(), *rule, below)
}
