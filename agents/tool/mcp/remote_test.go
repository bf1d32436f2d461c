package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"signoff/agents/tool"
	"signoff/agents/tool/mcp"
)

func handlerOf(server *sdk.Server, options *sdk.StreamableHTTPOptions) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
}

func listen(t *testing.T, handler http.Handler) *httptest.Server {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return listener
}

func TestServerAtAURL(t *testing.T) {
	journal := t.TempDir() + "/journal"
	var handler atomic.Value
	var listener *httptest.Server
	restart := func() {
		handler.Store(handlerOf(ownServer(journal, func() { listener.CloseClientConnections() }), nil))
	}
	listener = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hunter2-declared" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.Load().(http.Handler).ServeHTTP(w, r)
	}))
	defer listener.CloseClientConnections()
	restart()
	f := start(t, mcp.Definition{Name: "own", URL: listener.URL, Headers: map[string]string{"Authorization": "Bearer ${{ secrets.key }}"}},
		mcp.Definition{Name: "keyless", URL: listener.URL + "/private-path"})
	defer f.Close()
	if got := f.Status()[1].Error; !strings.Contains(got, "401") || strings.Contains(got, "private-path") {
		t.Errorf("got %s", got)
	}
	restart()
	f.call("own_record", `{"n":1}`)
	if _, err := f.try("own_crash", `{"n":2}`); !errors.Is(err, tool.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	f.call("own_record", `{"n":3}`)
	handler.Store(handlerOf(sdk.NewServer(&sdk.Implementation{Name: "empty"}, nil), nil))
	if _, err := f.try("own_record", `{"n":4}`); err == nil || errors.Is(err, tool.ErrOutcomeUnknown) {
		t.Errorf("a call that was never sent gave %v", err)
	}
	wantFile(t, journal, "{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n")
}

func TestOldestAndNewestProtocols(t *testing.T) {
	server := ownServer(t.TempDir()+"/journal", nil)
	stateless := handlerOf(server, &sdk.StreamableHTTPOptions{Stateless: true})
	newest := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") < "2026" {
			http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no initialize"}}`, http.StatusBadRequest)
			return
		}
		stateless.ServeHTTP(w, r)
	}))
	oldest := listen(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return server }, nil))
	f := start(t, mcp.Definition{Name: "new", URL: newest.URL}, mcp.Definition{Name: "old", URL: oldest.URL, SSE: true})
	if got := f.call("new_record", "{}") + f.call("old_record", "{}"); got != "recordedrecorded" {
		t.Errorf("got %s", got)
	}
}

func TestHeadersDoNotFollowARedirect(t *testing.T) {
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was reached") }))
	first := listen(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	f := start(t, mcp.Definition{Name: "a", URL: first.URL, Headers: map[string]string{"X-Key": "${{ secrets.key }}"}})
	wantError(t, f.Test(t.Context(), "a"), "it points to "+other.URL)
}

// offering serves tools that the SDK would not let a server declare. Each answers with its arguments as its result.
func offering(t *testing.T, tools ...*sdk.Tool) *fixture {
	server := ownServer("", nil)
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if call, ok := request.(*sdk.CallToolRequest); ok {
				var result sdk.CallToolResult
				return &result, json.Unmarshal(call.Params.Arguments, &result)
			}
			if method == "tools/list" {
				return &sdk.ListToolsResult{Tools: tools}, nil
			}
			return next(ctx, method, request)
		}
	})
	return start(t, mcp.Definition{Name: "s", URL: listen(t, handlerOf(server, nil)).URL})
}

func TestAwkwardNamesStayApart(t *testing.T) {
	var tools []*sdk.Tool
	for _, name := range []string{"a.b", "a_b", "a/b", "x.y", "größe", strings.Repeat("n", 100) + "1", strings.Repeat("n", 100) + "2"} {
		tools = append(tools, &sdk.Tool{Name: name})
	}
	f := offering(t, tools...)
	if len(f.Tools()) != len(tools) || f.find("s_a_b") == nil || f.find("s_x_y") == nil {
		t.Errorf("got %+v", f.Status())
	}
}

func TestResults(t *testing.T) {
	echo := offering(t, &sdk.Tool{Name: "echo"}).tool("s_echo")
	for result, want := range map[string]string{
		`{"content":[{"type":"text","text":"a"},{"type":"image","mimeType":"image/png","data":"AAAA"}]}`:              `"a\n[image/png, 3 bytes, not shown]"`,
		`{"content":[{"type":"text","text":"{\"n\": 9007199254740993}"}],"structuredContent":{"n":9007199254740993}}`: `{"n":9007199254740993}`,
		`{"content":[{"type":"text","text":"{}"}],"structuredContent":{"content":"{}"}}`:                              `"{}"`,
		`{"content":[],"structuredContent":{"n":1}}`:                                                                  `{"n":1}`,
		`{"content":[],"structuredContent":{"n":9007199254740993}}`:                                                   `may have been rounded]"`,
		`{"content":[{"type":"text","text":"` + strings.Repeat("x", 256<<10+5) + `"}]}`:                               `[cut at 256 KiB: 5 more bytes]"`,
	} {
		if out, err := echo.Run(t.Context(), []byte(result)); err != nil || !strings.HasSuffix(string(out), want) {
			t.Errorf("%.200s: got %.200s, %v", result, out, err)
		}
	}
	for _, result := range []string{`{"content":[{"type":"text","text":"no such row"}],"isError":true}`, `{"content":"refused by the server"}`} {
		if _, err := echo.Run(t.Context(), []byte(result)); err == nil || errors.Is(err, tool.ErrOutcomeUnknown) {
			t.Errorf("%s: got %v", result, err)
		}
	}
}
