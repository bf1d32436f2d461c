package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// briefLookUp is the wait for a list that only adds a model's size to the window that the operator has stated.
const briefLookUp = 2 * time.Second

var (
	// silentWindows are assumed, by owned_by, for Ollama and LM Studio, which may trim a prompt without a word.
	silentWindows = map[string]int{"library": 4096, "organization_owner": 8192}
	// selfHosted is the owned_by of the servers that people run themselves.
	selfHosted = []string{"library", "organization_owner", "llamacpp", "vllm"}

	otherPurpose = regexp.MustCompile(`(?i)embed|rerank|whisper|\btts\b|transcribe|dall-e|gpt-image|moderation`)
	// decoration is what a list may add to the name that requests use.
	decoration = regexp.MustCompile(`^models/|:latest$|-\d{8}$`)
	// statedWindow finds the window in a refusal of a long prompt.
	statedWindow = regexp.MustCompile(
		`(?i)(?:maximum context length is|tokens allowed|token limit:|context size) \(?(\d{3,})|(\d{3,}) maximum`)
)

// listedModel is an entry in a list of models. Each kind of server has its own name for the window.
type listedModel struct {
	ID               string `json:"id"`
	OwnedBy          string `json:"owned_by"`
	MaxModelLen      int    `json:"max_model_len"`
	ContextLength    int    `json:"context_length"`
	ContextWindow    int    `json:"context_window"`
	MaxContextLength int    `json:"max_context_length"`
	MaxInputTokens   int    `json:"max_input_tokens"`
	InputTokenLimit  int    `json:"inputTokenLimit"`
	// MaxTokens is Anthropic's limit on a reply.
	MaxTokens int `json:"max_tokens"`
	// Meta is llama.cpp's.
	Meta struct {
		Window     int     `json:"n_ctx"`
		Parameters float64 `json:"n_params"`
	} `json:"meta"`
}

// List names the server's models, sorted. These APIs do not say which can chat,
// so those whose names show another purpose are left out.
func (s *Server) List(ctx context.Context) ([]string, error) {
	models, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, model := range models {
		if !otherPurpose.MatchString(model.ID) {
			names = append(names, model.ID)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (s *Server) list(ctx context.Context) (models []listedModel, err error) {
	err = s.link.Lookup(ctx, "", func(ctx context.Context) error {
		models, err = s.fetch(ctx, s.api.Header)
		var refusal *remote.Refusal
		if s.api.Header == nil && errors.As(err, &refusal) && refusal.Says(`bearer|x-api-key|anthropic`) {
			// Anthropic has chat completions, but lists its models only in its own API.
			models, err = s.fetch(ctx, remote.AnthropicHeader())
		}
		return err
	})
	return models, err
}

func (s *Server) fetch(ctx context.Context, header http.Header) ([]listedModel, error) {
	var query url.Values
	if header != nil {
		query = url.Values{"limit": {"1000"}} // Anthropic's pages hold 20 otherwise
	}
	res, err := s.link.Get(ctx, path.Join(s.api.Root, "models"), header, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()
	var body json.RawMessage
	if err := json.NewDecoder(res.Body).Decode(&body); err != nil {
		return nil, err
	}
	var list struct{ Data []listedModel }
	if body[0] == '[' {
		err = json.Unmarshal(body, &list.Data)
	} else {
		err = json.Unmarshal(body, &list)
	}
	if len(list.Data) > 0 {
		return list.Data, nil // a field of an odd type spoils only itself
	}
	return nil, err
}

// lookUp finds a model in the server's list. A gateway may chat and yet list nothing, so only a server that
// cannot be reached is an error. Only a find is remembered.
func (s *Server) lookUp(ctx context.Context, name string) (listedModel, error) {
	if known := s.known(name); known.ID != "" || s.Address() == s.api.BareList {
		return known, nil
	}
	listing := ctx
	if s.window > 0 {
		var cancel context.CancelFunc
		listing, cancel = context.WithTimeout(ctx, briefLookUp)
		defer cancel()
	}
	models, err := s.list(listing)
	if s.window == 0 && errors.Is(err, llm.ErrUnreachable) && !errors.As(err, new(*remote.Refusal)) {
		return listedModel{}, err
	}
	at := slices.IndexFunc(models, func(model listedModel) bool { return model.ID == name })
	if at < 0 {
		at = slices.IndexFunc(models, func(model listedModel) bool {
			return decoration.ReplaceAllString(model.ID, "") == name
		})
	}
	if at < 0 && len(models) == 1 && models[0].OwnedBy == "llamacpp" { // it answers to any name
		at = 0
	}
	if at < 0 {
		return listedModel{}, ctx.Err()
	}
	s.listed.Store(name, models[at])
	return models[at], nil
}

// known is what lookUp has found, if anything.
func (s *Server) known(name string) listedModel {
	stored, _ := s.listed.Load(name)
	model, _ := stored.(listedModel)
	return model
}

func (s *Server) windowOf(name string, listed listedModel) int {
	stored, _ := s.windows.Load(name)
	refusedAt, _ := stored.(int)
	return cmp.Or(s.window, refusedAt, listed.MaxModelLen, listed.Meta.Window, listed.ContextLength,
		listed.ContextWindow, listed.MaxContextLength, listed.MaxInputTokens, listed.InputTokenLimit,
		silentWindows[listed.OwnedBy], s.api.Window)
}

// learnWindow keeps the window that a refusal states, if it does.
func (s *Server) learnWindow(name string, err error) {
	if !errors.Is(err, llm.ErrContextFull) {
		return
	}
	if found := statedWindow.FindStringSubmatch(err.Error()); found != nil {
		window, _ := strconv.ParseInt(found[1]+found[2], 10, 32)
		s.windows.Store(name, int(window))
	}
}

// isLocal takes a private address as well, since companies sell the use of these same servers.
func (s *Server) isLocal(listed listedModel) bool {
	host := s.link.Base.Hostname()
	private := !strings.Contains(host, ".")
	if address, err := netip.ParseAddr(host); err == nil {
		private = address.IsLoopback() || address.IsPrivate()
	}
	return private && slices.Contains(selfHosted, listed.OwnedBy)
}
