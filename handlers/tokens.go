package handlers

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

const longestLabel = 100

type issuedJSON struct {
	store.Token
	Secret string `json:"token"`
}

func newToken(kind store.TokenKind, label string) store.Token {
	return store.Token{ID: store.NewID(), Kind: kind, Label: label, CreatedAt: time.Now()}
}

// A viewer too may keep tokens, since those can do no more than their owner.
func (s *Server) tokenRoutes() {
	s.tokenPage("/account", "Account", store.PersonalToken, views.Account, store.Viewer)
	s.tokenPage("/people/hooks", "Hook tokens", store.HookToken, views.HookTokens, store.Admin)
	s.Action("/tokens/:id/revoke", func(c echo.Context) (Done, error) { return Done{}, s.revokeToken(c) }, store.Viewer)

	s.API(http.MethodPost, "/tokens", func(c echo.Context) (any, error) {
		var body struct {
			Kind  store.TokenKind `json:"kind"`
			Label string          `json:"label"`
		}
		if err := ReadJSON(c, &body); err != nil {
			return nil, err
		}
		return s.issueToken(c, cmp.Or(body.Kind, store.PersonalToken), body.Label)
	}, store.Viewer)
	s.API(http.MethodGet, "/tokens", func(c echo.Context) (any, error) {
		list, err := s.tokenLister(c, cmp.Or(store.TokenKind(c.QueryParam("kind")), store.PersonalToken), c.QueryParam("owner"))
		if err != nil {
			return nil, err
		}
		return list(c.Request().Context())
	})
	s.API(http.MethodDelete, "/tokens/:id", func(c echo.Context) (any, error) { return struct{}{}, s.revokeToken(c) }, store.Viewer)
}

// issuingPage adds a page whose form makes a secret. The answer to the form is the
// page again with the secret on it, since nothing that is stored could show it later.
func (s *Server) issuingPage(path string, build func(echo.Context, views.Issued) (views.Page, error), issue func(echo.Context) (views.Issued, error), least store.Role) {
	s.Page(path, func(c echo.Context) (views.Page, error) { return build(c, views.Issued{}) }, least)
	s.Handle(http.MethodPost, path, func(c echo.Context) error {
		if err := parseForm(c.Request()); err != nil {
			return err
		}
		status := http.StatusOK
		issued, err := issue(c)
		if err != nil {
			issued = views.Issued{Typed: c.Request().PostForm}
			status, issued.Problem = explain(err)
		}
		page, err := build(c, issued)
		if err != nil {
			return err
		}
		return s.render(c, status, views.Layout(page))
	}, least)
}

func (s *Server) tokenPage(path, title string, kind store.TokenKind, view func(views.Issued, templ.Component) templ.Component, least store.Role) {
	s.issuingPage(path, func(c echo.Context, form views.Issued) (views.Page, error) {
		list, err := s.tokenLister(c, kind, "")
		return views.Page{Title: title, Main: view(form, views.Region{Topics: []string{topicAccess}, Load: func(ctx context.Context) (templ.Component, error) {
			tokens, err := list(ctx)
			return views.TokenList(tokens), err
		}})}, err
	}, func(c echo.Context) (views.Issued, error) {
		issued, err := s.issueToken(c, kind, c.FormValue("label"))
		return views.Issued{For: issued.Label, Secret: issued.Secret}, err
	}, least)
}

func checkKind(c echo.Context, kind store.TokenKind) error {
	if kind == store.HookToken {
		return Need(c, store.Admin)
	}
	if kind != store.PersonalToken {
		return invalid("kind is personal or hook, not %.40q", kind)
	}
	return nil
}

// tokenLister lists, unless an owner is named, the caller's personal tokens or everyone's hook tokens.
func (s *Server) tokenLister(c echo.Context, kind store.TokenKind, owner string) (func(context.Context) (store.List[store.Token], error), error) {
	page, err := PageOf(c)
	if err = cmp.Or(checkKind(c, kind), err); kind == store.PersonalToken {
		if owner = cmp.Or(owner, User(c)); owner != User(c) {
			err = cmp.Or(Need(c, store.Admin), err)
		}
	}
	return func(ctx context.Context) (store.List[store.Token], error) { return s.DB.Tokens(ctx, kind, owner, page) }, err
}

func (s *Server) issueToken(c echo.Context, kind store.TokenKind, label string) (issued issuedJSON, err error) {
	if err := checkKind(c, kind); err != nil {
		return issued, err
	}
	if label = strings.TrimSpace(label); label == "" || utf8.RuneCountInString(label) > longestLabel {
		return issued, invalid("a token needs a label of up to %d characters: say what it is for", longestLabel)
	}
	issued.Token = newToken(kind, label)
	issued.Owner = User(c)
	err = s.changeAccess(c, func(tx *store.Tx) (err error) {
		issued.Secret, err = tx.IssueToken(issued.Token)
		return err
	})
	return issued, err
}

// revokeToken takes the caller's own personal token, or from an admin any token or invitation.
func (s *Server) revokeToken(c echo.Context) error {
	token, err := s.DB.Token(c.Request().Context(), c.Param("id"))
	if own := token.Kind == store.PersonalToken && token.Owner == User(c); err == nil && !own && !RoleOf(c).Includes(store.Admin) {
		err = store.ErrNotFound
	}
	if err == nil {
		err = s.changeAccess(c, func(tx *store.Tx) error { return tx.RevokeToken(token.ID) })
	}
	if errors.Is(err, store.ErrNotFound) {
		return agents.Refuse(agents.ErrNotFound, "you have no token %q; it may have been revoked already", c.Param("id"))
	}
	return err
}
