package llm_test

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
)

// These tests hold whatever the model says.

func TestRealModel(t *testing.T) {
	url, name := llmtest.Real(t)
	eachProvider(t, func(t *testing.T, p provider) {
		server := p.at(t, ollama.Options{URL: url + p.path})
		if names, err := server.List(t.Context()); err != nil || !slices.Contains(names, name) {
			t.Errorf("listed %v, %v", names, err)
		}
		if _, err := llm.Collect(t.Context(), server.Model("absent"), ask("hi"), nil); !errors.Is(err, llm.ErrNoModel) {
			t.Errorf("an absent model gave %v", err)
		}

		switch path.Base(t.Name()) {
		case "anthropic": // Ollama takes no format in that API
		case "openai-responses": // whose limits start at 16 tokens
			answersByFormat(t, server.Model(name))
		default:
			conforms(t, server.Model(name))
		}
		takesAResult(t, server.Model(name))
	})
}

func takesAResult(t *testing.T, model llm.Model) {
	req := answered(job("Find Zoë."), llm.Reply{End: llm.End{Calls: calling.Calls[:1]}})
	req.MaxTokens = 32
	reply, err := llm.Collect(t.Context(), model, req, nil)
	if err != nil || reply.Usage.Input == 0 || reply.Usage.Output == 0 {
		t.Errorf("after a result it gave %+v, %v", reply, err)
	}
}

func answersByFormat(t *testing.T, model llm.Model) llm.Request {
	req := ask("Pick a colour.")
	req.Format, req.MaxTokens = json.RawMessage(`{"type":"object","properties":{"colour":{"enum":["red","blue"]}},"required":["colour"],"additionalProperties":false}`), 64
	reply, err := llm.Collect(t.Context(), model, req, nil)
	var answer struct{ Colour string }
	if err != nil || json.Unmarshal([]byte(reply.Text), &answer) != nil || (answer.Colour != "red" && answer.Colour != "blue") {
		t.Errorf("a typed answer gave %+v, %v", reply, err)
	}
	return req
}

func conforms(t *testing.T, model llm.Model) {
	req := answersByFormat(t, model)
	req.MaxTokens = 2
	reply, err := llm.Collect(t.Context(), model, req, nil)
	if err != nil || !reply.Truncated || reply.Usage.Input == 0 || reply.Usage.Output != 2 {
		t.Errorf("a capped answer gave %+v, %v", reply, err)
	}
}

func realOllama(t *testing.T) (*ollama.Server, string) {
	url, name := llmtest.Real(t)
	server, err := ollama.New(ollama.Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return server, name
}

func TestRealOllamaNeverTrimsAThread(t *testing.T) {
	server, name := realOllama(t)
	info, err := server.Model(name).Info(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	req := ask(strings.Repeat("one two ", info.Window))
	req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Text: "Yes."}, llm.Message{Role: llm.User, Text: "Go on."})
	if _, err := llm.Collect(t.Context(), server.Model(name), req, nil); !errors.Is(err, llm.ErrContextFull) {
		t.Errorf("got %v", err)
	}
}

func TestRealOllamaShowsTheRawReply(t *testing.T) {
	server, name := realOllama(t)
	if err := server.Preload(t.Context(), name); err != nil {
		t.Fatal(err)
	}
	req := ask("What is the weather in Oslo?")
	req.Tools = []llm.Tool{{Name: "weather", Params: json.RawMessage(`{"type":"object","properties":{"city":{"type":"string","minLength":1},"more":true}}`)}}
	req.Format, req.MaxTokens = json.RawMessage(`{"enum":["sun","rain"]}`), 16
	reply, err := llm.Collect(t.Context(), server.Model(name), req, nil)
	if err != nil || reply.Raw == "" || strings.TrimSpace(reply.Raw) != strings.TrimSpace(reply.Text) {
		t.Errorf("got %+v, %v", reply, err)
	}
}
