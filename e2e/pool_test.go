package e2e

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

func TestAPoolKeepsAThreadOnOneServerAcrossNodes(t *testing.T) {
	var broken [2]atomic.Bool
	server := func(i int) string {
		return llmtest.New(func(llm.Request) llmtest.Turn {
			if broken[i].Load() {
				return llmtest.Turn{Status: http.StatusInternalServerError, Error: "out of memory"}
			}
			return llmtest.Turn{Text: "ab"[i : i+1]}
		}).Ollama(t)
	}
	nodes, _ := cluster(t, rig.New(t, nil).Write("agents/pooled.yaml", "prompt: Answer.\nmodel: gpus:scripted").Write("config.yaml",
		"models:\n  gpus: {pool: [a, b]}\n  a: {api: ollama, url: '"+server(0)+"'}\n  b: {api: ollama, url: '"+server(1)+"', concurrency: 4}\n"), 2)
	first := nodes[0].Ask("pooled", "chat", "Who?")
	again := func(node *rig.Server) string {
		return string(rig.API[rig.Run](node, http.MethodPost, "/threads/"+first.ThreadID+"/messages?wait=1m", rig.JSON("text", "Who?")).Output)
	}
	for i := range 8 {
		equal(t, "the server", again(nodes[i%2]), string(first.Output))
	}
	home := slices.Index([]string{`"a"`, `"b"`}, string(first.Output))
	broken[home].Store(true)
	equal(t, "the server after a failure", again(nodes[1]), []string{`"b"`, `"a"`}[home])
}
