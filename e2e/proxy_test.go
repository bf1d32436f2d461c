package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"signoff/e2e/rig"
)

// visit follows redirects with the client's cookies. With a form it is a POST.
func visit(t *testing.T, client *http.Client, address string, form url.Values) (reply rig.Reply, ended *url.URL) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, strings.NewReader(form.Encode()))
	equal(t, "the request", err, nil)
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := client.Do(request)
	equal(t, "the response", err, nil)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	equal(t, "the body", err, nil)
	return rig.Reply{Status: response.StatusCode, Header: response.Header, Body: string(body)}, response.Request.URL
}

func TestServingBehindAProxyWithTLS(t *testing.T) {
	for name, keepHost := range map[string]bool{"the proxy keeps Host": true, "the proxy rewrites Host": false} {
		t.Run(name, func(t *testing.T) {
			s := withScale(rig.New(t, rig.Calls(scale(3)))).Start()
			s.Kill()
			own := s.URL
			backend, _ := url.Parse(own)
			proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(backend)
				r.SetXForwarded()
				if keepHost {
					r.Out.Host = r.In.Host
				}
			}})
			t.Cleanup(proxy.Close)
			// This name is never looked up: the client dials the proxy, whose certificate covers it.
			const public = "https://signoff.example.com"
			s.Start("--public-url", public).URL = own
			contains(t, s.Link, public+"/login?code=")
			client, transport := proxy.Client(), proxy.Client().Transport.(*http.Transport)
			transport.DialContext = dialOnly(proxy.Listener.Addr())
			client.Jar, _ = cookiejar.New(nil)
			client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

			link := rig.API[struct{ Link string }](s, "POST", "/users/"+s.Add("approver", "approver").ID+"/invitation", "").Link
			contains(t, link, public+"/invite?code=")
			entered, _ := visit(t, client, link, url.Values{})
			contains(t, entered.Header.Get("Set-Cookie"), "Secure", "HttpOnly")

			dialer := &websocket.Dialer{NetDialContext: transport.DialContext, TLSClientConfig: transport.TLSClientConfig, Jar: client.Jar}
			_, status := rig.Dial(t, dialer, public, "/approvals", http.Header{"Origin": {"https://other.example.com"}})
			equal(t, "another site's socket", status, 403)
			socket, _ := rig.Dial(t, dialer, public, "/approvals", http.Header{"Origin": {public}})
			socket.Until("Nothing is waiting")
			card := s.Ask("ops", "chat", "Scale to 3").Approvals[0]
			socket.Until(card.ID)

			client.Transport = withOrigin{transport, public}
			decided, _ := visit(t, client, public+"/approvals/"+card.ID, url.Values{"decision": {"approve"}, "digest": {card.Digest}})
			equal(t, "the decision", decided.Status, 303)
			socket.Until("Approved by approver")
			s.Wait(card.RunID)
			equal(t, "calls", scaleCalls(s), "3")
		})
	}
}

func dialOnly(address net.Addr) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, address.Network(), address.String())
	}
}

// withOrigin sends what a browser does with a form.
type withOrigin struct {
	http.RoundTripper
	origin string
}

func (w withOrigin) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Origin", w.origin)
	return w.RoundTripper.RoundTrip(r)
}
