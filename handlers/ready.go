package handlers

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"signoff/store"
)

// ready tells a load balancer whether to send requests here. It needs no token, so it gives no detail.
func (s *Server) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), 2*time.Second)
	defer cancel()
	switch {
	case s.Engine.Draining():
		return c.String(http.StatusServiceUnavailable, "this node is stopping\n")
	case s.DB.Ping(ctx) != nil:
		return c.String(http.StatusServiceUnavailable, store.ErrUnavailable.Error()+"\n")
	}
	return c.String(http.StatusOK, "ok\n")
}
