package handlers

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/views"
)

const (
	watchKey = "watch"
	// frameGap is the least time between two updates; what happens meanwhile goes out as one.
	frameGap = 40 * time.Millisecond
	// tokenGap takes its place after an update that only added to replies, which costs far less.
	tokenGap = 30 * time.Millisecond
	// writeLimit drops a browser that does not keep up. It gets a snapshot when it connects again.
	writeLimit = 10 * time.Second
	checkEvery = 30 * time.Second
	// beatEvery is the longest silence. A script sees no pings, so an empty update tells
	// the page that its socket lives; static/socket.js gives up after missing two.
	beatEvery = 10 * time.Second
)

// The guard has checked the origin already.
var upgrader = websocket.Upgrader{ReadBufferSize: 256, CheckOrigin: func(*http.Request) bool { return true }}

// update is one message of the socket.
type update struct {
	// HTML holds elements that replace those with the same ids.
	HTML   string          `json:"html,omitempty"`
	Growth []*views.Growth `json:"growth,omitempty"`
	// Gone says that the page no longer exists.
	Gone string `json:"gone,omitempty"`
}

// feed keeps one open page up to date.
type feed struct {
	server  *Server
	request *http.Request
	caller  caller
	conn    *websocket.Conn
	beat    *time.Ticker
	site    *views.Site
	regions []views.Region
	streams map[string]*views.Stream
}

// socket serves /ws?page=URL. It finds the page's regions by building the page,
// so whoever may open a page, and nobody else, may follow it.
func (s *Server) socket(c echo.Context) error {
	f := &feed{server: s, request: c.Request(), streams: map[string]*views.Stream{}}
	r := c.Request().Clone(c.Request().Context())
	r.URL = localURL(c.QueryParam("page"))
	page := s.echo.NewContext(r, discard{http.Header{}})
	page.Set(watchKey, func(region views.Region) { f.regions = append(f.regions, region) })
	s.echo.Router().Find(http.MethodGet, r.URL.Path, page)
	if !s.pages[page.Path()] {
		return echo.ErrNotFound
	}
	if err := page.Handler()(page); err != nil {
		return err
	}
	f.caller, f.site = callerOf(page), s.site(page)
	f.site.Follow = func(stream *views.Stream) { f.streams[stream.ID()] = stream }

	leave, err := s.admitSocket(f.caller.name)
	if err != nil {
		return err
	}
	defer leave()
	if f.conn, err = upgrader.Upgrade(c.Response(), c.Request(), nil); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(views.WithSite(r.Context(), f.site))
	go func() {
		defer cancel()
		f.conn.SetReadLimit(1 << 10)
		for { // a browser only listens, so this just notices when it leaves
			if _, _, err := f.conn.ReadMessage(); err != nil {
				return
			}
		}
	}()
	_ = f.run(ctx) // whatever went wrong, the browser connects again
	return f.conn.Close()
}

type discard struct{ header http.Header }

func (d discard) Header() http.Header       { return d.header }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

// run subscribes before it sends the snapshot, so that no change falls between.
func (f *feed) run(ctx context.Context) error {
	topics, every := []string{topicAccess}, checkEvery
	for _, region := range f.regions {
		topics = append(append(topics, region.Topics...), region.Tokens)
		if region.Every > 0 {
			every = min(every, region.Every)
		}
	}
	changes := f.server.Engine.Subscribe(slices.DeleteFunc(topics, func(topic string) bool { return topic == "" })...)
	defer changes.Close()
	tick := time.NewTicker(every)
	defer tick.Stop()
	f.beat = time.NewTicker(beatEvery)
	defer f.beat.Stop()

	err := f.checkUser(ctx)
	if err == nil {
		err = f.send(ctx, func(region views.Region) bool { return !region.Inner })
	}
	for err == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-tick.C:
			if err = f.checkUser(ctx); err == nil {
				err = f.send(ctx, func(region views.Region) bool { return region.Every > 0 })
			}
		case <-f.beat.C:
			err = f.write(update{})
		case <-changes.Ready:
			err = f.sendChanges(ctx, changes.Take())
		}
	}
	return err
}

// checkUser ends the feed of someone who was signed out, or whose role changed, since the regions were made for that role.
func (f *feed) checkUser(ctx context.Context) error {
	err := f.server.unchanged(ctx, f.request, f.caller)
	if refusal, ok := errors.AsType[*echo.HTTPError](err); ok && refusal.Code == http.StatusForbidden {
		return errors.Join(err, f.write(update{Gone: "Your role has changed. Reload the page."}))
	}
	return err
}

func (f *feed) sendChanges(ctx context.Context, changed map[string]bool) error {
	if changed[topicAccess] {
		if err := f.checkUser(ctx); err != nil {
			return err
		}
	}
	due := func(region views.Region) bool {
		return slices.ContainsFunc(region.Topics, func(topic string) bool { return changed[topic] })
	}
	gap := tokenGap
	if slices.ContainsFunc(f.regions, due) {
		gap = frameGap
	}
	defer time.Sleep(gap)
	return f.send(ctx, due)
}

func (f *feed) send(ctx context.Context, due func(views.Region) bool) error {
	var next update
	var html strings.Builder
	for _, region := range f.regions {
		if !due(region) {
			continue
		}
		if region.Tokens != "" {
			clear(f.streams) // it registers anew those that are still being written
		}
		component, err := region.Load(ctx)
		if err == nil {
			err = component.Render(ctx, &html)
		}
		if errors.Is(err, agents.ErrNotFound) {
			next.Gone = views.Capital(err.Error())
		} else if err != nil {
			return err
		}
	}
	for id, stream := range f.streams {
		growth, live := stream.Advance(f.server.Engine.Partial(stream.RunID))
		if growth != nil {
			next.Growth = append(next.Growth, growth)
		}
		if !live {
			delete(f.streams, id)
		}
	}
	if next.HTML = html.String(); next.HTML == "" && next.Growth == nil && next.Gone == "" {
		return nil
	}
	return f.write(next)
}

func (f *feed) write(next update) error {
	message, err := tool.Encode(next)
	if err != nil {
		return err
	}
	f.beat.Reset(beatEvery)
	return errors.Join(f.conn.SetWriteDeadline(time.Now().Add(writeLimit)), f.conn.WriteMessage(websocket.TextMessage, message))
}
