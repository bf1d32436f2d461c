package handlers

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
)

const originAPI = "api"

type threadJSON struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Agent     string    `json:"agent"`
	UpdatedAt time.Time `json:"updated_at"`
}

func threadAsJSON(t store.Thread) threadJSON { return threadJSON{t.ID, t.Title, t.Agent, t.UpdatedAt} }

type messageJSON struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

func (s *Server) threadAPI() {
	s.API(http.MethodPost, "/threads", func(c echo.Context) (any, error) {
		var body struct {
			Agent string          `json:"agent"`
			Input json.RawMessage `json:"input"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return nil, err
		}
		thread, err := s.Engine.NewThread(c.Request().Context(), User(c), body.Agent, body.Input)
		return threadAsJSON(thread), err
	})
	s.API(http.MethodGet, "/threads", func(c echo.Context) (any, error) {
		page, err := PageOf(c)
		if err != nil {
			return nil, err
		}
		threads, err := s.Engine.Threads(c.Request().Context(), store.ThreadFilter{Owner: User(c), Agent: c.QueryParam("agent"), Text: c.QueryParam("q")}, page)
		return mapList(threads, threadAsJSON), err
	})
	s.API(http.MethodGet, "/threads/:id", s.getThread)
	s.API(http.MethodPatch, "/threads/:id", func(c echo.Context) (any, error) {
		var body struct {
			Title string `json:"title"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return nil, err
		}
		if err := s.Engine.RenameThread(c.Request().Context(), c.Param("id"), body.Title); err != nil {
			return nil, err
		}
		return s.getThread(c)
	})
	s.API(http.MethodDelete, "/threads/:id", func(c echo.Context) (any, error) {
		return struct{}{}, s.Engine.DeleteThread(c.Request().Context(), c.Param("id"), User(c))
	})
	s.API(http.MethodGet, "/threads/:id/export", func(c echo.Context) (any, error) {
		export, err := s.Engine.ExportThread(c.Request().Context(), c.Param("id"))
		if err == nil {
			Download(c, "thread-"+c.Param("id")+".json", echo.MIMEApplicationJSON)
		}
		return export, err
	})
	s.API(http.MethodPost, "/threads/import", func(c echo.Context) (any, error) {
		thread, err := s.importThread(c, c.Request().Body)
		return threadAsJSON(thread), err
	})
	s.API(http.MethodGet, "/threads/:id/messages", func(c echo.Context) (any, error) {
		page, err := PageOf(c)
		if err != nil {
			return nil, err
		}
		messages, err := s.Engine.Messages(c.Request().Context(), c.Param("id"), page)
		return mapList(messages, func(m store.Message) messageJSON { return messageJSON{m.Role, m.Text} }), err
	})
	s.RunAPI(http.MethodPost, "/threads/:id/messages", s.postMessage)
	s.RunAPI(http.MethodPost, "/threads/:id/retry", func(c echo.Context) (string, error) {
		var body struct {
			Model string `json:"model"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return "", err
		}
		run, err := s.Engine.Retry(c.Request().Context(), c.Param("id"), body.Model, User(c), originAPI)
		return run.ID, err
	})
}

func (s *Server) getThread(c echo.Context) (any, error) {
	thread, err := s.Engine.Thread(c.Request().Context(), c.Param("id"))
	return threadAsJSON(thread), err
}

func (s *Server) postMessage(c echo.Context) (string, error) {
	var body struct {
		Text     string        `json:"text"`
		Mode     string        `json:"mode"`
		Model    string        `json:"model"`
		Files    []agents.File `json:"files"`
		AskReads bool          `json:"ask_reads"`
		Replace  int           `json:"replace"`
	}
	if err := ReadJSON(c, &body); err != nil {
		return "", err
	}
	run, err := s.Engine.Send(c.Request().Context(), agents.Request{
		ThreadID: c.Param("id"), Text: body.Text, Mode: body.Mode, Model: body.Model, Files: body.Files,
		AskReads: body.AskReads, Replace: body.Replace, By: User(c), Origin: originAPI,
	})
	return run.ID, err
}
