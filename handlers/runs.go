package handlers

import (
	"context"
	"slices"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

const originForm = "form"

func (s *Server) runRoutes() {
	s.Page("/runs", func(c echo.Context) (views.Page, error) {
		filter, page, err := s.runQuery(c)
		if filter.Status == string(agents.Succeeded) {
			filter.NotResult = agents.ResultIncomplete // the page shows those under a status of their own
		}
		list := views.Region{Topics: []string{agents.TopicRuns}, Load: func(ctx context.Context) (templ.Component, error) {
			runs, err := s.Engine.Runs(ctx, filter, page)
			return views.RunList(runs), err
		}}
		return views.Page{Title: "History", Main: views.History(list)}, err
	})
	s.Page("/runs/:id", func(c echo.Context) (views.Page, error) {
		run, err := s.DB.Run(c.Request().Context(), c.Param("id"))
		return views.Page{Title: run.Title, Main: s.runRegion(run.ID, views.Run)}, err
	})
	s.Action("/runs/:id/undo", func(c echo.Context) (Done, error) {
		run, err := s.Engine.Undo(c.Request().Context(), c.Param("id"), c.FormValue("step"), User(c))
		return Done{Location: views.RunURL(run.ID)}, err
	})
	s.Action("/runs/:id/again", func(c echo.Context) (Done, error) {
		run, err := s.Engine.RunAgain(c.Request().Context(), c.Param("id"), c.FormValue("step"), User(c), originForm)
		return Done{Location: views.RunURL(run.ID)}, err
	})
	s.Action("/runs/:id/end-review", func(c echo.Context) (Done, error) {
		return Done{}, s.Engine.EndReview(c.Request().Context(), c.Param("id"), User(c))
	})
	s.Action("/runs/:id/cancel", func(c echo.Context) (Done, error) {
		_, err := s.Engine.Cancel(c.Request().Context(), c.Param("id"), User(c))
		return Done{}, err
	})
}

// runRegion follows a run. The longer it takes to read, the less often it is read,
// so watching a huge run leaves the machine to the run itself.
func (s *Server) runRegion(id string, view func(*agents.Run) templ.Component) views.Region {
	const restPerWork = 4
	var rested time.Time
	return views.Region{Topics: []string{agents.TopicChanged(id)}, Tokens: agents.TopicTokens(id), Load: func(ctx context.Context) (templ.Component, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Until(rested)):
		}
		began := time.Now()
		run, err := s.Engine.Run(ctx, id)
		rested = time.Now().Add(restPerWork * time.Since(began))
		return view(run), err
	}}
}

// runQuery takes both dates as whole days, in the server's time zone.
func (s *Server) runQuery(c echo.Context) (filter store.RunFilter, page store.Page, err error) {
	filter = store.RunFilter{Status: c.QueryParam("status"), Kind: c.QueryParam("kind"), Agent: c.QueryParam("agent"), Text: c.QueryParam("q"), Reader: s.Reader(c)}
	statuses := []agents.Status{
		agents.Queued, agents.Running, agents.Waiting, agents.Succeeded, agents.Failed, agents.Cancelled,
		agents.ResultIncomplete,
	}
	if filter.Status != "" && !slices.Contains(statuses, agents.Status(filter.Status)) {
		return filter, page, invalid("status is one of %v, not %q", statuses, filter.Status)
	}
	if filter.Status == agents.ResultIncomplete {
		filter.Status, filter.Result = "", agents.ResultIncomplete
	}
	for name, day := range map[string]*time.Time{"from": &filter.From, "to": &filter.Until} {
		if text := c.QueryParam(name); text != "" {
			if *day, err = time.ParseInLocation(time.DateOnly, text, time.Local); err != nil {
				return filter, page, invalid("%s must be a date like 2027-01-31, not %q", name, text)
			}
		}
	}
	if !filter.Until.IsZero() {
		filter.Until = filter.Until.AddDate(0, 0, 1)
	}
	page, err = PageOf(c)
	return filter, page, err
}
