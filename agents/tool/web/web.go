// Package web provides http_request, which reaches only the hosts that the operator allows.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

const (
	// ToolName is the name of the tool that New makes.
	ToolName = "http_request"

	defaultMaxBytes = 256 << 10
	maxHeaderBytes  = 64 << 10
)

// Options are the http section of the configuration.
type Options struct {
	AllowHosts []Host
	// AllowNetworks are the addresses, beside public ones, that an allowed name may lead to.
	AllowNetworks []netip.Prefix
	Headers       []Header
	// Timeout and MaxBytes, which bounds the answer's body, are 30 s and 256 KiB if zero.
	Timeout  time.Duration
	MaxBytes int

	// Lookup and Dial are the system's if nil. Dial is given an IP address and a port.
	Lookup func(ctx context.Context, network, name string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// Header goes with each request to its Host, and with no other.
type Header struct {
	Host Host
	// Value may hold ${{ secrets.NAME }}.
	Name, Value string
}

type client struct {
	Options
	secrets     *secret.Set
	credentials secret.Credentials
	transport   *http.Transport
}

// New makes the tool. It reads no secret and opens no connection.
func New(options Options, secrets *secret.Set) (*tool.Tool, error) {
	c := &client{Options: options, secrets: secrets}
	c.Timeout, c.MaxBytes = cmp.Or(c.Timeout, tool.DefaultTimeout), cmp.Or(c.MaxBytes, defaultMaxBytes)
	if c.Lookup == nil {
		c.Lookup = net.DefaultResolver.LookupNetIP
	}
	if c.Dial == nil {
		c.Dial = (&net.Dialer{Timeout: dialLimit}).DialContext
	}
	// A proxy would hide the address that is dialled, and net/http sends a request
	// again when a connection that it had kept turns out to be closed.
	c.transport = &http.Transport{DialContext: c.dial, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes}
	params, err := parameters()
	if err != nil {
		return nil, err
	}
	return &tool.Tool{
		Name: ToolName, Description: "Send an HTTP request. Only these hosts can be reached: " + c.hostList() + ".",
		Params: params, Timeout: c.Timeout, Behaviour: fmt.Sprint(c.Headers),
		ReadOnlyCall: func(args json.RawMessage) bool {
			in, err := decode(args)
			return err == nil && in.onlyReads()
		},
		Sentence: func(args json.RawMessage) string {
			in, _ := decode(args) // whatever did decode is worth describing
			return "Send " + in.Method + " to " + in.URL
		},
		Prepare: c.prepare, Run: c.run,
	}, nil
}

func parameters() (*tool.Schema, error) {
	return tool.NewSchema(&jsonschema.Schema{
		Type: "object", Required: []string{"url"}, PropertyOrder: []string{"method", "url", "headers", "body"},
		Properties: map[string]*jsonschema.Schema{
			"method":  {Type: "string", Enum: []any{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}, Default: json.RawMessage(`"GET"`)},
			"url":     {Type: "string", Description: "The whole URL, with http:// or https://"},
			"headers": {Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "string"}},
			"body":    {Types: []string{"string", "object", "array", "null"}, Description: "Text, or JSON"},
		},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	})
}

func (c *client) hostList() string {
	var names []string
	for _, host := range c.AllowHosts {
		names = append(names, host.String())
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// prepare keeps people from being asked about a request that cannot be sent.
func (c *client) prepare(ctx context.Context, args json.RawMessage) (tool.Prepared, error) {
	in, err := decode(args)
	if err != nil {
		return tool.Prepared{}, err
	}
	request, err := in.build(ctx)
	if err != nil {
		return tool.Prepared{}, err
	}
	added, err := c.admit(request.URL)
	if err != nil || len(added) == 0 {
		return tool.Prepared{}, err
	}
	return tool.Prepared{Preview: tool.Preview{Text: "The configuration adds these headers: " + headerNames(added) + "."}}, nil
}
