package handlers

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

const invitationLife = 7 * 24 * time.Hour

// A link only shows a button, so a mail scanner or a chat's preview does not spend it.
func (s *Server) invitationRoutes() {
	s.door(http.MethodGet, "/invite", func(c echo.Context) error {
		invitation, role, err := s.invitation(c)
		if err != nil {
			return err
		}
		return s.render(c, http.StatusOK, views.Invitation(invitation.Owner, role, c.FormValue("code")))
	})
	s.door(http.MethodPost, "/invite", func(c echo.Context) error {
		invitation, _, err := s.invitation(c)
		if err != nil {
			return err
		}
		return s.startSession(c, "/", sessionLife, func(tx *store.Tx) (store.Session, error) {
			return store.Session{Owner: invitation.Owner, Code: invitation.ID}, tx.RevokeToken(invitation.ID)
		})
	})
}

func (s *Server) invitation(c echo.Context) (store.Token, store.Role, error) {
	token, role, err := s.DB.TokenBySecret(c.Request().Context(), c.FormValue("code"), time.Now())
	if errors.Is(err, store.ErrNotFound) || err == nil && token.Kind != store.Invitation {
		err = errBadLink
	}
	return token, role, err
}

func newInvitation() store.Token {
	invitation := newToken(store.Invitation, "")
	invitation.ExpiresAt = invitation.CreatedAt.Add(invitationLife)
	return invitation
}

func (s *Server) invitationLink(c echo.Context, secret string) string {
	return s.baseURL(c) + "/invite?code=" + secret
}

// invite takes the form that adds a person, and the button that gives one a new link.
func (s *Server) invite(c echo.Context) (views.Issued, error) {
	if id := c.FormValue("person"); id != "" {
		person, link, err := s.inviteAgain(c, id)
		return views.Issued{For: person.Name, Secret: link}, err
	}
	person, secret, err := s.addPerson(c, c.FormValue("name"), store.Role(c.FormValue("role")), newInvitation())
	return views.Issued{For: person.Name, Secret: s.invitationLink(c, secret)}, err
}

func (s *Server) inviteAgain(c echo.Context, id string) (person store.Person, link string, err error) {
	err = s.changeAccess(c, func(tx *store.Tx) (err error) {
		switch person, err = managedPerson(tx, id); {
		case err != nil:
			return err
		case person.Disabled:
			return agents.Refuse(agents.ErrConflict, "%s is disabled: enable them first", person.Name)
		case person.Subject != "":
			return agents.Refuse(agents.ErrConflict, "%s signs in through your provider: send them Signoff's address", person.Name)
		}
		invitation := newInvitation()
		invitation.Owner = person.Name
		secret, err := tx.IssueToken(invitation)
		link = s.invitationLink(c, secret)
		return err
	})
	return person, link, err
}
