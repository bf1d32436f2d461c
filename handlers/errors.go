package handlers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/store"
	"signoff/views"
)

type apiError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

var errorCodes = map[int]string{
	http.StatusUnauthorized: "unauthorized", http.StatusForbidden: "forbidden", http.StatusNotFound: "not_found",
	http.StatusMethodNotAllowed: "method_not_allowed", http.StatusConflict: "conflict", http.StatusRequestEntityTooLarge: "too_large",
	http.StatusUnprocessableEntity: "invalid", http.StatusTooManyRequests: "too_many_requests", http.StatusInternalServerError: "internal",
}

func explain(err error) (status int, message string) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d MB: send a part of it", tooLarge.Limit>>20)
	}
	if errors.Is(err, echo.ErrNotFound) {
		return http.StatusNotFound, "there is nothing at this address: check its spelling"
	}
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok {
		return refusal.Code, fmt.Sprint(refusal.Message)
	}
	for kind, status := range map[error]int{
		agents.ErrNotFound: http.StatusNotFound, agents.ErrConflict: http.StatusConflict, agents.ErrTooLarge: http.StatusRequestEntityTooLarge,
		agents.ErrForbidden: http.StatusForbidden, agents.ErrInvalid: http.StatusUnprocessableEntity, store.ErrBadCursor: http.StatusUnprocessableEntity,
	} {
		if errors.Is(err, kind) {
			return status, err.Error()
		}
	}
	return http.StatusInternalServerError, "the request failed inside Signoff: " + err.Error()
}

// fail tells an error in the form that its receiver reads.
func (s *Server) fail(err error, c echo.Context) {
	status, message := explain(err)
	r := c.Request()
	if status == http.StatusInternalServerError && !errors.Is(err, context.Canceled) {
		slog.Error("a request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	// A client that has gone cannot be told, so the errors of answering are dropped.
	switch {
	case c.Response().Committed:
	case wantsJSON(c):
		_ = writeJSON(c, status, map[string]apiError{"error": {errorCodes[status], message}})
	case status == http.StatusUnauthorized && r.Method == http.MethodGet:
		_ = s.signInPage(c, status, "", r.URL.RequestURI())
	default:
		_ = s.render(c, status, views.Message(http.StatusText(status), message, previousPage(c).RequestURI(), typedText(r)))
	}
}

// typedText is what a person wrote in the form that was sent.
func typedText(r *http.Request) (typed []string) {
	for _, name := range slices.Sorted(maps.Keys(r.PostForm)) {
		if value := r.PostForm.Get(name); value != "" && (name == "text" || name == "note" || strings.HasPrefix(name, "arg.")) {
			typed = append(typed, value)
		}
	}
	return typed
}

func invalid(format string, args ...any) error {
	return agents.Refuse(agents.ErrInvalid, format, args...)
}
