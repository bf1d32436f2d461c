package ollama_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
)

// inProcess answers every request itself, so that none reaches a socket.
type inProcess struct{ http.HandlerFunc }

func (p inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, req)
	return recorder.Result(), nil
}

func TestTheCloudNeedsOnlyItsKeyAndNoOtherServerGetsIt(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("OLLAMA_API_KEY", "cloud-key")
	var seen string
	sockets := http.DefaultTransport
	t.Cleanup(func() { http.DefaultTransport = sockets })
	http.DefaultTransport = inProcess{func(w http.ResponseWriter, r *http.Request) {
		seen = r.URL.Host + " " + r.Host + " " + r.Header.Get("Authorization")
		_, _ = io.WriteString(w, `{"model_info":{"general.architecture":"q","q.context_length":131072}}`)
	}}
	for url, want := range map[string]struct {
		seen   string
		window int
	}{
		"https://ollama.com": {"ollama.com ollama.com Bearer cloud-key", 131072},
		"https://gpu.test":   {"gpu.test gpu.test ", 8192},
	} {
		info, err := connect(t, url).Model("m").Info(t.Context())
		if err != nil || seen != want.seen || info.Window != want.window {
			t.Errorf("%s was sent %q, and gave %+v, %v", url, seen, info, err)
		}
	}
}

func TestThinkingGoesBack(t *testing.T) {
	scripted := llmtest.New(llmtest.Sequence(llmtest.Turn{}))
	req := llm.Request{Messages: []llm.Message{{Role: llm.Assistant, Text: "Ja", Thinking: "Hm"}}}
	_, err := llm.Collect(t.Context(), connect(t, scripted.Ollama(t)).Model("m"), req, nil)
	if seen := scripted.Requests(); err != nil || seen[0].Messages[0].Thinking != "Hm" {
		t.Errorf("it saw %+v, %v", seen, err)
	}
}
