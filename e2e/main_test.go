// Package e2e tests the real binary: through its API, its command line and Chromium.
package e2e

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// withScale gives the agent ops a tool that notes each call in workspace/calls,
// and then runs for as long as workspace/hold exists.
func withScale(s *rig.Server) *rig.Server {
	return s.Write("config.yaml", `
tools:
  scale:
    description: Set a replica count.
    params: {replicas: {type: integer}}
    command: [sh, -c, 'echo "$0" >> calls; while [ -e hold ]; do sleep 0.05; done', "${{ args.replicas }}"]
policy:
  - {tool: scale, when: "args.replicas == 0", action: deny}
`).Write("agents/ops.yaml", "prompt: You size services.\ntools: [scale]\n")
}

func scale(replicas int) llm.Call {
	return llmtest.Call("scale", fmt.Sprintf(`{"replicas":%d}`, replicas))
}

func scaleCalls(s *rig.Server) string {
	return strings.Join(strings.Fields(s.Read("workspace/calls")), " ")
}

func says(text string) llmtest.Script {
	return func(llm.Request) llmtest.Turn { return llmtest.Turn{Text: text} }
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%.3000s", part, text)
		}
	}
}
