package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// remote makes the transport for a server at a URL. Its requests end with ctx.
func (s *server) remote(ctx context.Context) (sdk.Transport, error) {
	endpoint, err := s.expand(s.def.URL, nil)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("its url must start with http:// or https:// and name a host")
	}
	for name, values := range address.Query() {
		s.credentials.Note(name, values[0])
	}
	client := &http.Client{Transport: &courier{ctx, s, address}}
	if s.def.SSE {
		return &sdk.SSEClientTransport{Endpoint: endpoint, HTTPClient: client, MaxEventSize: maxMessage}, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client, MaxEventSize: maxMessage}, nil
}

// courier takes requests, with the entry's headers, to the server's own origin and to no other.
type courier struct {
	ctx    context.Context
	server *server
	origin *url.URL
}

// unsentError is the failure of a request that certainly had no effect.
type unsentError struct{ error }

func (c *courier) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != c.origin.Scheme || !strings.EqualFold(request.URL.Host, c.origin.Host) {
		return nil, fmt.Errorf("it points to %s://%s; if that is right, put it in the entry's url", request.URL.Scheme, request.URL.Host)
	}
	headers, err := c.server.expandAll(c.server.def.Headers)
	if err != nil {
		return nil, unsentError{err}
	}
	ctx, cancel := context.WithCancel(request.Context())
	keep := context.AfterFunc(c.ctx, cancel)
	release := func() { keep(); cancel() }
	request = request.Clone(ctx)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		release()
		return nil, err
	}
	body := response.Body
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		body = http.MaxBytesReader(nil, body, maxMessage) // the SDK limits only events
	}
	response.Body = releasingBody{body, release}
	if request.Method == http.MethodPost && response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close()
		return nil, unsentError{errors.New("it answered 401 Unauthorized; give a valid token under the entry's headers")}
	}
	return response, nil
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
