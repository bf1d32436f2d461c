// Package anthropic runs models on Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"net/url"
	"os"
	"path"

	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/remote"
)

const (
	hostedURL     = "https://api.anthropic.com"
	assumedWindow = 200_000
)

// Options has the fields URL, Key, Window, Concurrency, Silence, Repairs and Params.
// An empty URL means ANTHROPIC_BASE_URL or else Anthropic, with ANTHROPIC_API_KEY unless
// Key is set; no other URL is sent anything from the environment. A URL may end in /v1.
// Window defaults to what the server says, else to 200,000.
type Options = remote.Options

// Server is one server: an llm.Server.
type Server = provider.Server

type object = remote.Object

// New returns a client of the server. It does not touch the network.
func New(opts Options) (*Server, error) {
	if opts.URL == "" {
		opts.URL = cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), hostedURL)
		if opts.Key == nil {
			opts.Key = func() (string, error) { return os.Getenv("ANTHROPIC_API_KEY"), nil }
		}
	}
	api := provider.API{Exchange: exchange, Header: remote.AnthropicHeader(), Root: "v1", Window: assumedWindow}
	if base, err := url.Parse(opts.URL); err == nil && path.Base(base.Path) == "v1" {
		api.Root = ""
	}
	return provider.New(opts, api)
}
