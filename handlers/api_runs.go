package handlers

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
)

const longestWait = 10 * time.Minute

// RunAPI adds an API route that answers with the run whose id act returns, and takes ?wait=.
func (s *Server) RunAPI(method, path string, act func(echo.Context) (runID string, err error), least ...store.Role) {
	s.API(method, path, func(c echo.Context) (any, error) {
		wait, err := waitOf(c) // before acting, so that a refusal has changed nothing
		if err != nil {
			return nil, err
		}
		id, err := act(c)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(c.Request().Context(), wait)
		defer cancel()
		run, err := s.Engine.Wait(ctx, id)
		if err == nil && wait > 0 {
			err = s.unchanged(c.Request().Context(), c.Request(), callerOf(c))
		}
		if err == nil {
			err = s.MayRead(c, run.Run)
		}
		if err != nil {
			return nil, err
		}
		answer := runAsJSON(run)
		if c.QueryParam("events") == "true" {
			answer.Events = s.site(c).Events(run)
		}
		if run.Ended() {
			answer.Summary, err = s.Engine.Summary(c.Request().Context(), run)
		}
		return answer, err
	}, least...)
}

func waitOf(c echo.Context) (time.Duration, error) {
	text := c.QueryParam("wait")
	if text == "" {
		return 0, nil
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 {
		return 0, invalid("wait must be a duration like 10s, not %q", text)
	}
	return min(wait, longestWait), nil
}

func (s *Server) runAPI() {
	s.API(http.MethodGet, "/runs", s.listRuns)
	s.RunAPI(http.MethodGet, "/runs/:id", func(c echo.Context) (string, error) { return c.Param("id"), nil })
	s.RunAPI(http.MethodPost, "/runs/:id/cancel", func(c echo.Context) (string, error) {
		_, err := s.Engine.Cancel(c.Request().Context(), c.Param("id"), User(c))
		return c.Param("id"), err
	})
	s.RunAPI(http.MethodPost, "/runs/:id/end-review", func(c echo.Context) (string, error) {
		return c.Param("id"), s.Engine.EndReview(c.Request().Context(), c.Param("id"), User(c))
	})
	undo := func(c echo.Context) (string, error) {
		run, err := s.Engine.Undo(c.Request().Context(), c.Param("id"), stepParam(c), User(c))
		return run.ID, err
	}
	s.RunAPI(http.MethodPost, "/runs/:id/undo", undo)
	s.RunAPI(http.MethodPost, "/runs/:id/steps/:step/undo", undo)
	s.API(http.MethodGet, "/approvals", func(c echo.Context) (any, error) {
		page, err := PageOf(c)
		if err != nil {
			return nil, err
		}
		cards, err := s.Engine.Approvals(c.Request().Context(), s.approvalFilter(c), page)
		return mapList(cards, approvalAsJSON), err
	})
	s.API(http.MethodGet, "/approvals/:id", func(c echo.Context) (any, error) {
		card, err := s.Engine.Approval(c.Request().Context(), c.Param("id"))
		return approvalAsJSON(card), err
	})
	s.RunAPI(http.MethodPost, "/approvals/:id", func(c echo.Context) (string, error) {
		var body struct {
			Decision agents.Verdict  `json:"decision"`
			Digest   string          `json:"digest"`
			Args     json.RawMessage `json:"args"`
			Note     string          `json:"note"`
			Grant    bool            `json:"grant"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return "", err
		}
		if string(body.Args) == "null" {
			body.Args = nil
		}
		return s.decide(c, c.Param("id"), agents.Decision{Verdict: body.Decision, Digest: body.Digest, Args: body.Args, Note: body.Note, Grant: body.Grant})
	})
}

func (s *Server) listRuns(c echo.Context) (any, error) {
	filter, page, err := s.runQuery(c)
	if err != nil {
		return nil, err
	}
	rows, err := s.Engine.Runs(c.Request().Context(), filter, page)
	list := store.List[runJSON]{Items: []runJSON{}, Next: rows.Next}
	for _, row := range rows.Items {
		switch run, err := s.Engine.Run(c.Request().Context(), row.ID); {
		case err == nil:
			list.Items = append(list.Items, runAsJSON(run))
		case !errors.Is(err, agents.ErrNotFound): // deleted meanwhile
			return nil, err
		}
	}
	return list, err
}
