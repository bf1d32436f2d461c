package main

import (
	"testing"

	"signoff/agents/spec"
	"signoff/cmd/web/config"
)

// Making a client sends nothing, so this test reaches no server.
func TestOpenAIIsAServerOnlyIfSomethingNamesIt(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	for line, want := range map[string]bool{"": false, "model: ollama:a": false, "model: openai:a": true, `roles: {reviewer: "openai:a"}`: true} {
		agent := must(spec.ParseAgent("a.yaml", []byte("prompt: x\n"+line)))
		servers := must(new(modelServers).update(&config.Config{Agents: []*spec.Agent{agent}}, ""))
		if got := servers[config.APIOpenAI] != nil; got != want {
			t.Errorf("with %q it is %v", line, got)
		}
	}
}
