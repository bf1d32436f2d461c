package agents

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"signoff/agents/llm"
	"signoff/store"
)

// DefaultModel is the model that Signoff uses unless it is told otherwise.
const DefaultModel = "ollama:llama3.1:8b"

const (
	listTimeout = 3 * time.Second
	// surveyAge is how long a survey is shown before a new one is made in the background.
	surveyAge = 10 * time.Second
)

// Models is what the model servers offered when they were last asked.
type Models struct {
	// Default is the model that answers when none is picked.
	Default string
	Servers []ServerStatus
}

// ServerStatus is one model server.
type ServerStatus struct {
	Name, Address string
	// Models are full names, SERVER:NAME.
	Models []string
	// Error says why the server could not be asked.
	Error string
	// Installs reports whether Signoff can download models to it.
	Installs bool
}

// DefaultServer is the server of the default model.
func (m Models) DefaultServer() ServerStatus {
	name, _, _ := strings.Cut(m.Default, ":")
	for _, server := range m.Servers {
		if server.Name == name {
			return server
		}
	}
	return ServerStatus{Name: name, Error: "no such server is configured"}
}

// Ready reports whether the default model can answer. Only a server that installs
// its models is trusted to list them all.
func (m Models) Ready() bool {
	server := m.DefaultServer()
	return server.Error == "" && (!server.Installs || server.has(m.Default))
}

// fallBack makes an installed model the default if the default is not installed: preferred, or else the server's first.
func (m *Models) fallBack(preferred string) bool {
	home := m.DefaultServer()
	if home.has(m.Default) || len(home.Models) == 0 {
		return false
	}
	if m.Default = preferred; !home.has(preferred) {
		m.Default = home.Models[0]
	}
	return true
}

// ProbeModel finds, without an engine, what would answer as the model chosen, or as the default if that is empty.
// It asks only that model's server.
func ProbeModel(ctx context.Context, servers map[string]llm.Server, chosen string) Models {
	survey := Models{Default: cmp.Or(chosen, DefaultModel)}
	if name := survey.DefaultServer().Name; servers[name] != nil {
		survey.Servers = []ServerStatus{serverStatus(ctx, name, servers[name])}
	}
	if chosen == "" {
		survey.fallBack("")
	}
	return survey
}

func (s ServerStatus) has(model string) bool {
	return slices.Contains(s.Models, model) || slices.Contains(s.Models, model+":latest")
}

type modelState struct {
	mu         sync.Mutex
	survey     *Models
	surveyedAt time.Time
	// fallback is the installed model that stands in for DefaultModel. It is kept
	// while it is installed, so that the default does not wander.
	fallback string
	download Download
}

func (m *modelState) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.survey = nil
}

func (s *setup) server(model string) (server llm.Server, name string, err error) {
	serverName, name, _ := strings.Cut(model, ":")
	if server = s.Servers[serverName]; server == nil || name == "" {
		return nil, "", Refuse(ErrInvalid, "the model %q is not SERVER:NAME with one of the servers %v", model, slices.Sorted(maps.Keys(s.Servers)))
	}
	return server, name, nil
}

// Models returns the last survey at once, and waits only if there is none.
func (e *Engine) Models(ctx context.Context) Models {
	e.models.mu.Lock()
	survey := e.models.survey
	if survey != nil && time.Since(e.models.surveyedAt) > surveyAge {
		e.models.surveyedAt = time.Now()
		e.inBackground(func() { e.SurveyModels(e.working) })
	}
	e.models.mu.Unlock()
	if survey == nil {
		return e.SurveyModels(ctx)
	}
	return *survey
}

// SurveyModels asks every server for its models now.
func (e *Engine) SurveyModels(ctx context.Context) Models {
	s := e.setup.Load()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), listTimeout)
	defer cancel()
	defer context.AfterFunc(e.working, cancel)()
	survey := Models{Default: cmp.Or(s.Model, DefaultModel), Servers: make([]ServerStatus, len(s.Servers))}
	var asking sync.WaitGroup
	for i, name := range slices.Sorted(maps.Keys(s.Servers)) {
		asking.Go(func() {
			survey.Servers[i] = serverStatus(ctx, name, s.Servers[name])
			survey.Servers[i].Error = s.Secrets.Mask(survey.Servers[i].Error)
		})
	}
	asking.Wait()

	e.models.mu.Lock()
	if s.Model == "" && survey.fallBack(e.models.fallback) {
		e.models.fallback = survey.Default
	}
	changed := e.models.survey == nil || !reflect.DeepEqual(*e.models.survey, survey)
	e.models.survey, e.models.surveyedAt = &survey, time.Now()
	e.models.mu.Unlock()
	if changed {
		e.Publish(TopicModels)
	}
	return survey
}

func serverStatus(ctx context.Context, name string, server llm.Server) ServerStatus {
	status := ServerStatus{Name: name, Address: server.Address()}
	_, status.Installs = server.(llm.Installer)
	models, err := server.List(ctx)
	if err != nil {
		status.Error = err.Error()
	}
	for _, model := range models {
		status.Models = append(status.Models, name+":"+model)
	}
	return status
}

func (e *Engine) defaultModel(ctx context.Context) string {
	if model := e.setup.Load().Model; model != "" {
		return model
	}
	if survey := e.Models(ctx); survey.Ready() {
		return survey.Default
	}
	return e.SurveyModels(ctx).Default
}

// preload spares the first message the wait for the model to load.
func (e *Engine) preload() {
	survey := e.SurveyModels(e.working)
	server, name, err := e.setup.Load().server(survey.Default)
	if installer, ok := server.(llm.Installer); err == nil && ok && survey.Ready() {
		if err := installer.Preload(e.working, name); err != nil && e.working.Err() == nil {
			slog.Warn("the model could not be loaded ahead of use", "model", survey.Default, "error", err)
		}
		// Such a model is likely to run without a GPU, where the prompt takes longer than the loading.
		if info, err := server.Model(name).Info(e.working); err == nil && info.Small {
			_ = e.Warm(e.working, Request{By: store.Owner}) // without a default agent there is nothing to read
		}
	}
}
