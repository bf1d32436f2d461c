package rig

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"signoff/static"
)

var stopBrowser = func() {}

var browser = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// The browser can reach nothing but the tests' own servers.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	stopBrowser = stop
	return ctx, chromedp.Do(ctx)
})

// Tab is a browser tab. An exception, error or warning in its console fails the test.
type Tab struct {
	t      testing.TB
	ctx    context.Context
	server *Server
}

// Open shows a page in a new tab, signed in through a link from signoff login.
func (s *Server) Open(path string) *Tab {
	s.t.Helper()
	link, err := s.Command("login").Output()
	must(s.t, err)
	return s.Follow(strings.TrimSpace(string(link))).Go(path)
}

// Follow opens a link in a new tab. All tabs share their cookies.
func (s *Server) Follow(link string) *Tab {
	s.t.Helper()
	parent, err := browser()
	if err != nil {
		s.t.Fatalf("Chromium did not start; make test installs it: %v", err)
	}
	ctx, closeTab := chromedp.NewContext(parent)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err == nil && isComplaint(message) {
				s.t.Errorf("the console has: %s", message.Text)
			}
		}
	})
	s.t.Cleanup(func() { closeTab(); listening.Wait() })
	tab := &Tab{t: s.t, ctx: ctx, server: s}
	tab.Do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(link))
	return tab
}

// isComplaint passes over the browser's own notes of a refused request or a lost socket, which tests provoke.
func isComplaint(message chromedp.ConsoleMessage) bool {
	if message.Source == "network" || strings.HasPrefix(message.Text, "WebSocket connection to") {
		return strings.Contains(message.URL, static.Prefix) && strings.Contains(message.Text, "404")
	}
	return message.IsException() || message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleWarning
}

// Do runs actions with the tab in front.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, time.Minute)
	defer cancel()
	_, err := chromedp.Call(ctx, page.BringToFront, struct{}{})
	must(tab.t, err)
	must(tab.t, chromedp.Do(ctx, actions...))
}

// Eval returns the value of a JavaScript expression, or of the promise that it is.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(tab.t, err)
	return value
}

// Go shows a page, and waits until it is live.
func (tab *Tab) Go(path string) *Tab {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(tab.server.URL + path))
	tab.Await("html[data-connected]")
	return tab
}

// Reload loads the page again, and waits until it is live.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.Go(Eval[string](tab, "location.pathname + location.search"))
}

// Until waits for a JavaScript condition, across navigations.
func (tab *Tab) Until(condition string) {
	tab.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(tab.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); holds {
			return
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("it never held that %s. The page reads:\n%s", condition, tab.Text("body"))
		}
	}
}

// Await waits for an element.
func (tab *Tab) Await(selector string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("document.querySelector(%q)", selector))
}

// AwaitCount waits for exactly so many elements.
func (tab *Tab) AwaitCount(selector string, count int) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, count))
}

// AwaitText waits until an element shows a text.
func (tab *Tab) AwaitText(selector, text string) {
	tab.t.Helper()
	tab.Until(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.innerText.includes(%q))", selector, text))
}

// Text is what the first such element shows.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return Eval[string](tab, fmt.Sprintf("document.querySelector(%q)?.innerText ?? ''", selector))
}

// Values are those of all such controls.
func (tab *Tab) Values(selector string) []string {
	tab.t.Helper()
	return Eval[[]string](tab, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.value)", selector))
}

// Click clicks the first such element with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Await(selector)
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Type replaces a control's text by keyboard. A "\r" presses Enter.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Await(selector)
	Eval[bool](tab, fmt.Sprintf("(e => (e.focus(), e.select(), true))(document.querySelector(%q))", selector))
	tab.Press(text)
}

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys string) { tab.t.Helper(); tab.Do(chromedp.KeyEvent(keys)) }

// Upload chooses a new file in a file control.
func (tab *Tab) Upload(selector, name, content string) {
	tab.t.Helper()
	path := filepath.Join(tab.t.TempDir(), name)
	must(tab.t, os.WriteFile(path, []byte(content), 0o600))
	tab.Do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// WithoutScript turns JavaScript off, and loads the page again.
func (tab *Tab) WithoutScript() *Tab {
	tab.t.Helper()
	_, err := chromedp.Call(tab.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(tab.t, err)
	tab.Do(chromedp.Reload())
	return tab
}
