// Package views renders all of Signoff's HTML: pages, and the regions of them
// that the socket keeps up to date.
package views

import (
	"context"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"signoff/agents"
	"signoff/store"
)

// Site is what every view may know about the request that it renders for.
type Site struct {
	Engine *agents.Engine
	User   string
	Role   store.Role
	// URL is the page's path and query.
	URL   url.URL
	Links []Link
	// EvalTasks says that a run can be downloaded as a task for signoff eval.
	EvalTasks bool

	// Watch, if set, is given each Region in place of rendering it.
	Watch func(Region)
	// Follow, if set, is given each reply that is rendered while it is being written.
	Follow func(*Stream)
}

// Link is an entry of the main navigation.
type Link struct {
	Path, Label, Icon string
	// Role, if set, is the least that is shown the link.
	Role store.Role
}

func (l Link) holds(path string) bool { return path == l.Path || strings.HasPrefix(path, l.Path+"/") }

// Page is what differs between pages. Side, which is optional, goes under the navigation.
type Page struct {
	Title      string
	Main, Side templ.Component
	// Section is the path of the navigation's entry for this page, where its own path is not under that.
	Section string

	// still is set for a page that the socket could not build again.
	still bool
}

type siteKey struct{}

// WithSite returns a context to render in.
func WithSite(ctx context.Context, site *Site) context.Context {
	return context.WithValue(ctx, siteKey{}, site)
}

// SiteOf returns the Site that ctx renders for.
func SiteOf(ctx context.Context) *Site { return ctx.Value(siteKey{}).(*Site) }

// Can reports whether the reader's role includes the given one.
func Can(ctx context.Context, role store.Role) bool { return SiteOf(ctx).Role.Includes(role) }

// Here is the page's own URL, with each of the named parameters set to the value
// after it. An empty value removes the parameter.
func Here(ctx context.Context, pairs ...string) string {
	page := SiteOf(ctx).URL
	query := maps.Clone(page.Query())
	for pair := range slices.Chunk(pairs, 2) {
		if query.Del(pair[0]); pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	page.RawQuery = query.Encode()
	return page.RequestURI()
}

// Param is one parameter of the page's query.
func Param(ctx context.Context, name string) string { return SiteOf(ctx).URL.Query().Get(name) }

// Region is a part of a page that is rendered again whenever one of its topics is
// published. Its outermost elements need ids, by which the browser finds them.
type Region struct {
	Topics []string
	Load   func(ctx context.Context) (templ.Component, error)
	// Tokens is the topic that moves the Streams in the region along.
	Tokens string
	// Every renders it on a timer too, for what publishes no topic.
	Every time.Duration
	// Inner marks a region that another one renders as part of itself.
	Inner bool
}

// Render makes a Region a component.
func (r Region) Render(ctx context.Context, w io.Writer) error {
	if watch := SiteOf(ctx).Watch; watch != nil {
		watch(r)
		return nil
	}
	if r.Inner {
		return nil
	}
	component, err := r.Load(ctx)
	if err != nil {
		return err
	}
	return component.Render(ctx, w)
}

// Filtered reports whether any parameter of the page's query has a value.
func Filtered(ctx context.Context) bool {
	for _, values := range SiteOf(ctx).URL.Query() {
		if values[0] != "" {
			return true
		}
	}
	return false
}
