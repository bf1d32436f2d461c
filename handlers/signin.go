package handlers

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/store"
	"signoff/views"
)

const (
	codeLife    = 10 * time.Minute
	sessionLife = 30 * 24 * time.Hour
)

// SignInLink returns a link that signs the owner in once, within ten minutes. It
// needs no running server, and tells nothing of the token.
func SignInLink(baseURL, token string) string {
	claim := fmt.Sprintf("%d.%s", time.Now().Add(codeLife).Unix(), rand.Text()[:10])
	return strings.TrimSuffix(baseURL, "/") + "/login?code=" + claim + "." + sign(token, claim)
}

func sign(token, text string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (s *Server) validCode(code string) bool {
	parts := strings.Split(code, ".")
	if len(parts) != 3 || !hmac.Equal([]byte(parts[2]), []byte(sign(s.Token, parts[0]+"."+parts[1]))) {
		return false
	}
	expires, err := strconv.ParseInt(parts[0], 10, 64)
	return err == nil && time.Now().Unix() <= expires
}

// sessionHash depends on the token, so changing the token signs every browser out.
func (s *Server) sessionHash(cookie string) string { return sign(s.Token, "session "+cookie) }

// cookieName has the port in it, since browsers share cookies between a host's ports.
func cookieName(r *http.Request) string { return "signoff" + (&url.URL{Host: r.Host}).Port() }

func (s *Server) setCookie(c echo.Context, name, value string, life time.Duration) {
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure follows the scheme, since loopback is plain HTTP
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: c.Scheme() == "https" || s.public.Scheme == "https" && strings.EqualFold(c.Request().Host, s.public.Host),
	})
}

func (s *Server) signInRoutes() {
	s.door(http.MethodGet, "/login", s.signInByLink)
	s.door(http.MethodPost, "/login", s.signInByToken)
	s.Action("/logout", func(c echo.Context) (Done, error) {
		cookie, err := c.Cookie(cookieName(c.Request()))
		if err != nil {
			return Done{}, invalid("this request has a token, and no session to end")
		}
		s.setCookie(c, cookie.Name, "", -time.Second)
		return Done{Location: "/login"}, s.changeAccess(c, func(tx *store.Tx) error { return tx.EndSession(s.sessionHash(cookie.Value)) })
	}, store.Viewer)
}

// door adds a route for people who are not signed in. It tells a refusal on the sign-in page.
func (s *Server) door(method, path string, handler echo.HandlerFunc) {
	const longestForm = 16 << 10
	s.echo.Add(method, path, func(c echo.Context) error {
		c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Request().Body, longestForm)
		err := s.countFailure(c, handler(c))
		if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
			return s.signInPage(c, refusal.Code, fmt.Sprint(refusal.Message), c.FormValue("next"))
		}
		return err
	})
}

func (s *Server) signInPage(c echo.Context, status int, problem, next string) error {
	return s.render(c, status, views.SignIn(problem, next, s.providerLink(c, next)))
}

func (s *Server) signInByLink(c echo.Context) error {
	code := c.QueryParam("code")
	switch who, err := s.authenticate(c.Request().Context(), c.Request()); {
	case err == nil && (code == "" || who.name == Owner):
		return c.Redirect(http.StatusSeeOther, "/")
	case code == "":
		return s.signInPage(c, http.StatusOK, "", "")
	case !s.validCode(code):
		return errBadLink
	}
	return s.startSession(c, "/", sessionLife, func(*store.Tx) (store.Session, error) { return store.Session{Owner: Owner, Code: code}, nil })
}

func (s *Server) signInByToken(c echo.Context) error {
	who, err := s.holderOf(c.Request().Context(), c.FormValue("token"))
	if err != nil {
		return err
	}
	if who.hooksOnly() {
		return forbidden("this token is good only for hooks: use a personal token")
	}
	return s.startSession(c, c.FormValue("next"), sessionLife, func(*store.Tx) (store.Session, error) {
		return store.Session{Owner: who.name, Code: rand.Text(), TokenID: who.tokenID}, nil
	})
}

// startSession signs in the owner of the session that claim gives, in claim's own transaction, and goes to the page next.
func (s *Server) startSession(c echo.Context, next string, life time.Duration, claim func(*store.Tx) (store.Session, error)) error {
	secret, now := rand.Text(), time.Now()
	err := s.changeAccess(c, func(tx *store.Tx) error {
		session, err := claim(tx)
		if err != nil {
			return err
		}
		session.Hash, session.ExpiresAt = s.sessionHash(secret), now.Add(life)
		return tx.InsertSession(session, now)
	})
	if errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrNotFound) {
		return errBadLink
	}
	if err != nil {
		return err
	}
	s.setCookie(c, cookieName(c.Request()), secret, life)
	return c.Redirect(http.StatusSeeOther, localURL(next).RequestURI())
}
