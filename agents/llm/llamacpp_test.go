package llm_test

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ollama/ollama/api"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/openai"
)

// startLlamaServer serves the weights of the test model, which Ollama keeps as a GGUF file.
func startLlamaServer(t *testing.T) string {
	address, name := llmtest.Real(t)
	if _, err := exec.LookPath("llama-server"); err != nil && os.Getenv("CI") == "" {
		t.Skip("llama-server is not installed; make test provides it")
	}
	base, _ := url.Parse(address)
	shown, err := api.NewClient(base, http.DefaultClient).Show(t.Context(), &api.ShowRequest{Model: name})
	if err != nil {
		t.Fatal(err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	weights := regexp.MustCompile(`(?m)^FROM (.+)$`).FindStringSubmatch(shown.Modelfile)[1]
	server := exec.Command("llama-server", "-m", weights, "--alias", "small", "--port", port, "-c", "512", "-np", "1", "-t", "1", "--no-warmup")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get("http://" + free.Addr().String() + "/health"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return "http://" + free.Addr().String() + "/v1"
		}
	}
	t.Fatal("llama-server did not start")
	return ""
}

func TestRealLlamaCpp(t *testing.T) {
	server, err := openai.New(openai.Options{URL: startLlamaServer(t)})
	if err != nil {
		t.Fatal(err)
	}
	if names, err := server.List(t.Context()); err != nil || len(names) != 1 || names[0] != "small" {
		t.Errorf("listed %v, %v", names, err)
	}
	model := server.Model("small")
	if info, err := model.Info(t.Context()); err != nil || info.Window != 512 {
		t.Errorf("the window is %+v, %v", info, err)
	}
	conforms(t, model)
	if _, err := llm.Collect(t.Context(), model, ask(strings.Repeat("one two ", 512)), nil); !errors.Is(err, llm.ErrContextFull) {
		t.Errorf("a prompt past the window gave %v", err)
	}
	req := ask("What is the weather in Oslo?")
	req.Tools, req.MaxTokens = []llm.Tool{{Name: "weather", Params: json.RawMessage(`{"type":"object","properties":{"city":{"type":"string"}}}`)}}, 8
	if reply, err := llm.Collect(t.Context(), model, req, nil); err != nil || reply.Usage.Output == 0 {
		t.Errorf("with a tool it gave %+v, %v", reply, err)
	}
}
