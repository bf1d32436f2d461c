// Package openai runs models on OpenAI, or on any server with its chat completions API or its Responses API.
package openai

import (
	"cmp"
	"os"

	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/remote"
)

const (
	hostedURL     = "https://api.openai.com/v1"
	assumedWindow = 128_000
	maxTools      = 128
)

// Options has the fields URL, Key, Window, Concurrency, Silence, Repairs and Params.
// An empty URL means OPENAI_BASE_URL or else OpenAI, with OPENAI_API_KEY unless Key
// is set; no other URL is sent anything from the environment. These APIs cannot set a
// window, so Window states the server's own. It defaults to what the server says,
// else to 4096 on Ollama, 8192 on LM Studio and 128,000 elsewhere.
type Options = remote.Options

// Server is one server: an llm.Server.
type Server = provider.Server

type object = remote.Object

// New returns a client of the server's chat completions API. It does not touch the network.
func New(opts Options) (*Server, error) { return connect(opts, chatExchange) }

// NewResponses returns a client of the server's Responses API. It does not touch the network.
func NewResponses(opts Options) (*Server, error) { return connect(opts, responsesExchange) }

func connect(opts Options, exchange provider.Format) (*Server, error) {
	if opts.URL == "" {
		opts.URL = cmp.Or(os.Getenv("OPENAI_BASE_URL"), hostedURL)
		if opts.Key == nil {
			opts.Key = func() (string, error) { return os.Getenv("OPENAI_API_KEY"), nil }
		}
	}
	return provider.New(opts, provider.API{
		Exchange: exchange, Window: assumedWindow, MaxTools: maxTools, BareList: hostedURL,
	})
}
