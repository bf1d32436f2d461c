package handlers

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

// maxBody is the largest request: an import, or a message with its files.
const maxBody = 64 << 20

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var crossOrigin = http.NewCrossOriginProtection()

// guard refuses what another site sent, or sent to another name, before anything else looks at it.
func (s *Server) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, header := c.Request(), c.Response().Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !s.ownHost(r):
			return echo.NewHTTPError(http.StatusForbidden, fmt.Sprintf("this server does not answer to the name %q: use its address, or start it with --public-url", r.Host))
		case !s.ownOrigin(r) || crossOrigin.Check(r) != nil && r.Header.Get("Origin") != s.publicOrigin():
			return echo.NewHTTPError(http.StatusForbidden, "requests from other sites are refused: use Signoff's own pages")
		case r.ContentLength > maxBody:
			return &http.MaxBytesError{Limit: maxBody}
		}
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, maxBody)
		return next(c)
	}
}

// ownHost admits no name that somebody else's DNS could point here.
func (s *Server) ownHost(r *http.Request) bool {
	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if name == "localhost" || name != "" && strings.EqualFold(name, s.public.Hostname()) {
		return true
	}
	ip, err := netip.ParseAddr(name)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && (ip.IsLoopback() || local != nil && local.AddrPort().Addr().Unmap() == ip)
}

func (s *Server) ownOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host || origin == s.publicOrigin()
}

func (s *Server) publicOrigin() string { return s.public.Scheme + "://" + s.public.Host }

// baseURL is what links that leave the site and come back begin with.
func (s *Server) baseURL(c echo.Context) string {
	if s.PublicURL != "" {
		return s.publicOrigin()
	}
	return c.Scheme() + "://" + c.Request().Host
}
