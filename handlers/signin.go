package handlers

import (
	"context"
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

// Owner is the user whom the owner's token signs in.
const Owner = "owner"

const (
	codeLife    = 10 * time.Minute
	sessionLife = 30 * 24 * time.Hour

	userKey = "user"
	// topicSessions makes each socket check that its user is still signed in.
	topicSessions = "sessions"
)

var errSignIn = echo.NewHTTPError(http.StatusUnauthorized, "sign in first: send Authorization: Bearer TOKEN, or open a link from signoff login")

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

// User is who made a request.
func User(c echo.Context) string {
	user, _ := c.Get(userKey).(string)
	return user
}

func (s *Server) requireUser(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		user, err := s.authenticate(c.Request().Context(), c.Request())
		if err != nil {
			return err
		}
		c.Set(userKey, user)
		c.Set(roleKey, store.Admin)
		return next(c)
	}
}

func (s *Server) authenticate(ctx context.Context, r *http.Request) (string, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if !s.isToken(token) {
			return "", echo.NewHTTPError(http.StatusUnauthorized, "the token is not valid: the owner's is in the data folder's file named token")
		}
		return Owner, nil
	}
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return "", errSignIn
	}
	user, err := s.DB.SessionOwner(ctx, s.sessionHash(cookie.Value), time.Now())
	if errors.Is(err, store.ErrNotFound) {
		return "", errSignIn
	}
	return user, err
}

func (s *Server) isToken(token string) bool {
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(s.Token))
	return hmac.Equal(given[:], wanted[:])
}

// sessionHash depends on the token, so changing the token signs every browser out.
func (s *Server) sessionHash(cookie string) string { return sign(s.Token, "session "+cookie) }

// cookieName has the port in it, since browsers share cookies between a host's ports.
func cookieName(r *http.Request) string { return "signoff" + (&url.URL{Host: r.Host}).Port() }

func (s *Server) setCookie(c echo.Context, value string, life time.Duration) {
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure follows the scheme, since loopback is plain HTTP
		Name: cookieName(c.Request()), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.IsTLS() || s.public.Scheme == "https" && c.Request().Host == s.public.Host,
	})
}

func (s *Server) signInRoutes() {
	s.echo.GET("/login", func(c echo.Context) error {
		code := c.QueryParam("code")
		if _, err := s.authenticate(c.Request().Context(), c.Request()); err == nil {
			return c.Redirect(http.StatusSeeOther, "/")
		}
		switch {
		case code == "":
			return s.render(c, http.StatusOK, views.SignIn("", ""))
		case !s.validCode(code):
			return s.render(c, http.StatusUnauthorized, views.SignIn("this link has expired, or is not from this server.", ""))
		}
		return s.startSession(c, code, "/")
	})
	s.echo.POST("/login", func(c echo.Context) error {
		const longestForm = 16 << 10
		c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Request().Body, longestForm)
		if !s.isToken(c.FormValue("token")) {
			return s.render(c, http.StatusUnauthorized, views.SignIn("that token is not valid.", c.FormValue("next")))
		}
		return s.startSession(c, rand.Text(), localURL(c.FormValue("next")).RequestURI())
	})
	s.Action("/logout", func(c echo.Context) (Done, error) {
		cookie, err := c.Cookie(cookieName(c.Request()))
		if err != nil {
			return Done{}, invalid("this request has a token, and no session to end")
		}
		s.setCookie(c, "", -time.Second)
		defer s.Engine.Publish(topicSessions)
		return Done{Location: "/login"}, s.DB.Write(c.Request().Context(), func(tx *store.Tx) error { return tx.EndSession(s.sessionHash(cookie.Value)) })
	})
}

func (s *Server) startSession(c echo.Context, code, next string) error {
	secret, now := rand.Text(), time.Now()
	session := store.Session{Hash: s.sessionHash(secret), Code: code, Owner: Owner, ExpiresAt: now.Add(sessionLife)}
	err := s.DB.Write(c.Request().Context(), func(tx *store.Tx) error { return tx.InsertSession(session, now) })
	if errors.Is(err, store.ErrConflict) {
		return s.render(c, http.StatusUnauthorized, views.SignIn("this link has been used already.", ""))
	}
	if err != nil {
		return err
	}
	s.setCookie(c, secret, sessionLife)
	return c.Redirect(http.StatusSeeOther, next)
}
