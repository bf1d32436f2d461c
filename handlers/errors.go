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
	"signoff/agents/llm"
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
	http.StatusServiceUnavailable: "unavailable", http.StatusInsufficientStorage: "disk_full",
}

func explain(err error) (status int, message string) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d MB: send a part of it", tooLarge.Limit>>20)
	}
	if errors.Is(err, echo.ErrNotFound) {
		return http.StatusNotFound, "there is nothing at this address: check its spelling"
	}
	if errors.Is(err, store.ErrDiskFull) {
		return http.StatusInsufficientStorage, store.ErrDiskFull.Error()
	}
	if errors.Is(err, store.ErrUnavailable) {
		return http.StatusServiceUnavailable, store.ErrUnavailable.Error()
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
	if status == http.StatusInternalServerError && !errors.Is(err, llm.ErrUnreachable) {
		status, message = explain(s.DB.Explain(err)) // a read's error comes straight from the driver
	}
	r := c.Request()
	if errors.Is(err, echo.ErrMethodNotAllowed) {
		allowed := strings.TrimPrefix(c.Response().Header().Get(echo.HeaderAllow), http.MethodOptions+", ")
		message = fmt.Sprintf("this address does not take %s: use %s", r.Method, strings.ReplaceAll(allowed, ", ", " or "))
	}
	logFailure(c, status, err)
	// A client that has gone cannot be told, so the errors of answering are dropped.
	switch {
	case c.Response().Committed:
	case wantsJSON(c):
		_ = writeJSON(c, status, map[string]apiError{"error": {errorCodes[status], message}})
	case status == http.StatusUnauthorized && r.Method == http.MethodGet:
		_ = s.signInPage(c, status, "", r.URL.RequestURI())
	default:
		if errors.Is(err, echo.ErrNotFound) { // no route has asked who is calling
			if who, err := s.authenticate(r.Context(), r); err == nil {
				c.Set(callerKey, who)
			}
		}
		_ = s.tell(c, views.Message{Status: status, Text: message, Typed: typedText(r)})
	}
}

// tell keeps the navigation in view, if the caller may see it and the store can fill it in.
func (s *Server) tell(c echo.Context, message views.Message) error {
	if c.Request().Method == http.MethodPost {
		message.Back = previousPage(c).RequestURI()
	}
	if RoleOf(c) != "" && message.Status < http.StatusInternalServerError {
		if err := s.render(c, message.Status, message.Framed()); err == nil || c.Response().Committed {
			return err
		}
	}
	return s.render(c, message.Status, message.Alone())
}

// logFailure names the route and not the address, and gives no refusal's words, since both can quote what was sent.
func logFailure(c echo.Context, status int, err error) {
	facts := []any{"method", c.Request().Method, "route", c.Path(), "status", status, "user", User(c), "address", c.Request().RemoteAddr}
	switch {
	case errors.Is(err, context.Canceled):
	case status >= http.StatusInternalServerError:
		slog.Error("a request failed", append(facts, "error", err)...)
	default:
		slog.Info("a request was refused", facts...)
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
