package handlers

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"signoff/store"
)

const roleKey = "role"

// RoleOf is the role of the person who made a request.
func RoleOf(c echo.Context) store.Role {
	role, _ := c.Get(roleKey).(store.Role)
	return role
}

// Need refuses a person whose role does not include the given one.
func Need(c echo.Context, role store.Role) error {
	if RoleOf(c).Includes(role) {
		return nil
	}
	return echo.NewHTTPError(http.StatusForbidden, fmt.Sprintf("this needs the role %s, and yours is %s: ask an admin", role, RoleOf(c)))
}
