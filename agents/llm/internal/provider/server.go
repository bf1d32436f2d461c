// Package provider is the client that the OpenAI and Anthropic packages share. They add their wire formats; it
// lists models, streams replies, and learns what each model refuses.
package provider

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// remembered bounds the lessons kept for one server, since some are about a single schema.
const remembered = 4096

// Format puts a request into a wire format.
type Format func(context.Context, *Attempt, llm.Request) Exchange

// API is a kind of server.
type API struct {
	Exchange Format
	// Header goes with every request.
	Header http.Header
	// Root is the path from the server's URL to its endpoints.
	Root string
	// Window is assumed for a model whose server does not state one.
	Window   int
	MaxTools int
	// BareList is the address of a server whose list of models gives only their names.
	BareList string
}

// Exchange is one request, and the way to read its response.
type Exchange struct {
	Path string
	Body remote.Object
	Read func(res *http.Response, emit func(llm.Chunk) error) (*llm.End, error)
}

// Server is one server: an llm.Server.
type Server struct {
	api    API
	link   *remote.Link
	window int

	listed  sync.Map // listedModel, by name
	windows sync.Map // the windows that refusals have stated, by model name
	lessons *lru.Cache[lesson, bool]
}

// New returns a client of the server. It does not touch the network.
func New(opts remote.Options, api API) (*Server, error) {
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
	lessons, err := lru.New[lesson, bool](remembered)
	return &Server{api: api, link: link, window: opts.Window, lessons: lessons}, err
}

// Address implements llm.Server.
func (s *Server) Address() string { return s.link.Address() }

// Model implements llm.Server.
func (s *Server) Model(name string) llm.Model { return &model{server: s, name: name} }

type model struct {
	server *Server
	name   string
}

// Info reports tools until the server has refused them, since these APIs do not tell.
func (m *model) Info(ctx context.Context) (llm.Info, error) {
	listed, err := m.server.lookUp(ctx, m.name)
	info := m.server.link.Sized(listed.Meta.Parameters)
	info.Window, info.MaxTools = m.server.windowOf(m.name, listed), m.server.api.MaxTools
	info.Tools, info.Local = !m.learned(noTools), m.server.isLocal(listed)
	return info, err
}

func (m *model) Stream(ctx context.Context, req llm.Request) iter.Seq2[llm.Chunk, error] {
	return m.server.link.Reply(ctx, m.name, func(ctx context.Context, emit func(llm.Chunk) error) (*llm.End, error) {
		hadRoom, spoke := m.learned(thinks), false
		watch := func(chunk llm.Chunk) error {
			spoke = spoke || chunk.Text != "" || chunk.Draft != ""
			if chunk.Thinking != "" {
				m.learn(thinks)
			}
			return emit(chunk)
		}
		end, err := m.exchange(ctx, req, watch)
		if err == nil && end.Truncated && !spoke && req.MaxTokens > 0 && !hadRoom && m.learned(thinks) {
			// Thinking used up the limit. From now on it has room of its own.
			spent := end.Usage
			end, err = m.exchange(ctx, req, watch)
			if err == nil {
				end.Usage.Input += spent.Input
				end.Usage.Output += spent.Output
			}
		}
		if errors.Is(err, llm.ErrNoTools) {
			m.learn(noTools)
		}
		m.server.learnWindow(m.name, err)
		return end, err
	})
}
