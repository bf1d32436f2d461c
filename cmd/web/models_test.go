package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"signoff/agents/spec"
	"signoff/cmd/web/config"
)

// Making a client sends nothing, so this test reaches no server.
func TestAHostedProviderIsAServerOnlyIfSomethingNamesIt(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"} {
		t.Setenv(name, "")
	}
	for line, want := range map[string]string{
		"": "ollama", "model: ollama:a": "ollama", "model: openai:a": "ollama openai",
		`roles: {reviewer: "anthropic:a"}`: "anthropic ollama",
	} {
		agent := must(spec.ParseAgent("a.yaml", []byte("prompt: x\n"+line)))
		servers := must(new(modelServers).update(&config.Config{Agents: []*spec.Agent{agent}}, ""))
		if got := strings.Join(slices.Sorted(maps.Keys(servers)), " "); got != want {
			t.Errorf("with %q they are %v", line, got)
		}
	}
}
