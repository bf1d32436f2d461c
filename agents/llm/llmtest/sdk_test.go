package llmtest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"testing"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/option"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"signoff/agents/llm"
	"signoff/agents/llm/anthropic"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/openai"
)

// The official clients are too large for the binary. Here they hold Signoff's requests and the mocks' replies
// to the providers' own definitions.

func thinker() *llmtest.Model {
	return llmtest.New(func(llm.Request) llmtest.Turn {
		calls := []llm.Call{llmtest.Call("find", `{"n":"王"}`)}
		return llmtest.Turn{Thinking: "Hm", Chunks: []string{"Ich ", "suche"}, Calls: calls}
	})
}

// secondRequest is the body that a client sends after a reply with thinking and a call.
func secondRequest(t *testing.T, connect func(openai.Options) (*openai.Server, error), mock string) (body []byte) {
	target, _ := url.Parse(mock)
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ = io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer recorder.Close()
	server, err := connect(openai.Options{URL: recorder.URL})
	if err != nil {
		t.Fatal(err)
	}
	// The official types sort a schema's keys.
	params := json.RawMessage(`{"properties":{"n":{"type":"string"}},"required":["n"],"type":"object"}`)
	req := llm.Request{
		Messages: []llm.Message{{Role: llm.System, Text: "Sei knapp."}, {Role: llm.User, Text: "Finde ihn"}},
		Tools:    []llm.Tool{{Name: "find", Description: "Finds.", Params: params}},
		Format:   params, MaxTokens: 99, Exact: true,
	}
	for range 2 {
		reply, err := llm.Collect(llm.WithAffinity(t.Context(), "thread"), server.Model("m"), req, nil)
		if err != nil {
			t.Fatal(err)
		}
		reply.Calls[0].ID = "c1"
		req.Messages = append(req.Messages,
			llm.Message{Role: llm.Assistant, Text: reply.Text, Calls: reply.Calls, Echo: reply.Echo},
			llm.Message{Role: llm.Result, CallID: "c1", Text: "none"})
	}
	return body
}

// throughTypes decodes body into an official type, which keeps only the fields that it defines, and checks that
// nothing was lost.
func throughTypes[T any](t *testing.T, body []byte) (params T) {
	var sent, kept map[string]any
	if err := json.Unmarshal(body, &params); err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(params)
	if err != nil || json.Unmarshal(body, &sent) != nil || json.Unmarshal(encoded, &kept) != nil {
		t.Fatal(err)
	}
	delete(sent, "stream")
	if !reflect.DeepEqual(sent, kept) {
		t.Errorf("Signoff sent\n%s\nof which the official types keep\n%s", body, encoded)
	}
	return params
}

func TestAnthropicsLibraryAgrees(t *testing.T) {
	mock := thinker().Anthropic(t)
	params := throughTypes[anthropicsdk.MessageNewParams](t, secondRequest(t, anthropic.New, mock))
	service := anthropicsdk.NewMessageService(anthropicoption.WithBaseURL(mock))
	stream := service.NewStreaming(t.Context(), params)
	var message anthropicsdk.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	var got string
	for _, block := range message.Content {
		got += fmt.Sprint(block.Type, ":", block.Thinking, block.Text, block.Name, string(block.Input), " ")
	}
	const want = `thinking:Hm text:Ich suche tool_use:find{"n":"王"} `
	if stream.Err() != nil || got != want || message.StopReason != "tool_use" ||
		message.Usage.CacheReadInputTokens != 4 {
		t.Errorf("got %s, %s, %v", got, message.RawJSON(), stream.Err())
	}
}

func TestOpenAIsLibraryAgrees(t *testing.T) {
	mock := thinker().Responses(t)
	params := throughTypes[responses.ResponseNewParams](t, secondRequest(t, openai.NewResponses, mock))
	service := responses.NewResponseService(openaioption.WithBaseURL(mock))
	stream := service.NewStreaming(t.Context(), params)
	var response responses.Response
	for stream.Next() {
		if stream.Current().AsAny() == nil {
			t.Errorf("the library knows no event %s", stream.Current().Type)
		}
		response = stream.Current().Response
	}
	if stream.Err() != nil || response.OutputText() != "Ich suche" ||
		response.Usage.InputTokensDetails.CachedTokens != 4 {
		t.Fatalf("got %s, %v", response.RawJSON(), stream.Err())
	}
	if call := response.Output[2].AsFunctionCall(); call.Name+call.Arguments != `find{"n":"王"}` {
		t.Errorf("got %s", call.RawJSON())
	}
}
