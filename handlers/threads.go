package handlers

import (
	"context"
	"io"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

func (s *Server) threadRoutes() {
	s.Action("/threads/:id/rename", func(c echo.Context) (Done, error) {
		return Done{}, s.Engine.RenameThread(c.Request().Context(), c.Param("id"), c.FormValue("title"))
	})
	s.Action("/threads/:id/delete", func(c echo.Context) (Done, error) {
		return Done{Location: threadPage(c, newThread)}, s.Engine.DeleteThread(c.Request().Context(), c.Param("id"), User(c))
	})
	s.Action("/threads/import", func(c echo.Context) (Done, error) {
		file, err := Upload(c, "file")
		if err != nil {
			return Done{}, err
		}
		defer func() { _ = file.Close() }()
		thread, err := s.importThread(c, file)
		return Done{Location: views.ThreadURL(thread.ID)}, err
	})
	s.Handle(http.MethodGet, "/threads/:id/file", func(c echo.Context) error {
		text, err := s.Engine.Attachment(c.Request().Context(), c.Param("id"), c.QueryParam("name"))
		if err != nil {
			return err
		}
		Download(c, c.QueryParam("name"), echo.MIMETextPlainCharsetUTF8)
		return c.String(http.StatusOK, text)
	})
}

func (s *Server) importThread(c echo.Context, from io.Reader) (store.Thread, error) {
	var export agents.Export
	if err := decodeJSON(from, &export); err != nil {
		return store.Thread{}, err
	}
	return s.Engine.ImportThread(c.Request().Context(), User(c), &export)
}

func (s *Server) threadList(c echo.Context) views.Region {
	filter, page := store.ThreadFilter{Owner: User(c), Text: c.QueryParam("q")}, store.Page{After: c.QueryParam("after")}
	return views.Region{Topics: []string{agents.TopicThreads}, Load: func(ctx context.Context) (templ.Component, error) {
		threads, err := s.Engine.Threads(ctx, filter, page)
		return views.ThreadList(threads), err
	}}
}
