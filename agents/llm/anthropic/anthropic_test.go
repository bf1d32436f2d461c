package anthropic_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/anthropic"
)

// replay is a server that answers with these records, and passes on each request's path, key and body.
func replay(t *testing.T, records ...string) (url string, requests chan string) {
	requests = make(chan string, 9)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r.URL.Path + " key=" + r.Header.Get("X-Api-Key") + " " + string(body)
		for _, record := range records {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", record)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func ask(t *testing.T, url string, messages ...llm.Message) (llm.Reply, error) {
	server, err := anthropic.New(anthropic.Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return llm.Collect(t.Context(), server.Model("m"), llm.Request{Messages: messages}, nil)
}

func start(index int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, block)
}

func stop(reason string) string {
	return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"}}`
}

const call = `{"type":"tool_use","name":"a","input":{}}`

func TestTheEnvironmentReachesOnlyItsOwnURL(t *testing.T) {
	url, requests := replay(t, stop("end_turn"))
	t.Setenv("ANTHROPIC_BASE_URL", url)
	t.Setenv("ANTHROPIC_API_KEY", "private")
	for configured, want := range map[string]string{"": "private", url: "", url + "/v1/": ""} {
		_, err := ask(t, configured)
		if got := <-requests; err != nil || !strings.HasPrefix(got, "/v1/messages key="+want+" ") {
			t.Errorf("the URL %q was sent %s, %v", configured, got, err)
		}
	}
}

func TestThinkingGoesBackInItsPlace(t *testing.T) {
	url, requests := replay(t,
		start(0, `{"type":"redacted_thinking","data":"r"}`), start(1, call),
		start(2, `{"type":"thinking","thinking":"","signature":"s"}`), start(3, call), stop("tool_use"))
	reply, err := ask(t, url)
	if err != nil {
		t.Fatal(err)
	}
	<-requests
	const first = "redacted_thinking tool_use"
	for calls, want := range []string{"", first, first + " thinking tool_use"} {
		_, err := ask(t, url, llm.Message{Role: llm.Assistant, Calls: reply.Calls[:calls], Echo: reply.Echo})
		var body struct {
			Messages []struct{ Content []struct{ Type string } }
		}
		sent := <-requests
		err = errors.Join(err, json.Unmarshal([]byte(sent[strings.Index(sent, "{"):]), &body))
		var got []string
		for _, message := range body.Messages {
			for _, block := range message.Content {
				got = append(got, block.Type)
			}
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("with %d calls it was sent %s, %v", calls, sent, err)
		}
	}
}

func TestACallThatDidNotFinishDoesNotRun(t *testing.T) {
	for _, last := range []string{stop("max_tokens"), stop("refusal"), `{"type":"message_stop"}`, `{"type":`} {
		url, _ := replay(t, start(0, call), last)
		if reply, err := ask(t, url); !errors.Is(err, llm.ErrCutOff) && reply.Calls[0].Fault == "" {
			t.Errorf("%s gave %+v, %v", last, reply, err)
		}
	}
}

func FuzzArgumentsAreAlwaysAnObject(f *testing.F) {
	f.Add(`{"type":"content_block_delta","index":0,"delta":{"partial_json":"[1]"}}`)
	f.Add(`{"type":"content_block_delta","index":7,"usage":null}`)
	f.Fuzz(func(t *testing.T, record string) {
		url, _ := replay(t, start(0, call), record, stop("tool_use"))
		reply, _ := ask(t, url)
		for _, call := range reply.Calls {
			if !json.Valid(call.Args) || call.Args[0] != '{' {
				t.Errorf("got %s", call.Args)
			}
		}
	})
}
