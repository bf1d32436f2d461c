package handlers

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/store"
	"signoff/views"
)

// ChatAbout is ChatBeside for the page of one record, which is the agent's input, as compact
// JSON with its keys in order. It shows the person's latest thread with that same input.
func (s *Server) ChatAbout(c echo.Context, agent string, input json.RawMessage, examples ...string) (templ.Component, error) {
	const mostSearched = 500
	threadID := c.QueryParam("thread")
	if threadID == "" {
		latest, err := s.Engine.Threads(c.Request().Context(), store.ThreadFilter{Owner: User(c), Agent: agent}, store.Page{Limit: mostSearched})
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(latest.Items, func(t store.Thread) bool { return bytes.Equal(t.Input, input) }); at >= 0 {
			threadID = latest.Items[at].ID
		}
	}
	chat, err := s.chat(c, threadID, agent, true)
	chat.Examples, chat.Thread.Input = examples, input
	return views.ChatPane(chat), err
}
