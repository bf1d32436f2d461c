package handlers

import (
	"context"
	"errors"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/skills"
	"signoff/store"
	"signoff/views"
)

// TopicSkills keeps the skills pages live. Publish it when the library has changed.
const TopicSkills = "skills"

type skillRoutes struct {
	*Server
	library *skills.Library
}

// MountSkills adds the skills pages and their API.
func (s *Server) MountSkills(library *skills.Library) {
	r := skillRoutes{s, library}
	s.Link(views.Link{Path: "/skills", Label: "Skills", Icon: "book"})
	s.Page("/skills", r.listPage)
	s.Page("/skills/view", r.skillPage)
	s.Page("/skills/add", r.stagedPage)
	for path, act := range map[string]func(echo.Context) (Done, error){
		"/skills/switch": r.switchSkill, "/skills/zip": r.stageZip, "/skills/git": r.stageGit, "/skills/install": r.install, "/skills/discard": r.discard,
	} {
		s.Action(path, func(c echo.Context) (Done, error) {
			if err := Need(c, store.Admin); err != nil {
				return Done{}, err
			}
			done, err := act(c)
			return done, skillRefusal(err)
		})
	}
	s.API(http.MethodGet, "/skills", r.list)
	s.API(http.MethodGet, "/skills/complete", r.complete)
}

// skillRefusal gives the library's errors, which name cause and remedy, their HTTP status.
func skillRefusal(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, skills.ErrNotFound):
		return agents.Refuse(agents.ErrNotFound, "%v", err)
	}
	return invalid("%v", err)
}

func skillQuery(c echo.Context) (skills.Query, error) {
	page, err := PageOf(c)
	return skills.Query{
		Text: c.QueryParam("q"), Source: c.QueryParam("source"), After: page.After, Limit: page.Limit,
		OnlyOff: c.QueryParam("show") == views.ShowOff, OnlyWarnings: c.QueryParam("show") == views.ShowWarnings,
	}, err
}

func (r skillRoutes) live(render func(*skills.Snapshot) templ.Component) views.Region {
	return views.Region{Topics: []string{TopicSkills}, Load: func(context.Context) (templ.Component, error) {
		return render(r.library.Snapshot()), nil
	}}
}

func (r skillRoutes) listPage(c echo.Context) (views.Page, error) {
	query, err := skillQuery(c)
	list := r.live(func(all *skills.Snapshot) templ.Component { return views.SkillList(all, all.Browse(query)) })
	return views.Page{Title: "Skills", Main: views.SkillsPage(r.library.Snapshot().Sources, list)}, err
}

func (r skillRoutes) skillPage(c echo.Context) (views.Page, error) {
	name := c.QueryParam("name")
	if r.library.Snapshot().Get(name) == nil {
		return views.Page{}, agents.Refuse(agents.ErrNotFound, "there is no skill %q: look for it on the skills page", name)
	}
	return views.Page{Title: name, Main: r.live(func(all *skills.Snapshot) templ.Component { return views.SkillPage(all.Get(name)) })}, nil
}

func (r skillRoutes) stagedPage(c echo.Context) (views.Page, error) {
	if err := Need(c, store.Admin); err != nil {
		return views.Page{}, err
	}
	staged, err := r.library.Staged(c.QueryParam("id"))
	return views.Page{Title: "Add skills", Main: views.StagedPage(staged)}, skillRefusal(err)
}

func (r skillRoutes) switchSkill(c echo.Context) (Done, error) {
	defer r.Engine.Publish(TopicSkills)
	return Done{}, r.library.SetOn(c.FormValue("name"), c.FormValue("on") == "true")
}

func (r skillRoutes) stageZip(c echo.Context) (Done, error) {
	file, header, err := c.Request().FormFile("file")
	if err != nil {
		return Done{}, errors.New("no file came with the form: choose a zip")
	}
	defer func() { _ = file.Close() }()
	return showStaged(r.library.StageZip(header.Filename, file))
}

func (r skillRoutes) stageGit(c echo.Context) (Done, error) {
	return showStaged(r.library.StageGit(c.Request().Context(), c.FormValue("text")))
}

func showStaged(staged *skills.Staged, err error) (Done, error) {
	if err != nil {
		return Done{}, err
	}
	return Done{Location: "/skills/add?id=" + staged.ID}, nil
}

func (r skillRoutes) install(c echo.Context) (Done, error) {
	names := c.Request().PostForm["name"]
	if err := r.library.Confirm(c.FormValue("id"), names); err != nil {
		return Done{}, err
	}
	if len(names) == 1 {
		return Done{Location: views.SkillURL(names[0])}, nil
	}
	return Done{Location: "/skills?source=" + skills.UserSource}, nil
}

func (r skillRoutes) discard(c echo.Context) (Done, error) {
	return Done{Location: "/skills"}, r.library.Discard(c.FormValue("id"))
}
