package ollama_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
)

func connect(t testing.TB, url string) *ollama.Server {
	t.Helper()
	server, err := ollama.New(ollama.Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func withTool(params string) llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hi"}}, Tools: []llm.Tool{{Name: "t", Params: json.RawMessage(params)}}}
}

// recorder is a server of one thinking model, which refuses logprobs.
func recorder(t *testing.T) (server *ollama.Server, chats chan map[string]any, shows chan struct{}) {
	chats, shows = make(chan map[string]any, 9), make(chan struct{}, 9)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/show" {
			shows <- struct{}{}
			_, _ = io.WriteString(w, `{"capabilities":["completion","tools","thinking"],"model_info":{"general.architecture":"q","q.context_length":4000}}`)
			return
		}
		var body map[string]any
		_ = json.NewDecoder(r.Body).Decode(&body)
		chats <- body
		if body["logprobs"] == true {
			http.Error(w, `{"error":"logprobs are not supported"}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, `{"done":true}`)
	}))
	t.Cleanup(listener.Close)
	return connect(t, listener.URL), chats, shows
}

func TestPreloadUsesTheOptionsOfRequests(t *testing.T) {
	server, chats, shows := recorder(t)
	_, err := llm.Collect(t.Context(), server.Model("m"), llm.Request{Messages: withTool("").Messages}, nil)
	if err = errors.Join(err, server.Preload(t.Context(), "m")); err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"model": "m", "options": map[string]any{"num_ctx": 4000.0}, "truncate": false, "shift": false, "keep_alive": "30m0s"}
	for range 2 {
		body := <-chats
		if delete(body, "messages"); !reflect.DeepEqual(body, want) {
			t.Errorf("sent %v\nwant %v", body, want)
		}
	}
	if len(shows) != 1 {
		t.Errorf("asked about the model %d times", len(shows))
	}
}

func TestThinkingKeepsTheFormatAndLeavesRoomForTheAnswer(t *testing.T) {
	server, chats, _ := recorder(t)
	req := llm.Request{Messages: withTool("").Messages, Format: json.RawMessage(`{"type":"object"}`), MaxTokens: 20}
	if _, err := llm.Collect(t.Context(), server.Model("m"), req, nil); err != nil {
		t.Fatal(err)
	}
	if body := <-chats; body["think"] != nil || body["format"] == nil || !strings.Contains(fmt.Sprint(body["options"]), "num_predict:1020") {
		t.Errorf("sent %v", body)
	}
}

func TestRefusedLogprobsAreAskedForOnce(t *testing.T) {
	server, chats, _ := recorder(t)
	for range 2 {
		if _, err := llm.Collect(t.Context(), server.Model("m"), withTool(`{}`), nil); err != nil {
			t.Fatal(err)
		}
	}
	if len(chats) != 3 {
		t.Errorf("made %d requests, want 3", len(chats))
	}
}

func TestLargeNumbersAreExactOrRefused(t *testing.T) {
	for _, c := range []struct {
		args, raw string
		fault     bool
	}{
		{`{"id":9007199254740991}`, "", false},
		{`{"id":9007199254740993}`, "", true},
		{`{"id":9007199254740993}`, `t({"id": 9007199254740993})`, false},
		{`{"rows":[{"id":-9223372036854775807}]}`, `[{"id": -9223372036854775807}]`, false},
		{`{"mass":6.02e23}`, `mass=6.02e23`, false},
		{`{"ids":[9007199254740993,9007199254740992]}`, `[9007199254740993, 9007199254740992]`, true},
	} {
		scripted := llmtest.New(llmtest.Sequence(llmtest.Turn{Raw: c.raw, Calls: []llm.Call{llmtest.Call("t", c.args), llmtest.Call("t", `{"id":1}`)}}))
		reply, err := llm.Collect(t.Context(), connect(t, scripted.Ollama(t)).Model("m"), withTool(`{}`), nil)
		if err != nil {
			t.Fatal(err)
		}
		if call := reply.Calls[0]; (call.Fault != "") != c.fault || (!c.fault && string(call.Args) != c.args) || reply.Raw != c.raw || reply.Calls[1].Fault != "" {
			t.Errorf("%s gave %+v", c.args, reply)
		}
	}
}

func TestPullThenChat(t *testing.T) {
	scripted := llmtest.New(llmtest.Sequence())
	scripted.SetInstalled()
	t.Setenv("OLLAMA_HOST", strings.TrimPrefix(scripted.Ollama(t), "http://"))
	server := connect(t, "")
	if err := server.Preload(t.Context(), "m"); !errors.Is(err, llm.ErrNoModel) {
		t.Errorf("before the pull: %v", err)
	}
	var last llm.Progress
	for progress, err := range server.Pull(t.Context(), "m") {
		if err != nil || progress.Done < last.Done {
			t.Fatalf("got %+v, %v after %+v", progress, err, last)
		}
		last = progress
	}
	if want := (llm.Progress{Status: "success", Done: 5000, Total: 5000}); last != want {
		t.Errorf("ended with %+v", last)
	}
	if err := server.Preload(t.Context(), "m"); err != nil || !slices.Equal(scripted.Preloaded(), []string{"m"}) || len(scripted.Requests()) != 0 {
		t.Errorf("after the pull: %v, with %v loaded", err, scripted.Preloaded())
	}
}

func TestPullFailsUnlessItEndsInSuccess(t *testing.T) {
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"status":"pulling manifest"}`)
	}))
	defer broken.Close()
	for url, want := range map[string]string{broken.URL: "ended early", llmtest.New(nil).Ollama(t): "file does not exist"} {
		var failure error
		for _, err := range connect(t, url).Pull(t.Context(), "missing") {
			failure = err
		}
		if !strings.Contains(fmt.Sprint(failure), want) {
			t.Errorf("got %v, want %q", failure, want)
		}
	}
}
