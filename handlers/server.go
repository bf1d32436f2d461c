// Package handlers serves Signoff over HTTP: pages, the socket, the JSON API and
// sign-in. It holds no logic of its own; pages and API call the same engine methods.
package handlers

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"signoff/agents"
	"signoff/static"
	"signoff/store"
	"signoff/views"
)

// Options are the parts of a Server. Engine, DB and Token are required.
type Options struct {
	Engine *agents.Engine
	DB     *store.DB
	// Token is the owner's.
	Token string
	// PublicURL is where people reach the server, if not at the address it listens on.
	PublicURL string
	// Settings gives the configuration in force, for the settings page.
	Settings func() views.Settings
	// OIDC gives the provider that people sign in through now, or nil.
	OIDC func() *OIDC
	// MaxSockets bounds the open sockets, and MaxPersonSockets those of one person. Zero is the default.
	MaxSockets, MaxPersonSockets int
}

// Server is an http.Handler. Apps add their routes to it before it serves.
type Server struct {
	Options
	echo   *echo.Echo
	public url.URL
	links  []views.Link
	// pages holds the routes that the socket may follow.
	pages    map[string]bool
	failures middleware.RateLimiterStore
	sockets  socketCount
	metrics  *metrics
	// evalTasks is set by MountEvalTasks.
	evalTasks bool
}

// New returns a server with Signoff's own pages and API.
func New(options Options) (*Server, error) {
	if options.Token == "" {
		return nil, errors.New("the owner's token is empty: Signoff never serves without sign-in")
	}
	public, err := url.Parse(options.PublicURL)
	if err != nil || options.PublicURL != "" && (public.Host == "" || public.Scheme != "http" && public.Scheme != "https" || public.Path != "" && public.Path != "/") {
		return nil, fmt.Errorf("the public URL %q is not like https://signoff.example.com: give Signoff a name of its own, with no path", options.PublicURL)
	}
	s := &Server{Options: options, echo: echo.New(), public: *public, pages: map[string]bool{}, failures: newFailureLimit()}
	s.echo.HTTPErrorHandler = s.fail
	s.metrics = newMetrics(&s.sockets)
	s.echo.Use(s.measure, s.guard)
	s.echo.Match([]string{http.MethodGet, http.MethodHead}, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	s.echo.Match([]string{http.MethodGet, http.MethodHead}, "/readyz", s.ready)
	s.echo.GET(static.Prefix+"*", echo.WrapHandler(http.HandlerFunc(static.Serve)))
	s.Handle(http.MethodGet, "/ws", s.socket)

	s.links = []views.Link{
		{Path: "/", Label: "Chat", Icon: "chat", Role: store.Member},
		{Path: "/approvals", Label: "Approvals", Icon: "inbox"},
		{Path: "/runs", Label: "History", Icon: "history"},
		{Path: "/policy", Label: "Policy", Icon: "shield", Role: store.Admin},
		{Path: "/audit", Label: "Audit", Icon: "file", Role: store.Admin},
		{Path: "/people", Label: "People", Icon: "people", Role: store.Admin},
		{Path: "/settings", Label: "Settings", Icon: "settings", Role: store.Admin},
	}
	s.signInRoutes()
	s.invitationRoutes()
	s.oidcRoutes()
	s.peopleRoutes()
	s.tokenRoutes()
	s.chatRoutes()
	s.threadRoutes()
	s.approvalRoutes()
	s.runRoutes()
	s.settingsRoutes()
	s.threadAPI()
	s.runAPI()
	s.workflowAPI()
	s.openAPIRoute()
	s.peopleAPI()
	s.auditRoutes()
	s.policyRoutes()
	s.newsRoutes()
	s.metricsRoute()
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

// Link adds an entry to the navigation, above the admins' pages.
func (s *Server) Link(link views.Link) {
	s.links = slices.Insert(s.links, slices.IndexFunc(s.links, func(l views.Link) bool { return l.Path == "/policy" }), link)
}

// Handle adds a route for people who are signed in. Unless it is given the least role
// that may call it, a GET needs a viewer and any other method a member. API, RunAPI, Page
// and Action take a role likewise.
//
// A path that begins /threads/:id, /runs/:id or /approvals/:id is served only to those who
// may see that record, and for a run, other methods than GET only to its owner or an admin.
func (s *Server) Handle(method, path string, handler echo.HandlerFunc, least ...store.Role) {
	s.echo.Add(method, path, handler, s.admit(method, path, least))
}

// API adds a route under /api/v1, which answers with its result as JSON.
func (s *Server) API(method, path string, answer func(echo.Context) (any, error), least ...store.Role) {
	s.Handle(method, apiPrefix+path, func(c echo.Context) error {
		result, err := answer(c)
		if err != nil {
			return err
		}
		return writeJSON(c, http.StatusOK, result)
	}, least...)
}

// Page adds a page. Its views.Regions stay live, so build should leave the
// reading of what changes to them.
func (s *Server) Page(path string, build func(echo.Context) (views.Page, error), least ...store.Role) {
	s.pages[path] = true
	s.Handle(http.MethodGet, path, func(c echo.Context) error {
		page, err := build(c)
		if err != nil {
			return err
		}
		return s.render(c, http.StatusOK, views.Layout(page))
	}, least...)
}

// Done is the outcome of a form. Its zero value stays on the page, and says nothing.
type Done struct {
	// Location is a page to go to.
	Location string `json:"location,omitempty"`
	Notice   string `json:"notice,omitempty"`
}

// Action adds the target of a POST form, which works with or without the script.
func (s *Server) Action(path string, act func(echo.Context) (Done, error), least ...store.Role) {
	s.Handle(http.MethodPost, path, func(c echo.Context) error {
		if err := parseForm(c.Request()); err != nil {
			return err
		}
		done, err := act(c)
		switch {
		case err != nil:
			return err
		case wantsJSON(c):
			return writeJSON(c, http.StatusOK, done)
		case done.Location != "":
			return c.Redirect(http.StatusSeeOther, done.Location)
		case done.Notice != "":
			return s.tell(c, views.Message{Status: http.StatusOK, Text: done.Notice})
		}
		return c.Redirect(http.StatusSeeOther, previousPage(c).RequestURI())
	}, least...)
}

func (s *Server) site(c echo.Context) *views.Site {
	return &views.Site{Engine: s.Engine, User: User(c), Role: RoleOf(c), URL: *c.Request().URL, Links: s.links, EvalTasks: s.evalTasks}
}

// render finishes a page before sending any, so that a failure can still be told.
func (s *Server) render(c echo.Context, status int, component templ.Component) error {
	site := s.site(c)
	site.Watch, _ = c.Get(watchKey).(func(views.Region))
	var page bytes.Buffer
	if err := component.Render(views.WithSite(c.Request().Context(), site), &page); err != nil || site.Watch != nil {
		return err
	}
	return c.HTMLBlob(status, page.Bytes())
}
