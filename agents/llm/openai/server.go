// Package openai runs models on OpenAI, or on any server with its chat completions API.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"regexp"
	"slices"
	"sync"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

const hostedURL = "https://api.openai.com/v1"

// The windows assumed for a server that does not state one.
const (
	hostedWindow = 128_000
	// Ollama's /v1 cannot set a window, and silently trims to this one on most machines.
	ollamaWindow = 4096
	otherWindow  = 8192
)

// Options has the fields URL, Key, Window, Concurrency and Silence. An empty URL
// means OPENAI_BASE_URL or else OpenAI, with OPENAI_API_KEY unless Key is set; no
// other URL is sent anything from the environment. This API cannot set a window,
// so Window states the server's own. It defaults to what the server's list of
// models says, else to 128,000 at OpenAI, 4096 on Ollama and 8192 elsewhere.
type Options = remote.Options

// Server is one server: an llm.Server.
type Server struct {
	link   *remote.Link
	window int

	described sync.Map // by model name
	refused   sync.Map // the set of refusedField
}

// New returns a client of the server. It does not touch the network.
func New(opts Options) (*Server, error) {
	if opts.URL == "" {
		opts.URL = cmp.Or(os.Getenv("OPENAI_BASE_URL"), hostedURL)
		if opts.Key == nil {
			opts.Key = func() (string, error) { return os.Getenv("OPENAI_API_KEY"), nil }
		}
	}
	link, err := remote.New(opts, map[error]string{
		llm.ErrUnreachable: "Check that the server is running, and its URL",
		llm.ErrNoModel:     "Choose a model that the server lists",
		llm.ErrNoTools:     "Choose a model that has tools, or turn tool calling on in the server",
		llm.ErrContextFull: "Shorten the message, start a new thread, or state the server's real window",
		llm.ErrCutOff:      "Try again; if it happens again, look at the server's log",
	})
	if err != nil {
		return nil, err
	}
	return &Server{link: link, window: opts.Window}, nil
}

// Address implements llm.Server.
func (s *Server) Address() string { return s.link.Address() }

// Model implements llm.Server.
func (s *Server) Model(name string) llm.Model { return &chatModel{server: s, name: name} }

// List names the server's models, sorted. The API does not say which can chat,
// so those whose names show another purpose are left out.
func (s *Server) List(ctx context.Context) ([]string, error) {
	models, err := s.models(ctx)
	if err != nil {
		return nil, err
	}
	otherPurpose := regexp.MustCompile(`(?i)embed|rerank|whisper|\btts\b|transcribe|dall-e|gpt-image|moderation`)
	names := []string{}
	for _, model := range models {
		if !otherPurpose.MatchString(model.ID) {
			names = append(names, model.ID)
		}
	}
	slices.Sort(names)
	return names, nil
}

type listedModel struct {
	ID            string `json:"id"`
	OwnedBy       string `json:"owned_by"`
	MaxModelLen   int    `json:"max_model_len"`
	ContextLength int    `json:"context_length"`
	// Meta is llama.cpp's.
	Meta struct {
		Window     int     `json:"n_ctx"`
		Parameters float64 `json:"n_params"`
	} `json:"meta"`
}

func (s *Server) models(ctx context.Context) ([]listedModel, error) {
	var list struct {
		Data []listedModel `json:"data"`
	}
	err := s.link.Lookup(ctx, "", func(ctx context.Context) error {
		res, err := s.request(ctx, http.MethodGet, "models", nil)
		if err != nil {
			return err
		}
		defer func() { _ = res.Body.Close() }()
		return json.NewDecoder(res.Body).Decode(&list)
	})
	return list.Data, err
}

// describe gives a model's window and size.
func (s *Server) describe(ctx context.Context, name string) (llm.Info, error) {
	cached, _ := s.described.Load(name)
	if known, ok := cached.(llm.Info); ok {
		return known, nil
	}
	info := s.link.Sized(0)
	if s.Address() == hostedURL {
		info.Window = cmp.Or(s.window, hostedWindow)
		return info, nil
	}
	models, err := s.models(ctx)
	// A gateway may chat and yet list nothing.
	if errors.Is(err, llm.ErrUnreachable) || ctx.Err() != nil {
		return info, cmp.Or(err, ctx.Err())
	}
	window := otherWindow
	for _, model := range models {
		if model.OwnedBy == "library" {
			window = ollamaWindow
		}
		if model.ID == name {
			info = s.link.Sized(model.Meta.Parameters)
			window = cmp.Or(model.MaxModelLen, model.Meta.Window, model.ContextLength, window)
			break
		}
	}
	info.Window = cmp.Or(s.window, window)
	s.described.Store(name, info)
	return info, nil
}
