package handlers

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/time/rate"

	"signoff/store"
)

// Owner is the user whom the owner's token signs in.
const Owner = store.Owner

const (
	callerKey = "caller"
	// topicAccess is published when anyone's access changes. Each socket then checks its own.
	topicAccess = "access"

	// An address may fail to sign in this often at once, and once more after each gap.
	failuresAtOnce = 30
	failureGap     = 2 * time.Second
)

var (
	errSignIn   = echo.NewHTTPError(http.StatusUnauthorized, "sign in first: send Authorization: Bearer TOKEN, or open a link from signoff login")
	errBadToken = echo.NewHTTPError(http.StatusUnauthorized, "the token is not valid, or was revoked: make one on your account page, or use the owner's, in the data folder's file named token")
	errBadLink  = echo.NewHTTPError(http.StatusUnauthorized, "this link has expired, has been used already, or is not from this server: get a new one")
	errTooMany  = echo.NewHTTPError(http.StatusTooManyRequests, "too many sign-ins from this address have failed: check the token or the link, since a valid one still works")
)

// caller is who made a request. A hook-only token has no role.
type caller struct {
	name string
	role store.Role
	// tokenID is set where a stored token said so.
	tokenID string
}

func (who caller) hooksOnly() bool { return who.role == "" }

func callerOf(c echo.Context) caller {
	who, _ := c.Get(callerKey).(caller)
	return who
}

// User is the name of the person who made a request, or store.Webhook for a hook-only token.
func User(c echo.Context) string { return callerOf(c).name }

// RoleOf is the role of the person who made a request.
func RoleOf(c echo.Context) store.Role { return callerOf(c).role }

func bearerToken(r *http.Request) (token string, sent bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token, strings.EqualFold(scheme, "Bearer")
}

// authenticate reads the store each time, so a change of access holds from the next request on.
func (s *Server) authenticate(ctx context.Context, r *http.Request) (caller, error) {
	if token, sent := bearerToken(r); sent {
		return s.holderOf(ctx, token)
	}
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return caller{}, errSignIn
	}
	person, err := s.DB.SessionOwner(ctx, s.sessionHash(cookie.Value), time.Now())
	if errors.Is(err, store.ErrNotFound) {
		err = errSignIn
	}
	return caller{name: person.Name, role: person.Role}, err
}

func (s *Server) holderOf(ctx context.Context, secret string) (caller, error) {
	secret = strings.TrimSpace(secret)
	if given, owners := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(s.Token)); hmac.Equal(given[:], owners[:]) {
		return caller{name: Owner, role: store.Admin}, nil
	}
	switch token, role, err := s.DB.TokenBySecret(ctx, secret, time.Now()); {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return caller{}, err
	case token.Kind == store.PersonalToken:
		return caller{name: token.Owner, role: role, tokenID: token.ID}, nil
	case token.Kind == store.HookToken:
		return caller{name: store.Webhook, tokenID: token.ID}, nil
	}
	return caller{}, errBadToken
}

// unchanged is for a request that lasts: it fails once the caller's access is not what it was.
func (s *Server) unchanged(ctx context.Context, r *http.Request, before caller) error {
	now, err := s.authenticate(ctx, r)
	if err == nil && now != before {
		return forbidden("your role is now %s: reload the page, or send the request again", now.role)
	}
	return err
}

func newFailureLimit() middleware.RateLimiterStore {
	return middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{Rate: rate.Every(failureGap), Burst: failuresAtOnce})
}

// countFailure turns a wrong token or link into a 429 once its address has sent too many.
// Only what has failed comes here, so nobody can use the limit to lock others out.
func (s *Server) countFailure(c echo.Context, err error) error {
	if !errors.Is(err, errBadToken) && !errors.Is(err, errBadLink) {
		return err
	}
	address, _, _ := net.SplitHostPort(c.Request().RemoteAddr) // not a forwarded one, which a client can make up
	if s.mayFail(c.Request().Context(), address) {
		return err
	}
	c.Response().Header().Set("Retry-After", strconv.Itoa(int(failureGap.Seconds())))
	return errTooMany
}

// mayFail asks this node's own count first, so a flood does not reach the database.
func (s *Server) mayFail(ctx context.Context, address string) bool {
	if allowed, _ := s.failures.Allow(address); !allowed || !s.DB.Shared() {
		return allowed
	}
	allowed, err := s.DB.Allow(ctx, "sign-in "+address, failuresAtOnce, failureGap)
	return allowed || err != nil
}

// changeAccess writes a change to people, tokens or sessions, and makes it reach the open sockets.
func (s *Server) changeAccess(c echo.Context, change func(*store.Tx) error) error {
	defer s.Engine.Publish(topicAccess)
	return s.DB.Write(c.Request().Context(), change)
}
