package handlers

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"signoff/store"
)

// adminPaths need an admin, as does all that is below them, on pages and in the API.
var adminPaths = []string{"/settings", "/models/test", "/models/pull", "/people", "/users"}

// Need refuses a person whose role does not include the given one.
func Need(c echo.Context, role store.Role) error {
	if RoleOf(c).Includes(role) {
		return nil
	}
	return forbidden("this needs the role %s, and yours is %s: ask an admin", role, RoleOf(c))
}

func forbidden(format string, args ...any) error {
	return echo.NewHTTPError(http.StatusForbidden, fmt.Sprintf(format, args...))
}

func under(path, prefix string) bool { return path == prefix || strings.HasPrefix(path, prefix+"/") }

// leastRole is the role that a route needs: the one that it states, or else the default for its path and method.
func leastRole(method, path string, stated []store.Role) store.Role {
	switch {
	case len(stated) > 0:
		return stated[0]
	case slices.ContainsFunc(adminPaths, func(prefix string) bool { return under(path, prefix) }):
		return store.Admin
	case method == http.MethodGet:
		return store.Viewer
	}
	return store.Member
}

// admit is in front of every route, so that none can forget who may call it.
func (s *Server) admit(method, path string, stated []store.Role) echo.MiddlewareFunc {
	path = strings.TrimPrefix(path, apiPrefix)
	least, checkRecord := leastRole(method, path, stated), s.recordCheck(method, path)
	_, parameter, _ := strings.Cut(path, "/:")
	parameter, _, _ = strings.Cut(parameter, "/")
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			who, err := s.authenticate(c.Request().Context(), c.Request())
			if err != nil {
				return s.countFailure(c, err)
			}
			if who.hooksOnly() {
				return forbidden("this token is good only for hooks: use a personal token")
			}
			c.Set(callerKey, who)
			if err := Need(c, least); err != nil {
				return err
			}
			if err := checkRecord(c, c.Param(parameter)); err != nil {
				return err
			}
			return next(c)
		}
	}
}

// recordCheck covers the thread, run or card that a route's path names, whatever it calls the parameter.
func (s *Server) recordCheck(method, path string) func(c echo.Context, id string) error {
	switch {
	case strings.HasPrefix(path, "/threads/:"):
		return func(c echo.Context, id string) error { _, err := s.ownThread(c, id); return err }
	case strings.HasPrefix(path, "/approvals/:"):
		return func(c echo.Context, id string) (err error) {
			if !RoleOf(c).Includes(store.Approver) { // who may see every card
				_, err = s.readableCard(c, id)
			}
			return err
		}
	case strings.HasPrefix(path, "/runs/:"):
		return func(c echo.Context, id string) error {
			run, err := s.readableRun(c, id)
			if err == nil && method != http.MethodGet && !s.site(c).MayChange(run) {
				return forbidden("this run was started by %s, so only they or an admin may change it", run.Owner)
			}
			return err
		}
	}
	return func(echo.Context, string) error { return nil }
}
