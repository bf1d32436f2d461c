package openai_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/openai"
)

const completed = `{"type":"response.completed","response":{}}`

func done(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

// responder answers with these records, and passes on each request's body.
func responder(t *testing.T, records ...string) (llm.Model, chan string) {
	bodies := make(chan string, 9)
	server, err := openai.NewResponses(openai.Options{URL: listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		stream(w, records...)
	})})
	if err != nil {
		t.Fatal(err)
	}
	return server.Model("m"), bodies
}

func TestAResponseIsNotStoredAndKeepsItsPhase(t *testing.T) {
	model, bodies := responder(t,
		done(`{"type":"reasoning","id":"rs_unstored"}`), done(`{"type":"message","phase":"commentary"}`), completed)
	reply, err := llm.Collect(t.Context(), model, llm.Request{}, nil)
	<-bodies
	said := llm.Message{Role: llm.Assistant, Text: "Moment.", Echo: reply.Echo}
	_, again := llm.Collect(t.Context(), model, llm.Request{Messages: []llm.Message{said}}, nil)
	body := <-bodies
	if errors.Join(err, again) != nil || !strings.Contains(body, `"phase":"commentary"`) ||
		!strings.Contains(body, `"store":false`) || strings.Contains(body, "rs_unstored") {
		t.Errorf("it was sent %s, %v, %v", body, err, again)
	}
}

func TestResponsesThatDoNotFinish(t *testing.T) {
	const filtered = `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`
	for last, want := range map[string]error{
		filtered: llm.ErrCutOff,
		`{"type":"error","error":{"message":"Your input exceeds the context window"}}`: llm.ErrContextFull,
		`{"type":"response.output_text.delta","delta":1}`:                              llm.ErrCutOff,
	} {
		model, _ := responder(t, done(`{"type":"function_call","name":"a","arguments":"{}"}`), last)
		reply, err := llm.Collect(t.Context(), model, llm.Request{}, nil)
		if !errors.Is(err, want) || reply.Calls != nil {
			t.Errorf("%s gave %+v, %v", last, reply, err)
		}
	}
}

func FuzzAResponsesArgumentsAreAlwaysAnObject(f *testing.F) {
	f.Add(done(`{"type":"function_call","arguments":"[1]"}`))
	f.Add(`{"type":"response.output_item.done"}`)
	f.Fuzz(func(t *testing.T, record string) {
		model, _ := responder(t, record, completed)
		reply, _ := llm.Collect(t.Context(), model, llm.Request{}, nil)
		for _, call := range reply.Calls {
			if !json.Valid(call.Args) || call.Args[0] != '{' {
				t.Errorf("got %s", call.Args)
			}
		}
	})
}
