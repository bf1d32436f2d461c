package main

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"signoff/agents/llm"
	"signoff/agents/llm/ollama"
	"signoff/agents/llm/openai"
	"signoff/agents/llm/pool"
	"signoff/agents/spec"
	"signoff/agents/tool/secret"
	"signoff/cmd/web/config"
)

// modelServers keeps a server's client while its entry is unchanged, so that its
// limit on concurrent requests holds across a reload.
type modelServers struct {
	clients []modelClient
	secrets atomic.Pointer[secret.Set]
}

type modelClient struct {
	entry  config.Model
	server llm.Server
}

func (m *modelServers) update(c *config.Config, defaultModel string) (map[string]llm.Server, error) {
	entries := []config.Model{{Name: config.APIOllama, API: config.APIOllama}}
	if wantsOpenAI(c, defaultModel) {
		entries = append(entries, config.Model{Name: config.APIOpenAI, API: config.APIOpenAI})
	}
	m.secrets.Store(c.Secrets)
	byName := map[string]llm.Server{}
	var clients []modelClient
	for _, entry := range append(entries, c.Models...) {
		client, err := m.client(entry)
		if err != nil {
			return nil, fmt.Errorf("the model server %s: %w", entry.Name, err)
		}
		byName[entry.Name] = client
		if !strings.Contains(entry.URL, "${{") { // a secret may have changed
			clients = append(clients, modelClient{entry, client})
		}
	}
	for name, names := range c.Pools {
		members := map[string]llm.Server{}
		for _, member := range names {
			members[member] = byName[member]
		}
		byName[name] = pool.New(members)
	}
	m.clients = clients
	return byName, nil
}

// wantsOpenAI keeps Signoff from contacting OpenAI unless somebody asked for it.
func wantsOpenAI(c *config.Config, defaultModel string) bool {
	onOpenAI := func(model string) bool { return strings.HasPrefix(model, config.APIOpenAI+":") }
	return os.Getenv("OPENAI_API_KEY") != "" || os.Getenv("OPENAI_BASE_URL") != "" || onOpenAI(defaultModel) ||
		slices.ContainsFunc(c.Agents, func(agent *spec.Agent) bool { return slices.ContainsFunc(agent.Models(), onOpenAI) })
}

func (m *modelServers) client(entry config.Model) (llm.Server, error) {
	for _, client := range m.clients {
		if reflect.DeepEqual(client.entry, entry) {
			return client.server, nil
		}
	}
	address, err := m.secrets.Load().Expand(entry.URL)
	if err != nil {
		return nil, err
	}
	options := ollama.Options{
		URL: address, Window: entry.Context, Concurrency: entry.Concurrency, Repairs: entry.Repairs, Params: entry.Params,
	}
	if entry.Key != "" {
		options.Key = func() (string, error) { return m.secrets.Load().Expand(entry.Key) }
	}
	if entry.API == config.APIOpenAI {
		return openai.New(options)
	}
	return ollama.New(options)
}
