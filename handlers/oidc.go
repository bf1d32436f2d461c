package handlers

import (
	"cmp"
	"context"
	"crypto/hmac"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/labstack/echo/v4"
	"golang.org/x/oauth2"

	"signoff/store"
)

const (
	oidcPath     = "/login/oidc"
	callbackPath = oidcPath + "/callback"
	// oidcSessionLife is short, since groups are read only at sign-in.
	oidcSessionLife = 12 * time.Hour
	providerLimit   = 15 * time.Second
)

// OIDC is an OpenID Connect provider that people sign in through.
type OIDC struct {
	Issuer, ClientID string
	// ClientSecret is read at the moment of use. It is empty for a public client.
	ClientSecret func() (string, error)
	Scopes       []string
	// GroupsClaim names the claim that lists a person's groups. Dots lead into a nested one.
	GroupsClaim string
	// Roles maps groups to roles, and a person gets the highest of theirs.
	Roles map[string]store.Role
	// DefaultRole, if set, is the least that anyone at the provider gets.
	DefaultRole store.Role
}

// attempt is one browser's way to the provider and back. Its values all derive from
// a random cookie, so the server keeps nothing for someone who is not signed in.
type attempt struct{ verifier, state, nonce, next string }

func (s *Server) attemptOf(cookie string) attempt {
	verifier, encoded, _ := strings.Cut(cookie, ".")
	next, _ := base64.RawURLEncoding.DecodeString(encoded) // a spoiled cookie fails on its state
	return attempt{verifier: verifier, state: sign(s.Token, "state "+cookie), nonce: sign(s.Token, "nonce "+cookie), next: string(next)}
}

func attemptCookie(c echo.Context) string { return cookieName(c.Request()) + "-oidc" }

func (s *Server) provider() *OIDC {
	if s.OIDC == nil {
		return nil
	}
	return s.OIDC()
}

// providerLink starts at the public address, since the provider sends the browser back to that.
func (s *Server) providerLink(c echo.Context, next string) string {
	if s.provider() == nil {
		return ""
	}
	return s.baseURL(c) + oidcPath + "?" + url.Values{"next": {cmp.Or(next, "/")}}.Encode()
}

func (s *Server) oidcRoutes() {
	for path, step := range map[string]func(context.Context, echo.Context, *OIDC) error{oidcPath: s.leaveForProvider, callbackPath: s.returnFromProvider} {
		s.door(http.MethodGet, path, func(c echo.Context) error {
			settings := s.provider()
			if settings == nil {
				return echo.NewHTTPError(http.StatusNotFound, "single sign-on is not set up: add oidc to the configuration")
			}
			ctx, cancel := context.WithTimeout(c.Request().Context(), providerLimit)
			defer cancel()
			return step(ctx, c, settings)
		})
	}
}

func (s *Server) leaveForProvider(ctx context.Context, c echo.Context, settings *OIDC) error {
	_, client, err := settings.discover(ctx, s.baseURL(c)+callbackPath)
	if err != nil {
		return providerFault(err)
	}
	cookie := oauth2.GenerateVerifier() + "." + base64.RawURLEncoding.EncodeToString([]byte(c.QueryParam("next")))
	s.setCookie(c, attemptCookie(c), cookie, codeLife)
	try := s.attemptOf(cookie)
	return c.Redirect(http.StatusSeeOther, client.AuthCodeURL(try.state, oidc.Nonce(try.nonce), oauth2.S256ChallengeOption(try.verifier)))
}

func (s *Server) returnFromProvider(ctx context.Context, c echo.Context, settings *OIDC) error {
	cookie, err := c.Cookie(attemptCookie(c))
	if err != nil {
		return errBadLink
	}
	try := s.attemptOf(cookie.Value)
	if !hmac.Equal([]byte(c.QueryParam("state")), []byte(try.state)) {
		return errBadLink
	}
	s.setCookie(c, cookie.Name, "", -time.Second)
	if refusal := c.QueryParam("error"); refusal != "" {
		return forbidden("the provider did not sign you in (%.200s): try again, or ask an admin", cmp.Or(c.QueryParam("error_description"), refusal))
	}
	who, err := settings.identify(ctx, s.baseURL(c)+callbackPath, c.QueryParam("code"), try)
	if err != nil {
		return providerFault(err)
	}
	role := settings.roleOf(who)
	if role == "" {
		return cmp.Or(s.changeAccess(c, who.shutOut), forbidden("none of your groups has a role in Signoff: ask an admin to add you to one"))
	}
	return s.startSession(c, try.next, oidcSessionLife, func(tx *store.Tx) (store.Session, error) {
		person, err := who.enrol(tx, role)
		return store.Session{Owner: person.Name, Code: try.state}, err
	})
}

// providerFault keeps the detail for the log, since whoever sees the page is not signed in.
func providerFault(err error) error {
	slog.Warn("single sign-on failed", "error", err)
	return echo.NewHTTPError(http.StatusBadGateway, "single sign-on failed: try again, or ask an admin to read the reason in Signoff's log")
}

func (o *OIDC) discover(ctx context.Context, callback string) (*oidc.Provider, *oauth2.Config, error) {
	provider, err := oidc.NewProvider(ctx, o.Issuer)
	if err != nil {
		return nil, nil, fmt.Errorf("read the settings of %s: %w", o.Issuer, err)
	}
	secret, err := o.ClientSecret()
	return provider, &oauth2.Config{ClientID: o.ClientID, ClientSecret: secret, Endpoint: provider.Endpoint(), RedirectURL: callback, Scopes: o.Scopes}, err
}

// identify trades a code for the identity that the provider vouches for.
func (o *OIDC) identify(ctx context.Context, callback, code string, try attempt) (who identity, err error) {
	provider, client, err := o.discover(ctx, callback)
	if err != nil {
		return who, err
	}
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(try.verifier))
	if err != nil {
		return who, fmt.Errorf("trade the code: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: o.ClientID}).Verify(ctx, signed)
	switch {
	case err != nil:
		return who, fmt.Errorf("verify the ID token: %w", err)
	case token.Nonce != try.nonce:
		return who, errors.New("the ID token was made for another sign-in")
	case token.Subject == "":
		return who, errors.New("the ID token has no subject")
	}
	who.subject = o.Issuer + " " + token.Subject
	if err := token.Claims(&who.claims); err != nil || provider.UserInfoEndpoint() == "" || who.groups(o.GroupsClaim) != nil && who.names() != nil {
		return who, err
	}
	// A provider may leave names and groups out of the ID token (OpenID Connect Core, 5.4).
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return who, fmt.Errorf("read the user's claims: %w", err)
	}
	if info.Subject != token.Subject {
		return who, errors.New("the user's claims are those of someone else")
	}
	claims := map[string]any{}
	err = info.Claims(&claims)
	maps.Copy(claims, who.claims)
	who.claims = claims
	return who, err
}
