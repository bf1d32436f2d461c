package handlers

import (
	_ "embed"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

//go:embed openapi.yaml
var openAPI []byte

func (s *Server) openAPIRoute() {
	s.Handle(http.MethodGet, apiPrefix+"/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", openAPI) })
}

// Calls lists the JSON API's routes, each as a method and a path below /api/v1, such as "GET /runs/:id".
func (s *Server) Calls() (calls []string) {
	for _, route := range s.echo.Routes() {
		if path, ok := strings.CutPrefix(route.Path, apiPrefix); ok {
			calls = append(calls, route.Method+" "+path)
		}
	}
	return calls
}
