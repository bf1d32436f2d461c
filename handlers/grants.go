package handlers

import (
	"context"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

type grantJSON struct {
	ID        string    `json:"id"`
	ThreadID  string    `json:"thread_id"`
	Tool      string    `json:"tool"`
	By        string    `json:"by"`
	CreatedAt time.Time `json:"created_at"`
}

func grantAsJSON(g store.Grant) grantJSON {
	return grantJSON{ID: g.ID, ThreadID: g.ThreadID, Tool: g.Tool, By: g.By, CreatedAt: g.CreatedAt}
}

func (s *Server) grantRoutes() {
	s.API(http.MethodGet, "/grants", func(c echo.Context) (any, error) {
		page, err := PageOf(c)
		if err != nil {
			return nil, err
		}
		filter := s.site(c).Grants()
		filter.ThreadID = c.QueryParam("thread")
		grants, err := s.Engine.Grants(c.Request().Context(), filter, page)
		return mapList(grants, grantAsJSON), err
	})
	s.API(http.MethodDelete, "/grants/:id", func(c echo.Context) (any, error) {
		grant, err := s.revokeGrant(c)
		return grantAsJSON(grant), err
	})
	s.Action("/grants/:id/revoke", func(c echo.Context) (Done, error) {
		grant, err := s.revokeGrant(c)
		return Done{Notice: "The tool " + grant.Tool + " asks again from its next call."}, err
	})
}

// revokeGrant is open to approvers and to the thread's owner, since it only takes power away.
func (s *Server) revokeGrant(c echo.Context) (store.Grant, error) {
	ctx, id := c.Request().Context(), c.Param("id")
	grant, err := s.DB.Grant(ctx, id)
	if err == nil && !RoleOf(c).Includes(store.Approver) {
		_, err = s.ownThread(c, grant.ThreadID)
	}
	if err == nil {
		err = s.Engine.Revoke(ctx, id)
	}
	return grant, absent(err, "grant", id)
}

func (s *Server) grantList(filter store.GrantFilter) views.Region {
	return views.Region{Topics: []string{agents.TopicGrants, agents.TopicThreads}, Load: func(ctx context.Context) (templ.Component, error) {
		list, err := s.Engine.Grants(ctx, filter, store.Page{})
		grants := make([]views.Grant, len(list.Items))
		for i, grant := range list.Items {
			thread, _ := s.Engine.Thread(ctx, grant.ThreadID) // one deleted meanwhile takes its grants along
			grants[i] = views.Grant{Grant: grant, ThreadOwner: thread.Owner}
		}
		return views.Grants(grants, list.Next != "", filter.ThreadID != ""), err
	}}
}
