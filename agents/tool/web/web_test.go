package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
	"signoff/agents/tool/web"
)

func hosts(t *testing.T, texts ...string) []web.Host {
	var list []web.Host
	for _, text := range texts {
		host, err := web.ParseHost(text)
		if err != nil {
			t.Fatal(err)
		}
		list = append(list, host)
	}
	return list
}

func newTool(t *testing.T, options web.Options) *tool.Tool {
	t.Setenv("KEY", "hunter2-declared")
	secrets, _ := secret.New(map[string]secret.Source{"key": {Env: "KEY"}})
	made, err := web.New(options, secrets)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func send(t *testing.T, made *tool.Tool, format string, values ...any) (string, error) {
	args, err := made.Params.Check(fmt.Appendf(nil, format, values...))
	if err != nil {
		t.Fatal(err)
	}
	out, err := made.Run(t.Context(), args)
	return fmt.Sprint(string(out), " ", err), err
}

var errDialled = errors.New("dialled")

// offline resolves every name to one address, and dials nothing.
func offline(options web.Options, address string) web.Options {
	options.Lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(address)}, nil
	}
	options.Dial = func(_ context.Context, _, target string) (net.Conn, error) {
		return nil, fmt.Errorf("%w %s", errDialled, target)
	}
	return options
}

func TestOnlyReadsRunUnasked(t *testing.T) {
	made := newTool(t, web.Options{})
	for args, want := range map[string]bool{
		`{}`: true, `{"method":"GET","body":null}`: true, `{"method":"HEAD"}`: true, `{"method":"POST"}`: false, `{"method":"DELETE"}`: false,
		`{"method":1}`: false, `{"body":"x"}`: false, `{"body":{"a":1}}`: false, `{"headers":{"x-http-method-override":"DELETE"}}`: false,
	} {
		if made.For(json.RawMessage(args)).ReadOnly != want || made.ReadOnly {
			t.Errorf("%s: read-only should be %v", args, want)
		}
	}
}

func TestAllowList(t *testing.T) {
	made := newTool(t, offline(web.Options{AllowHosts: hosts(t, "Kiwi.test", "*.wild.test", "port.test:81", "https://tls.test")}, "203.0.113.9"))
	for url, want := range map[string]bool{
		"http://kiwi.test/a": true, "HTTPS://KIWI.test.:443": true, "http://a.b.wild.test": true, "http://port.test:81": true, "https://tls.test": true,
		"http://kiwi.test:81": false, "http://kiwi.test.other.test": false, "http://kiwi.test@other.test": false, "http://me@kiwi.test": false,
		"http://wild.test": false, "http://notwild.test": false, "http://port.test": false, "http://tls.test": false, "http://\u212aiwi.test": false,
		"ftp://kiwi.test": false, "kiwi.test": false, "http://other.test#kiwi.test": false, "http://[": false,
	} {
		got, _ := send(t, made, `{"url":%q}`, url)
		_, err := made.Prepare(t.Context(), fmt.Appendf(nil, `{"url":%q}`, url))
		if strings.Contains(got, "dialled 203.0.113.9:") != want || (err == nil) != want {
			t.Errorf("%s: got %s and %v", url, got, err)
		}
	}
}

func TestDialledAddressIsChecked(t *testing.T) {
	options := web.Options{AllowHosts: hosts(t, "name.test"), AllowNetworks: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for address, want := range map[string]bool{
		"203.0.113.9": true, "10.1.2.3": true, "::ffff:10.1.2.3": true,
		"127.0.0.1": false, "::1": false, "0.0.0.0": false, "10.2.0.1": false, "192.168.0.1": false, "169.254.7.7": false, "100.64.0.1": false,
		"::ffff:127.0.0.1": false, "fd12::1": false, "fe80::1%lo": false, "64:ff9b::7f00:1": false, "224.0.0.9": false,
	} {
		got, _ := send(t, newTool(t, offline(options, address)), `{"url":"http://name.test"}`)
		if strings.Contains(got, "dialled") != want || strings.Contains(got, "allow_networks") == want {
			t.Errorf("%s: got %s", address, got)
		}
	}
}

func TestRedirectsAndConfiguredHeaders(t *testing.T) {
	var arrivals atomic.Int32
	echo := func(w http.ResponseWriter, r *http.Request) {
		arrivals.Add(1)
		_, _ = fmt.Fprintf(w, "(%s|%s)", r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"))
	}
	allowed, forbidden := listen(t, echo), listen(t, echo)
	first := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/echo" {
			echo(w, r)
			return
		}
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
	})
	list := hosts(t, first, allowed)
	made := newTool(t, web.Options{AllowHosts: list, Headers: []web.Header{
		{Host: list[0], Name: "authorization", Value: "Bearer ${{ secrets.key }}"}, {Host: list[0], Name: "X-Api-Key", Value: "pasted-literal"},
	}})
	for _, c := range [][3]string{
		{"GET", "/echo", "(Bearer [secret:key]|[secret:X-Api-Key])"},
		{"GET", allowed, `"(|)"`},
		{"GET", forbidden, "the redirect is refused"},
		{"GET", "/", "more than 5 redirects"},
		{"POST", allowed, "did not take the request"},
	} {
		if got, _ := send(t, made, `{"method":%q,"url":%q,"headers":{"Authorization":"mine"}}`, c[0], first+"/?to="+c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%v: got %s", c, got)
		}
	}
	if arrivals.Load() != 2 {
		t.Errorf("%d requests arrived", arrivals.Load())
	}
}

func TestConfiguredHeadersNeedEncryption(t *testing.T) {
	list := hosts(t, "name.test")
	made := newTool(t, offline(web.Options{AllowHosts: list, Headers: []web.Header{{Host: list[0], Name: "A", Value: "b"}}}, "203.0.113.9"))
	if got, _ := send(t, made, `{"url":"http://name.test"}`); !strings.Contains(got, "use https://") {
		t.Errorf("got %s", got)
	}
}

func TestAnswers(t *testing.T) {
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/drop":
			panic(http.ErrAbortHandler)
		case "/slow":
			<-r.Context().Done()
		case "/gateway":
			w.WriteHeader(http.StatusGatewayTimeout)
		case "/missing":
			http.Error(w, "no such row", http.StatusNotFound)
		case "/long":
			_, _ = io.WriteString(w, strings.Repeat("x", 55)+"hunter2-declared")
		case "/latin":
			w.Header().Set("Content-Type", "text/plain; charset=ISO-8859-1")
			_, _ = io.WriteString(w, "caf\xe9")
		case "/binary":
			_, _ = w.Write([]byte{0, 1})
		default:
			_, _ = fmt.Fprintf(w, "%s %s", r.Header.Get("Content-Type"), body)
		}
	})
	for _, c := range []struct {
		method, path, want string
		unknown            bool
	}{
		{"PUT", "/", `application/json {\"id\":9007199254740993}`, false}, {"PUT", "/missing", "404 Not Found: no such row", false},
		{"GET", "/long", `x\n[cut at 60 bytes]`, false}, {"GET", "/latin", "café", false}, {"GET", "/binary", "is not text", false},
		{"GET", "/drop", "EOF", false}, {"POST", "/drop", "no answer", true}, {"POST", "/gateway", "504", true}, {"GET", "/slow", "time limit", false},
	} {
		options, body := web.Options{AllowHosts: hosts(t, url), MaxBytes: 60}, `{"id":9007199254740993}`
		if c.method == http.MethodGet {
			body = "null"
		}
		if c.path == "/slow" {
			options.Timeout = 20 * time.Millisecond
		}
		got, err := send(t, newTool(t, options), `{"method":%q,"url":%q,"body":%s}`, c.method, url+c.path, body)
		if !strings.Contains(got, c.want) || errors.Is(err, tool.ErrOutcomeUnknown) != c.unknown {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func FuzzParseHost(f *testing.F) {
	for _, seed := range []string{"a.test", "*.a.test:81", "https://[::1]:8443/", "::1", "a:0", "*", "a/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		host, err := web.ParseHost(text)
		if err != nil {
			return
		}
		if again, err := web.ParseHost(host.String()); err != nil || again != host || !host.Overlaps(again) {
			t.Fatalf("%q became %v, %v", host, again, err)
		}
	})
}
