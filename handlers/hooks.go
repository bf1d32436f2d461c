package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"signoff/store"
)

const hookPrefix = "/hooks"

// Hook adds a route that other systems POST to: Hook("/alerts", h) serves /hooks/alerts and
// /api/v1/hooks/alerts. These are the only routes that take a hook-only token, for which User
// is store.Webhook. A member's token works too. Either comes as a bearer token or as the
// password of basic authentication; a browser's session does not count.
func (s *Server) Hook(path string, handler echo.HandlerFunc) {
	for _, prefix := range []string{hookPrefix, apiPrefix + hookPrefix} {
		s.echo.POST(prefix+path, handler, s.admitHook)
	}
}

func (s *Server) admitHook(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		token, sent := bearerToken(c.Request())
		if !sent {
			_, token, sent = c.Request().BasicAuth()
		}
		if !sent {
			c.Response().Header().Set("WWW-Authenticate", `Basic realm="Signoff"`)
			return echo.NewHTTPError(http.StatusUnauthorized, "send a token, as Authorization: Bearer TOKEN or as the password of basic authentication")
		}
		who, err := s.holderOf(c.Request().Context(), token)
		if err != nil {
			return s.countFailure(c, err)
		}
		c.Set(callerKey, who)
		if err := Need(c, store.Member); err != nil && !who.hooksOnly() {
			return err
		}
		return next(c)
	}
}
