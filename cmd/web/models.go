package main

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"signoff/agents/llm"
	"signoff/agents/llm/anthropic"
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
	for _, hosted := range []string{config.APIOpenAI, config.APIAnthropic} {
		if isWanted(hosted, c, defaultModel) {
			entries = append(entries, config.Model{Name: hosted, API: hosted})
		}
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

// isWanted keeps Signoff from contacting a hosted provider unless somebody asked for it.
func isWanted(server string, c *config.Config, defaultModel string) bool {
	isOn := func(model string) bool { return strings.HasPrefix(model, server+":") }
	prefix := strings.ToUpper(server)
	return os.Getenv(prefix+"_API_KEY") != "" || os.Getenv(prefix+"_BASE_URL") != "" || isOn(defaultModel) ||
		slices.ContainsFunc(c.Agents, func(agent *spec.Agent) bool { return slices.ContainsFunc(agent.Models(), isOn) })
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
		URL: address, Window: entry.Context, Concurrency: entry.Concurrency,
		Repairs: entry.Repairs, Params: entry.Params,
	}
	if entry.Key != "" {
		options.Key = func() (string, error) { return m.secrets.Load().Expand(entry.Key) }
	}
	switch entry.API {
	case config.APIOpenAI:
		return openai.New(options)
	case config.APIResponses:
		return openai.NewResponses(options)
	case config.APIAnthropic:
		return anthropic.New(options)
	default:
		return ollama.New(options)
	}
}
