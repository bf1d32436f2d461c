package handlers

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

type personJSON struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	Role     store.Role `json:"role"`
	Disabled bool       `json:"disabled"`
	OIDC     bool       `json:"oidc"`
	// Token is given once, with a new person.
	Token string `json:"token,omitempty"`
}

func personAsJSON(p store.Person) personJSON {
	return personJSON{ID: p.ID, Name: p.Name, Role: p.Role, Disabled: p.Disabled, OIDC: p.Subject != ""}
}

// personChange leaves what it does not set.
type personChange struct {
	Role     store.Role `json:"role"`
	Disabled *bool      `json:"disabled"`
}

func (s *Server) peopleRoutes() {
	s.issuingPage("/people", s.peoplePage, s.invite, store.Admin)
	s.Action("/people/:id", func(c echo.Context) (Done, error) {
		change := personChange{Role: store.Role(c.FormValue("role"))}
		if disabled := c.FormValue("disabled"); disabled != "" {
			change.Disabled = new(disabled == "true")
		}
		person, err := s.changePerson(c, change)
		if change.Role == "" {
			return Done{}, err
		}
		return Done{Notice: "The role of " + person.Name + " is now " + string(person.Role) + "."}, err
	})
}

func (s *Server) peopleAPI() {
	s.API(http.MethodPost, "/users", func(c echo.Context) (any, error) {
		var body struct {
			Name string     `json:"name"`
			Role store.Role `json:"role"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return nil, err
		}
		person, secret, err := s.addPerson(c, body.Name, body.Role, newToken(store.PersonalToken, "First token"))
		answer := personAsJSON(person)
		answer.Token = secret
		return answer, err
	})
	s.API(http.MethodGet, "/users", func(c echo.Context) (any, error) {
		page, err := PageOf(c)
		if err != nil {
			return nil, err
		}
		people, err := s.DB.People(c.Request().Context(), page)
		return mapList(people, personAsJSON), err
	})
	s.API(http.MethodPatch, "/users/:id", func(c echo.Context) (any, error) {
		var change personChange
		if err := ReadJSON(c, &change); err != nil {
			return nil, err
		}
		person, err := s.changePerson(c, change)
		return personAsJSON(person), err
	})
	s.API(http.MethodPost, "/users/:id/invitation", func(c echo.Context) (any, error) {
		_, link, err := s.inviteAgain(c, c.Param("id"))
		return map[string]string{"link": link}, err
	})
	s.API(http.MethodGet, "/me", func(c echo.Context) (any, error) {
		return map[string]any{"name": User(c), "role": RoleOf(c)}, nil
	})
}

func (s *Server) peoplePage(c echo.Context, form views.Issued) (views.Page, error) {
	page, err := PageOf(c)
	list := views.Region{Topics: []string{topicAccess}, Load: func(ctx context.Context) (templ.Component, error) {
		people, err := s.DB.People(ctx, page)
		if err != nil {
			return nil, err
		}
		invitations, err := s.DB.Invitations(ctx)
		return views.PeopleList(people, invitations), err
	}}
	return views.Page{Title: "People", Main: views.People(form, list)}, err
}

func checkRole(role store.Role) error {
	if !role.Includes(store.Viewer) {
		return invalid("role is one of %v, not %.40q", store.Roles(), role)
	}
	return nil
}

// addPerson stores a person with the token that first lets them in, and returns its secret.
func (s *Server) addPerson(c echo.Context, typed string, role store.Role, first store.Token) (person store.Person, secret string, err error) {
	name, err := store.CleanName(typed)
	if err != nil {
		return person, "", invalid("%v", err)
	}
	if err := checkRole(role); err != nil {
		return person, "", err
	}
	person, first.Owner = store.Person{ID: store.NewID(), Name: name, Role: role}, name
	err = s.changeAccess(c, func(tx *store.Tx) (err error) {
		if err = tx.InsertPerson(person); err == nil {
			secret, err = tx.IssueToken(first)
		}
		return err
	})
	if errors.Is(err, store.ErrConflict) {
		err = agents.Refuse(agents.ErrConflict, "the name %q is taken, and a name never passes to someone else: choose another", name)
	}
	return person, secret, err
}

func (s *Server) changePerson(c echo.Context, change personChange) (person store.Person, err error) {
	if err := checkRole(cmp.Or(change.Role, store.Viewer)); err != nil {
		return person, err
	}
	err = s.changeAccess(c, func(tx *store.Tx) (err error) {
		if person, err = managedPerson(tx, c.Param("id")); err != nil {
			return err
		}
		if person.Subject != "" && change.Role != "" {
			return agents.Refuse(agents.ErrConflict, "the role of %s follows their groups: change those at your sign-in provider", person.Name)
		}
		if person.Role = cmp.Or(change.Role, person.Role); change.Disabled != nil {
			person.Disabled = *change.Disabled
		}
		return tx.UpdatePerson(person)
	})
	return person, err
}

// managedPerson is anyone but the owner, whom no admin can shut out or sign in as.
func managedPerson(tx *store.Tx, id string) (store.Person, error) {
	person, err := tx.Person(id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		err = agents.Refuse(agents.ErrNotFound, "nobody has the id %q: list the people to find theirs", id)
	case person.Name == Owner:
		err = forbidden("the owner is always an admin, and signs in with signoff login: choose someone else")
	}
	return person, err
}
