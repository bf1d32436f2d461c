package handlers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/store"
	"signoff/views"
)

const recentDecisions = 15

func (s *Server) approvalRoutes() {
	s.Page("/approvals", func(c echo.Context) (views.Page, error) {
		filter, topics := s.approvalFilter(c), []string{agents.TopicApprovals}
		page, err := PageOf(c)
		open := views.Region{Topics: topics, Load: func(ctx context.Context) (templ.Component, error) {
			cards, err := s.Engine.Approvals(ctx, filter, page)
			return views.OpenCards(cards), err
		}}
		recent := views.Region{Topics: topics, Load: func(ctx context.Context) (templ.Component, error) {
			cards, err := s.Engine.RecentDecisions(ctx, store.ApprovalFilter{Reader: filter.Reader}, recentDecisions)
			return views.RecentDecisions(cards), err
		}}
		return views.Page{Title: "Approvals", Main: views.Approvals(open, s.grantList(s.site(c).Grants()), recent)}, err
	})
	s.grantRoutes()
	s.Action("/approvals", s.decideSeveral)
	s.Action("/approvals/:id", func(c echo.Context) (Done, error) {
		decision, err := s.readDecision(c)
		if err == nil {
			_, err = s.decide(c, c.Param("id"), decision)
		}
		return Done{}, err
	})
}

func (s *Server) approvalFilter(c echo.Context) store.ApprovalFilter {
	return store.ApprovalFilter{Kind: c.QueryParam("kind"), Tool: c.QueryParam("tool"), Agent: c.QueryParam("agent"), Reader: s.Reader(c)}
}

// decideSeveral goes from the last card to the first, so that a plan starts only
// once all of its chosen steps are decided.
func (s *Server) decideSeveral(c echo.Context) (Done, error) {
	keys := c.Request().PostForm["card"]
	if len(keys) == 0 {
		return Done{}, invalid("no card is selected: tick some first")
	}
	var refusals []error
	for _, key := range slices.Backward(keys) {
		id, digest, _ := strings.Cut(key, ":")
		decision := agents.Decision{Verdict: agents.Verdict(c.FormValue("decision")), Digest: digest}
		if _, err := s.decide(c, id, decision); err != nil {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) > 0 {
		return Done{}, fmt.Errorf("%d of %d cards were decided; %w", len(keys)-len(refusals), len(keys), refusals[0])
	}
	return Done{}, nil
}

func (s *Server) readDecision(c echo.Context) (agents.Decision, error) {
	form := c.Request().PostForm
	d := agents.Decision{Verdict: agents.Verdict(form.Get("decision")), Digest: form.Get("digest"), Note: form.Get("note")}
	if form.Has("tool") {
		return d, invalid("a decision cannot name another tool: reject the card, and ask for that one")
	}
	if form.Has("grant") {
		d.Verdict, d.Grant = agents.Approve, true
	}
	if !form.Has("edited") && !form.Has("restore") && !form.Has("choice") {
		return d, nil
	}
	card, err := s.Engine.Approval(c.Request().Context(), c.Param("id"))
	if err != nil {
		return d, err
	}
	if d.Verdict = cmp.Or(d.Verdict, agents.Edit); card.Kind == agents.KindQuestion {
		d.Verdict = agents.Answer
	}
	switch {
	case form.Has("restore"):
		d.Args, err = withRestored(card, form)
	case form.Has("choice"):
		d.Args, err = withChoice(card, form)
	default:
		d.Args, err = views.ReadArgs(views.FormOf(s.Engine, card), card.Call.Args, form)
	}
	if err != nil {
		return d, invalid("%v", err)
	}
	return d, nil
}

func pick[T any](list []T, form url.Values, name string) (picked T, err error) {
	index, err := strconv.Atoi(form.Get(name))
	if err != nil || index < 0 || index >= len(list) {
		return picked, fmt.Errorf("this card has no %s %q: reload the page", name, form.Get(name))
	}
	return list[index], nil
}

func withRestored(card *agents.Approval, form url.Values) (json.RawMessage, error) {
	value, err := pick(card.Call.LeftOut, form, "restore")
	if err != nil {
		return nil, err
	}
	args, err := tool.DecodeArgs(card.Call.Args)
	if err != nil {
		return nil, err
	}
	value.Path.Set(args, value.Value)
	return tool.Encode(args)
}

// withChoice removes what the choice lacks, since an answer is laid over the call.
func withChoice(card *agents.Approval, form url.Values) (json.RawMessage, error) {
	var choices []tool.Choice
	if card.Question != nil {
		choices = card.Question.Choices
	}
	choice, err := pick(choices, form, "choice")
	if err != nil {
		return nil, err
	}
	before, beforeErr := tool.DecodeArgs(card.Call.Args)
	args, err := tool.DecodeArgs(choice.Args)
	if err = cmp.Or(beforeErr, err); err != nil {
		return nil, err
	}
	for name := range before {
		if _, kept := args[name]; !kept {
			args[name] = nil
		}
	}
	return tool.Encode(args)
}
