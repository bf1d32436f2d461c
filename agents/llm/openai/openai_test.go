package openai_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/openai"
)

const stop = `{"choices":[{"finish_reason":"stop"}]}`

func listen(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t testing.TB, opts openai.Options) *openai.Server {
	t.Helper()
	server, err := openai.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func stream(w http.ResponseWriter, records ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, record := range records {
		_, _ = fmt.Fprintf(w, ": working\n\ndata: %s\n\n", record)
	}
}

func replay(t *testing.T, records ...string) (llm.Reply, error) {
	url := listen(t, func(w http.ResponseWriter, _ *http.Request) { stream(w, records...) })
	return llm.Collect(t.Context(), connect(t, openai.Options{URL: url}).Model("m"), llm.Request{}, nil)
}

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func calls(list string) string { return delta(`"tool_calls":[` + list + `]`) }

func TestCallsAreAssembled(t *testing.T) {
	for name, c := range map[string]struct {
		records []string
		want    string
	}{
		"interleaved": {[]string{
			calls(`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"n\":"}},{"index":1,"id":"2","function":{"name":"b"}}`),
			calls(`{"index":0,"function":{"arguments":"9007199254740993}"}}`), stop,
		}, `a{"n":9007199254740993} b{}`},
		"no index or id": {[]string{calls(`{"id":"","function":{"name":"a","arguments":"{}"}},{"function":{"name":"a","arguments":"{"}},{"function":{"arguments":"}"}}`), stop}, `a{} a{}`},
		"one index":      {[]string{calls(`{"index":0,"id":"1","function":{"name":"a"}},{"index":0,"id":"2","function":{"name":"b"}}`), stop}, `a{} b{}`},
		"repeated name":  {[]string{calls(`{"index":0,"id":"1","function":{"name":"a","arguments":"{"}},{"index":0,"id":"1","function":{"name":"a","arguments":"}"}}`), stop}, `a{}`},
		"object":         {[]string{calls(`{"function":{"name":"a","arguments":{"z":1,"a":2}}}`), stop}, `a{"z":1,"a":2}`},
		"malformed":      {[]string{calls(`{"function":{"name":"a","arguments":"{\"z\":x}"}},{"function":{"name":"b","arguments":"[1]"}}`), stop}, `a{}! b{}!`},
		"out of tokens":  {[]string{calls(`{"function":{"name":"a"}}`), `{"choices":[{"finish_reason":"length"}]}`}, `a{}!`},
	} {
		reply, err := replay(t, c.records...)
		var got []string
		for _, call := range reply.Calls {
			got = append(got, call.Name+string(call.Args)+strings.Repeat("!", min(1, len(call.Fault))))
		}
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestTextQuirks(t *testing.T) {
	reply, err := replay(t,
		delta(`"reasoning_content":"a","content":null`), delta(`"reasoning":"b","reasoning_content":"b"`),
		`{"error":null,"choices":[{"delta":{"content":"c"}}],"usage":{"prompt_tokens":5,"completion_tokens":1}}`,
		`{"choices":[{"delta":{"content":"d"},"finish_reason":"stop"}],"usage":{"prompt_tokens":5,"completion_tokens":2}}`)
	if err != nil || reply.Thinking != "ab" || reply.Text != "cd" || reply.Usage != (llm.Usage{Input: 5, Output: 2}) {
		t.Errorf("got %+v, %v", reply, err)
	}
	if reply, err = replay(t, delta(`"reasoning_content":"so <tool_call>{}"`), stop); err != nil || reply.Raw != "<tool_call>{}" {
		t.Errorf("a call in the reasoning gave %+v, %v", reply, err)
	}
}

func TestRepliesThatDoNotFinish(t *testing.T) {
	for _, last := range []string{"[DONE]", `{"choices":[{"finish_reason":"content_filter"}]}`, `{"error":"overloaded"}`, `{"choices":`} {
		if reply, err := replay(t, calls(`{"function":{"name":"a"}}`), last); !errors.Is(err, llm.ErrCutOff) || reply.Calls != nil {
			t.Errorf("%s gave %+v, %v", last, reply, err)
		}
	}
}

func TestEchoGoesBackOnlyToItsModel(t *testing.T) {
	bodies := make(chan string, 1)
	server := connect(t, openai.Options{URL: listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		stream(w, delta(`"reasoning_details":[{"data":"r"}]`), calls(`{"function":{"name":"a"},"extra_content":{"sig":"s"}}`), stop)
	})})
	reply, err := llm.Collect(t.Context(), server.Model("m"), llm.Request{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	<-bodies
	for name, want := range map[string]bool{"m": true, "other": false} {
		_, err := llm.Collect(t.Context(), server.Model(name), llm.Request{Messages: []llm.Message{{Role: llm.Assistant, Calls: reply.Calls}}}, nil)
		body := <-bodies
		if err != nil || strings.Contains(body, `"extra_content":{"sig":"s"}`) != want || strings.Contains(body, `"reasoning_details":[{"data":"r"}]`) != want {
			t.Errorf("%s was sent %s, %v", name, body, err)
		}
	}
}

func TestRefusedFieldsAreLearned(t *testing.T) {
	requests := make(chan struct{}, 9)
	model := connect(t, openai.Options{URL: listen(t, func(w http.ResponseWriter, r *http.Request) {
		requests <- struct{}{}
		var body map[string]any
		_ = json.NewDecoder(r.Body).Decode(&body)
		for _, field := range []string{"temperature", "max_tokens", "stream_options"} {
			if body[field] != nil {
				http.Error(w, `{"error":{"message":"Unsupported parameter: '`+field+`'"}}`, http.StatusBadRequest)
				return
			}
		}
		stream(w, delta(fmt.Sprintf(`"content":"%v"`, body["max_completion_tokens"])), stop)
	})}).Model("m")
	for range 2 {
		if reply, err := llm.Collect(t.Context(), model, llm.Request{Exact: true, MaxTokens: 7}, nil); err != nil || reply.Text != "7" {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
	if len(requests) != 5 {
		t.Errorf("made %d requests, want 5", len(requests))
	}
}

func TestEnvironmentReachesOnlyItsOwnURL(t *testing.T) {
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		stream(w, delta(fmt.Sprintf(`"content":"%d"`, strings.Count(fmt.Sprint(r.Header), "private"))), stop)
	})
	t.Setenv("OPENAI_BASE_URL", url)
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"} {
		t.Setenv("OPENAI_"+name, "X: private")
	}
	for configured, want := range map[string]string{url: "0", "": "1"} {
		reply, err := llm.Collect(t.Context(), connect(t, openai.Options{URL: configured}).Model("m"), llm.Request{}, nil)
		if err != nil || reply.Text != want {
			t.Errorf("URL %q was sent %s private values, want %s (%v)", configured, reply.Text, want, err)
		}
	}
}

func TestWindow(t *testing.T) {
	for _, c := range []struct {
		list         string
		stated, want int
	}{
		{`{"data":[{"id":"m","context_length":32000}]}`, 0, 32000},
		{`{"data":[{"id":"m","context_length":32000}]}`, 1000, 1000},
		{`{"data":[{"id":"m:latest","owned_by":"library"}]}`, 0, 4096},
		{`{"data":[{"id":"m","owned_by":"organization_owner"}]}`, 0, 8192},
		{`{"data":[{"id":"m","context_window":32000},{"id":"n","context_window":"long"}]}`, 0, 32000},
		{`{"data":[{"id":"models/m","inputTokenLimit":32000}]}`, 0, 32000},
		{`{"data":[{"id":"m-20251001","max_input_tokens":32000}]}`, 0, 32000},
		{`{"data":[{"id":"a.gguf","owned_by":"llamacpp","meta":{"n_ctx":512}}]}`, 0, 512},
		{`[{"id":"m","max_context_length":32000}]`, 0, 32000},
		{`not here`, 1000, 1000},
		{`not here`, 0, 128_000},
	} {
		url := listen(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, c.list)
		})
		if info, err := connect(t, openai.Options{URL: url, Window: c.stated}).Model("m").Info(t.Context()); err != nil || info.Window != c.want {
			t.Errorf("%+v gave %+v, %v", c, info, err)
		}
	}
}

func FuzzArgumentsAreAlwaysAnObject(f *testing.F) {
	f.Add(`{"index":0,"function":{"name":"a","arguments":"{\"n\":1}"}}`)
	f.Add(`{"function":{"arguments":[1]},"extra_content":null}`)
	f.Fuzz(func(t *testing.T, list string) {
		reply, _ := replay(t, calls(list), stop)
		for _, call := range reply.Calls {
			if !json.Valid(call.Args) || call.Args[0] != '{' {
				t.Errorf("got %s", call.Args)
			}
		}
	})
}

func TestRetryAfterIsObeyedUnlessItIsTooLong(t *testing.T) {
	for pause, wantReply := range map[string]bool{"0": true, "3600": false} {
		var asked atomic.Int64
		url := listen(t, func(w http.ResponseWriter, _ *http.Request) {
			if asked.Add(1) == 1 {
				w.Header().Set("Retry-After", pause)
				http.Error(w, "slow down", http.StatusTooManyRequests)
				return
			}
			stream(w, delta(`"content":"Hi"`), stop)
		})
		reply, err := llm.Collect(t.Context(), connect(t, openai.Options{URL: url}).Model("m"), llm.Request{}, nil)
		if (reply.Text == "Hi") != wantReply || !wantReply && !strings.Contains(fmt.Sprint(err), "slow down") {
			t.Errorf("Retry-After %s: got %q, %v", pause, reply.Text, err)
		}
	}
}

func TestAGatewayPassesOnItsProvidersWords(t *testing.T) {
	_, err := replay(t, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"No\"}"}}}`)
	if !strings.Contains(fmt.Sprint(err), "Provider returned error: No") {
		t.Errorf("got %v", err)
	}
}
