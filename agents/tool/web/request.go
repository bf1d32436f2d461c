package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"signoff/agents/tool"
)

const maxRequestBytes = 1 << 20

// ownHeaders say where a request goes and how it is framed, which a call may not change.
var ownHeaders = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding", "Upgrade", "Te", "Trailer", "Accept-Encoding"}

type arguments struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Body    json.RawMessage   `json:"body"`
}

func decode(args json.RawMessage) (arguments, error) {
	var in arguments
	err := json.Unmarshal(args, &in)
	in.Method = cmp.Or(in.Method, http.MethodGet)
	return in, err
}

func (in arguments) body() string { return tool.Text(in.Body) }

// onlyReads is false for a GET that a server could take for something else: one
// with a body, or with a header such as X-HTTP-Method-Override.
func (in arguments) onlyReads() bool {
	for name := range in.Headers {
		if strings.Contains(strings.ToLower(name), "method") {
			return false
		}
	}
	return (in.Method == http.MethodGet || in.Method == http.MethodHead) && in.body() == ""
}

// CheckHeader reports why a header cannot be sent. Its error never holds the value.
func CheckHeader(name, value string) error {
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return fmt.Errorf("%q is not a header's name; use letters, digits and -", name)
	case !httpguts.ValidHeaderFieldValue(value):
		return fmt.Errorf("the header %s holds a line break or a control character; remove it", name)
	case slices.Contains(ownHeaders, http.CanonicalHeaderKey(name)):
		return fmt.Errorf("the header %s is set for each request; leave it out", name)
	}
	return nil
}

func (in arguments) build(ctx context.Context) (*http.Request, error) {
	body := in.body()
	if len(body) > maxRequestBytes {
		return nil, fmt.Errorf("the body is over the limit of %d MiB; send less", maxRequestBytes>>20)
	}
	request, err := http.NewRequestWithContext(ctx, in.Method, in.URL, strings.NewReader(body))
	if err != nil {
		return nil, errors.New("the url cannot be read: " + cause(err).Error())
	}
	request.Header.Set("User-Agent", "Signoff")
	if start := strings.TrimSpace(body); (strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")) && json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/json")
	} else if body != "" {
		request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	}
	for _, name := range slices.Sorted(maps.Keys(in.Headers)) {
		if err := CheckHeader(name, in.Headers[name]); err != nil {
			return nil, err
		}
		request.Header.Set(name, in.Headers[name])
	}
	return request, nil
}

func headerNames(header http.Header) string {
	return strings.Join(slices.Sorted(maps.Keys(header)), ", ")
}
