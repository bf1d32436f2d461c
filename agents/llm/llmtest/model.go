package llmtest

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"sync"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// Name is the model that a Model lists until SetInstalled says otherwise.
const Name = "scripted"

// Model is a scripted llm.Model, and the llm.Server that offers it. Set its
// fields before the first request.
type Model struct {
	// Window is the context size that the model reports.
	Window int
	// NoTools makes the model refuse requests that offer tools.
	NoTools bool
	// Small makes the model report a small size, which turns repairs on.
	Small bool
	// Local and MaxTools are reported in process. Over a socket they follow from the server: Ollama's
	// models are local, unless their tag is "cloud".
	Local    bool
	MaxTools int

	script Script

	mu        sync.Mutex
	requests  []llm.Request
	refusals  []string
	ahead     []llm.Request
	installed []string
	loaded    []string
	anyName   bool
}

// New returns a model that answers from script, under any name.
func New(script Script) *Model {
	return &Model{Window: 8192, script: script, installed: []string{Name}, anyName: true}
}

// Requests returns the requests that reached the script, oldest first.
func (m *Model) Requests() []llm.Request { return snapshot(m, &m.requests) }

// Refusals returns the messages of the failures that a Provider has answered with, oldest first.
func (m *Model) Refusals() []string { return snapshot(m, &m.refusals) }

// ReadAhead returns the requests for a single token, which only fill a server's cache. They do not reach the script.
func (m *Model) ReadAhead() []llm.Request { return snapshot(m, &m.ahead) }

// Preloaded names the models that were preloaded through Ollama's API.
func (m *Model) Preloaded() []string { return snapshot(m, &m.loaded) }

// SetInstalled sets the models that are listed. From then on, the socket
// servers answer any other name with a 404 until it is pulled. To Ollama, a
// name with "embed" in it is an embedding model.
func (m *Model) SetInstalled(names ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.installed, m.anyName = slices.Clone(names), false
}

// Address implements llm.Server.
func (m *Model) Address() string { return Name }

// Model implements llm.Server; every name is m itself.
func (m *Model) Model(string) llm.Model { return m }

// List implements llm.Server.
func (m *Model) List(context.Context) ([]string, error) { return snapshot(m, &m.installed), nil }

// Info implements llm.Model.
func (m *Model) Info(context.Context) (llm.Info, error) {
	return llm.Info{
		Window: m.Window, Tools: !m.NoTools, MaxTools: m.MaxTools, Small: m.Small, Repairs: m.Small, Local: m.Local,
	}, nil
}

// Stream implements llm.Model.
func (m *Model) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	return func(yield func(llm.Chunk, error) bool) {
		fail := func(err error) { yield(llm.Chunk{}, fmt.Errorf("model server %s: %w", Name, err)) }
		turn, listening := m.answer(req), true
		send := func(chunk llm.Chunk) bool {
			listening = yield(chunk, nil)
			return listening
		}
		switch {
		case turn.Status != 0:
			fail(&remote.Refusal{Status: turn.Status, Message: turn.Error})
		case !turn.play(ctx, send) || !turn.draft(ctx, send):
			if listening {
				yield(llm.Chunk{}, ctx.Err())
			}
		case turn.Error != "":
			fail(&remote.Refusal{Message: turn.Error})
		case turn.CutOff:
			fail(llm.ErrCutOff)
		default:
			end := &llm.End{Raw: turn.Raw, Echo: turn.Echo, Truncated: turn.Truncated, Usage: turn.usage(req)}
			for _, scripted := range turn.Calls {
				call := remote.ParseCall(scripted.Name, string(scripted.Args))
				call.Echo = scripted.Echo
				if scripted.Fault != "" {
					call.Fault = scripted.Fault
				}
				end.Calls = append(end.Calls, call)
			}
			yield(llm.Chunk{End: end}, nil)
		}
	}
}

func (m *Model) answer(req llm.Request) Turn {
	if m.NoTools && len(req.Tools) > 0 {
		return Turn{Status: http.StatusBadRequest, Error: Name + " does not support tools"}
	}
	req.Messages = slices.Clone(req.Messages)
	m.mu.Lock()
	if req.MaxTokens == 1 {
		defer m.mu.Unlock()
		m.ahead = append(m.ahead, req)
		return Turn{Text: ".", Truncated: true}
	}
	m.requests = append(m.requests, req)
	m.mu.Unlock()
	return m.script(req)
}

// parameters is the size that the socket servers report.
func (m *Model) parameters() float64 {
	if m.Small {
		return 1.7e9
	}
	return 70e9
}

func (m *Model) has(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.anyName || slices.Contains(m.installed, name) || slices.Contains(m.installed, name+":latest")
}

func (m *Model) remember(names *[]string, name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
}

func snapshot[T any](m *Model, list *[]T) []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(*list)
}
