package handlers

import (
	"context"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/store"
	"signoff/views"
)

func (s *Server) settingsRoutes() {
	s.Page("/settings", func(echo.Context) (views.Page, error) {
		return views.Page{Title: "Settings", Main: views.Region{
			Topics: []string{agents.TopicSetup, agents.TopicModels},
			Load: func(ctx context.Context) (templ.Component, error) {
				return views.SettingsPage(s.settings(), s.Engine.Models(ctx), s.Engine.Download()), nil
			},
		}}, nil
	})
	s.Action("/settings/test", s.testEntry)
	s.Action("/models/test", s.testModelServer)
	s.Action("/models/pull", func(c echo.Context) (Done, error) {
		return Done{}, s.Engine.Pull(c.FormValue("server") + ":" + strings.TrimSpace(c.FormValue("name")))
	})
	s.API(http.MethodGet, "/agents", func(echo.Context) (any, error) {
		return store.List[*spec.Agent]{Items: s.Engine.Agents()}, nil
	})
	s.API(http.MethodGet, "/models", func(c echo.Context) (any, error) {
		type model struct {
			Name    string `json:"name"`
			Default bool   `json:"default"`
		}
		survey, list := s.Engine.SurveyModels(c.Request().Context()), store.List[model]{Items: []model{}}
		for _, server := range survey.Servers {
			for _, name := range server.Models {
				list.Items = append(list.Items, model{name, name == survey.Default})
			}
		}
		return list, nil
	})
}

func (s *Server) settings() views.Settings {
	if s.Settings == nil {
		return views.Settings{}
	}
	return s.Settings()
}

func (s *Server) testEntry(c echo.Context) (Done, error) {
	for _, section := range s.settings().Sections {
		for _, entry := range section.Entries {
			if section.Title != c.FormValue("section") || entry.Name != c.FormValue("name") || entry.Test == nil {
				continue
			}
			found, err := entry.Test(c.Request().Context())
			if err != nil {
				return Done{}, invalid("%v", err)
			}
			return Done{Notice: found}, nil
		}
	}
	return Done{}, agents.Refuse(agents.ErrNotFound, "the configuration has no entry %q: reload the page", c.FormValue("name"))
}

func (s *Server) testModelServer(c echo.Context) (Done, error) {
	for _, server := range s.Engine.SurveyModels(c.Request().Context()).Servers {
		switch {
		case server.Name != c.FormValue("server"):
		case server.Error != "":
			return Done{}, invalid("%s", server.Error)
		default:
			return Done{Notice: server.Name + " answers, and has " + views.Count(len(server.Models), "chat model") + "."}, nil
		}
	}
	return Done{}, agents.Refuse(agents.ErrNotFound, "there is no model server %q: reload the page", c.FormValue("server"))
}
