package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"

	"signoff/agents/tool"
)

const maxRedirects = 5

// admit refuses a URL that is not allowed, and otherwise gives its configured headers.
func (c *client) admit(address *url.URL) (http.Header, error) {
	switch {
	case defaultPorts[address.Scheme] == "" || address.Host == "":
		return nil, errors.New("the url must start with http:// or https:// and name a host")
	case address.User != nil:
		return nil, errors.New("the url holds a user name; credentials belong under http.headers in the configuration")
	case !slices.ContainsFunc(c.AllowHosts, func(h Host) bool { return h.covers(address) }):
		return nil, fmt.Errorf("%s://%s is not allowed; http.allow_hosts in the configuration lists %s", address.Scheme, address.Host, c.hostList())
	}
	added := http.Header{}
	for _, header := range c.Headers {
		if !header.Host.covers(address) {
			continue
		}
		if address.Scheme == "http" && !header.Host.expectsPlainHTTP() {
			return nil, fmt.Errorf("the configured headers of %s would travel unencrypted; use https://", address.Host)
		}
		value, err := c.secrets.Expand(header.Value)
		if err = cmp.Or(err, CheckHeader(header.Name, value)); err != nil {
			return nil, err
		}
		c.credentials.Note(header.Name, value)
		added.Set(header.Name, value)
	}
	return added, nil
}

// RoundTrip sees each hop of a redirect. It adds headers to a copy, which the next hop does not inherit.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	added, err := c.admit(request.URL)
	if err != nil {
		if request.Response != nil {
			err = fmt.Errorf("the redirect is refused: %w", err)
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	maps.Copy(request.Header, added)
	return c.transport.RoundTrip(request)
}

func (c *client) run(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
	in, err := decode(args)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var connected atomic.Bool
	request, err := in.build(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}))
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Transport: c, CheckRedirect: in.checkRedirect}).Do(request)
	if err != nil {
		text := c.mask(cause(err).Error())
		if ctx.Err() != nil {
			text = fmt.Sprintf("no answer from %s within the time limit of %v", request.URL.Host, c.Timeout)
		}
		if connected.Load() && !in.onlyReads() {
			return nil, fmt.Errorf("the request got no answer (%s), so %w", text, tool.ErrOutcomeUnknown)
		}
		return nil, errors.New(text)
	}
	defer func() { _ = response.Body.Close() }()
	return c.result(in, response)
}

// checkRedirect follows only a read. Any other request was approved for its own URL.
func (in arguments) checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case !in.onlyReads():
		return http.ErrUseLastResponse
	case len(earlier) > maxRedirects:
		return fmt.Errorf("there were more than %d redirects; ask for the final URL", maxRedirects)
	}
	next.Header.Del("Referer")
	if next.URL.Host != earlier[0].URL.Host {
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "User-Agent" && name != "Accept" })
	}
	return nil
}

// cause drops the method and URL that net/http puts before an error.
func cause(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func (c *client) mask(text string) string { return c.credentials.Mask(c.secrets.Mask(text)) }

func (c *client) maskHead(text string) string {
	return c.credentials.MaskHead(c.secrets.MaskHead(text))
}
