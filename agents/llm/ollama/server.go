// Package ollama runs models on an Ollama server, through its native API.
package ollama

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

const defaultWindow = 8192

// Options has the fields URL, Key, Window, Concurrency, Silence, Repairs and Params.
// An empty URL means OLLAMA_HOST, as Ollama reads it. Key defaults to OLLAMA_API_KEY at
// ollama.com. Window is capped at the length that each model was trained on, and
// defaults to that for a cloud model and to 8192 for any other.
type Options = remote.Options

// Server is one Ollama server: an llm.Server and an llm.Installer.
type Server struct {
	link   *remote.Link
	client *api.Client
	window int

	traits     sync.Map // by model name
	noLogprobs sync.Map // the names of the models that refused them
}

// New returns a client of the server. It does not touch the network.
func New(opts Options) (*Server, error) {
	if opts.URL == "" {
		opts.URL = envconfig.ConnectableHost().String()
	}
	if opts.Key == nil {
		opts.Key = cloudKey(opts.URL)
	}
	link, err := remote.New(opts, map[error]string{
		llm.ErrUnreachable: "Start Ollama with `ollama serve`, or correct its address (OLLAMA_HOST)",
		llm.ErrNoModel:     "Download it with `ollama pull`, or choose another model",
		llm.ErrNoTools:     "Choose a model that has tools, such as llama3.1:8b",
		llm.ErrContextFull: "Shorten the message, start a new thread, or give the server a larger window",
		llm.ErrCutOff:      "Try again; if it happens again, look at Ollama's log",
	})
	if err != nil {
		return nil, err
	}
	return &Server{link: link, client: newClient(link, opts.Key != nil), window: opts.Window}, nil
}

// Address implements llm.Server.
func (s *Server) Address() string { return s.link.Address() }

// Model implements llm.Server.
func (s *Server) Model(name string) llm.Model { return &chatModel{server: s, name: name} }

// List names the installed models that can chat, in Ollama's order: newest first.
func (s *Server) List(ctx context.Context) ([]string, error) {
	names := []string{}
	err := s.link.Lookup(ctx, "", func(ctx context.Context) error {
		installed, err := s.client.List(ctx)
		if err != nil {
			return err
		}
		for _, entry := range installed.Models {
			found, err := s.show(ctx, entry.Name, entry.Digest)
			// One damaged model must not hide the others.
			if err != nil && !errors.As(err, new(*remote.Refusal)) {
				return err
			}
			if found.chats {
				names = append(names, entry.Name)
			}
		}
		return nil
	})
	return names, err
}

// Pull implements llm.Installer.
func (s *Server) Pull(ctx context.Context, name string) iter.Seq2[llm.Progress, error] {
	return func(yield func(llm.Progress, error) bool) {
		defer s.traits.Delete(name)
		remote.Relay(ctx, s.link, name, yield, func(ctx context.Context, emit func(llm.Progress) error) error {
			var sum llm.Progress
			layers := map[string]api.ProgressResponse{}
			err := s.client.Pull(ctx, &api.PullRequest{Model: name}, func(layer api.ProgressResponse) error {
				sum.Status = layer.Status
				if layer.Digest != "" {
					sum.Done += layer.Completed - layers[layer.Digest].Completed
					sum.Total += layer.Total - layers[layer.Digest].Total
					layers[layer.Digest] = layer
				}
				return emit(sum)
			})
			if err == nil && sum.Status != "success" {
				err = errors.New("it ended early")
			}
			if err != nil {
				return fmt.Errorf("the download failed, so check the model's name and that Ollama can reach its library: %w", err)
			}
			return nil
		})
	}
}

// Preload implements llm.Installer. Ollama loads a model when it is sent no
// messages, and would load it again for a request with other options.
func (s *Server) Preload(ctx context.Context, name string) error {
	_, err := llm.Collect(ctx, s.Model(name), llm.Request{}, nil)
	return err
}
