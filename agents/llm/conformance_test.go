package llm_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/anthropic"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
	"signoff/agents/llm/openai"
)

// provider is one way to reach a scripted model.
type provider struct {
	serve   func(*llmtest.Model, testing.TB) string
	connect func(ollama.Options) (llm.Server, error)
	// path leads from an Ollama's URL to this API.
	path string
}

func (p provider) at(t *testing.T, opts ollama.Options) llm.Server {
	t.Helper()
	server, err := p.connect(opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func (p provider) model(t *testing.T, scripted *llmtest.Model, opts ollama.Options) llm.Model {
	t.Helper()
	opts.URL = p.serve(scripted, t)
	return p.at(t, opts).Model(llmtest.Name)
}

// apis are by the name that the configuration has for them.
func apis() map[string]provider {
	type options = ollama.Options
	return map[string]provider{
		"ollama": {(*llmtest.Model).Ollama, func(o options) (llm.Server, error) { return ollama.New(o) }, ""},
		"openai": {(*llmtest.Model).OpenAI, func(o options) (llm.Server, error) { return openai.New(o) }, "/v1"},
		"openai-responses": {
			(*llmtest.Model).Responses, func(o options) (llm.Server, error) { return openai.NewResponses(o) }, "/v1",
		},
		"anthropic": {(*llmtest.Model).Anthropic, func(o options) (llm.Server, error) { return anthropic.New(o) }, ""},
	}
}

func eachProvider(t *testing.T, test func(*testing.T, provider)) {
	for name, p := range apis() {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

func isAnthropic(t *testing.T) bool { return strings.HasSuffix(t.Name(), "/anthropic") }

// eachModel also runs test in process, which holds llmtest to the same contract.
func eachModel(t *testing.T, test func(*testing.T, func(*llmtest.Model) llm.Model)) {
	t.Run("in process", func(t *testing.T) { test(t, func(m *llmtest.Model) llm.Model { return m }) })
	eachProvider(t, func(t *testing.T, p provider) {
		test(t, func(m *llmtest.Model) llm.Model { return p.model(t, m, ollama.Options{}) })
	})
}

func ask(text string) llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: text}}}
}

func always(turn llmtest.Turn) *llmtest.Model {
	return llmtest.New(func(llm.Request) llmtest.Turn { return turn })
}

func TestRequestAndReplyArriveWhole(t *testing.T) {
	req := llm.Request{
		Messages: []llm.Message{
			{Role: llm.System, Text: "Be brief."},
			{Role: llm.User, Text: "Zoë's <b>row</b>\n"},
			{Role: llm.Assistant, Calls: []llm.Call{{ID: "c1", Name: "find", Args: json.RawMessage(`{"z":9007199254740993,"a":"x"}`)}}},
			{Role: llm.Result, CallID: "c1", Tool: "find", Text: "none"},
		},
		Tools:     []llm.Tool{{Name: "find", Description: "Finds.", Params: json.RawMessage(`{"type":"object","required":["z"],"properties":{"z":{"type":"integer"},"a":{"type":"string"}}}`)}},
		Format:    json.RawMessage(`{"type":"object"}`),
		MaxTokens: 50,
		Exact:     true,
	}
	calls := []llm.Call{llmtest.Call("find", `{"z":1,"a":"é"}`), llmtest.Call("find", `{}`)}
	want := llm.Reply{Text: "one two", Thinking: "hm", End: llm.End{Calls: calls, Truncated: true, Usage: llm.Usage{Input: 4, Output: 4}}}

	eachModel(t, func(t *testing.T, reach func(*llmtest.Model) llm.Model) {
		scripted := always(llmtest.Turn{Thinking: "hm", Chunks: []string{"one", " two"}, Calls: calls, Truncated: true})
		got, err := llm.Collect(t.Context(), reach(scripted), req, nil)
		got.Echo = nil
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v\nwant %+v", got, err, want)
		}
		if seen := scripted.Requests(); !reflect.DeepEqual(seen, []llm.Request{req}) {
			t.Errorf("the model saw %+v\nwant %+v", seen, req)
		}
	})
}

func TestAnyTextSurvivesAnyChunking(t *testing.T) {
	pieces := []string{"\n", "\r\n", "\n\n", "data: ", "[DONE]", `"`, `\`, "王", "🙂", " ", "\x00", `{"error":"x"}`}
	eachModel(t, func(t *testing.T, reach func(*llmtest.Model) llm.Model) {
		random := rand.New(rand.NewPCG(1, 2))
		chunks := make([]string, 300)
		for i := range chunks {
			for range random.IntN(4) {
				chunks[i] += pieces[random.IntN(len(pieces))]
			}
		}
		got, err := llm.Collect(t.Context(), reach(always(llmtest.Turn{Chunks: chunks})), ask("hi"), nil)
		if want := strings.Join(chunks, ""); err != nil || got.Text != want {
			t.Errorf("got %q, %v\nwant %q", got.Text, err, want)
		}
	})
}

func TestFailuresKeepTheTextAndNoCall(t *testing.T) {
	calls := []llm.Call{llmtest.Call("delete", `{}`)}
	cases := []struct {
		turn llmtest.Turn
		want error
	}{
		{llmtest.Turn{Text: "half", Calls: calls, CutOff: true}, llm.ErrCutOff},
		{llmtest.Turn{Text: "half", Calls: calls, Error: "the runner stopped"}, llm.ErrCutOff},
		{llmtest.Turn{Status: http.StatusBadRequest, Error: "the input length exceeds the context length"}, llm.ErrContextFull},
		{llmtest.Turn{Status: http.StatusBadRequest, Error: "x does not support tools"}, llm.ErrNoTools},
		{llmtest.Turn{Status: http.StatusNotFound, Error: "model 'x' not found"}, llm.ErrNoModel},
		{llmtest.Turn{Status: http.StatusBadGateway}, llm.ErrUnreachable},
		{llmtest.Turn{Status: http.StatusInternalServerError, Error: "out of memory"}, nil},
	}
	eachModel(t, func(t *testing.T, reach func(*llmtest.Model) llm.Model) {
		for _, c := range cases {
			scripted := always(c.turn)
			got, err := llm.Collect(t.Context(), reach(scripted), ask("hi"), nil)
			if err == nil || (c.want != nil && !errors.Is(err, c.want)) || !strings.Contains(err.Error(), c.turn.Error) {
				t.Errorf("%+v gave %v, want %v", c.turn, err, c.want)
			}
			if got.Text != c.turn.Text || got.Calls != nil || len(scripted.Requests()) != 1 {
				t.Errorf("%+v left %+v after %d requests", c.turn, got, len(scripted.Requests()))
			}
		}
	})
}

func TestSequenceFailsPastItsEnd(t *testing.T) {
	model := llmtest.New(llmtest.Sequence(llmtest.Turn{Text: "only"}))
	first, _ := llm.Collect(t.Context(), model, ask("1"), nil)
	if _, err := llm.Collect(t.Context(), model, ask("2"), nil); first.Text != "only" || err == nil {
		t.Errorf("got %q, then %v", first.Text, err)
	}
}

func TestCancellingKeepsThePartialText(t *testing.T) {
	eachModel(t, func(t *testing.T, reach func(*llmtest.Model) llm.Model) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		turn, closed := stallAfter("so far")
		got, err := llm.Collect(ctx, reach(always(turn)), ask("hi"), func(llm.Chunk) { cancel() })
		if got.Text != "so far" || !errors.Is(err, context.Canceled) {
			t.Errorf("got %q, %v", got.Text, err)
		}
		<-closed
	})
}

// stallAfter is a turn that says text and then waits for its connection to close.
func stallAfter(text string) (turn llmtest.Turn, closed <-chan struct{}) {
	done := make(chan struct{})
	return llmtest.Turn{Text: text, Pause: func(ctx context.Context, chunk int) {
		if chunk == 1 {
			<-ctx.Done()
			close(done)
		}
	}}, done
}

func TestListAndInfo(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		scripted := always(llmtest.Turn{Text: "hi"})
		scripted.Window = 2048
		scripted.SetInstalled("a", "b", "nomic-embed-text")
		server := p.at(t, ollama.Options{URL: p.serve(scripted, t)})

		if names, err := server.List(t.Context()); err != nil || !slices.Equal(names, []string{"a", "b"}) {
			t.Errorf("listed %v, %v", names, err)
		}
		info, err := server.Model("a").Info(t.Context())
		if err != nil || info.Window != 2048 || !info.Tools || info.Local == isAnthropic(t) {
			t.Errorf("got %+v, %v", info, err)
		}
		_, err = llm.Collect(t.Context(), server.Model("c"), ask("hi"), nil)
		if !errors.Is(err, llm.ErrNoModel) || !strings.Contains(fmt.Sprint(err), server.Address()) {
			t.Errorf("an absent model gave %v", err)
		}
	})
}

func TestModelWithoutTools(t *testing.T) {
	eachModel(t, func(t *testing.T, reach func(*llmtest.Model) llm.Model) {
		scripted := always(llmtest.Turn{Text: "hi"})
		scripted.NoTools = true
		model, req := reach(scripted), ask("hi")
		req.Tools = []llm.Tool{{Name: "find"}}
		if _, err := llm.Collect(t.Context(), model, req, nil); !errors.Is(err, llm.ErrNoTools) {
			t.Errorf("got %v", err)
		}
		if info, err := model.Info(t.Context()); err != nil || info.Tools {
			t.Errorf("got %+v, %v", info, err)
		}
	})
}

func TestSmallModelsGetRepairsUnlessTheOperatorChose(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for _, small := range []bool{true, false} {
			for _, chosen := range []*bool{nil, new(true), new(false)} {
				scripted := always(llmtest.Turn{})
				scripted.Small = small
				info, err := p.model(t, scripted, ollama.Options{Repairs: chosen}).Info(t.Context())
				want := small && !isAnthropic(t) // whose list has no sizes
				if err != nil || info.Small != want || info.Repairs != *cmp.Or(chosen, &want) {
					t.Errorf("small %t, chosen %v gave %+v, %v", small, chosen, info, err)
				}
			}
		}
	})
}

func TestParamsAreLaidOverTheRequest(t *testing.T) {
	params := map[string]any{"temperature": nil, "options": map[string]any{"temperature": nil}}
	eachProvider(t, func(t *testing.T, p provider) {
		scripted, req := always(llmtest.Turn{}), ask("hi")
		req.Exact, req.MaxTokens = true, 50
		_, err := llm.Collect(t.Context(), p.model(t, scripted, ollama.Options{Params: params}), req, nil)
		if seen := scripted.Requests(); err != nil || seen[0].Exact || seen[0].MaxTokens != 50 {
			t.Errorf("the model saw %+v, %v", seen, err)
		}
	})
}

func TestCallsAreDraftedBeforeTheReplyEnds(t *testing.T) {
	const want = `{"name": "find", "arguments": {"name":"Zoë"}` + "\n" + `{"name": "find", "arguments": {"name":"王"}`
	eachModel(t, func(t *testing.T, reach func(*llmtest.Model) llm.Model) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		scripted := always(llmtest.Turn{Calls: calling.Calls, Drafted: func(ctx context.Context) { <-ctx.Done() }})
		var draft string
		reply, _ := llm.Collect(ctx, reach(scripted), job("Finde beide"), func(chunk llm.Chunk) {
			draft += chunk.Draft
			if strings.HasSuffix(draft, `王"}`) {
				cancel()
			}
		})
		if strings.TrimSpace(draft) != want || reply.Calls != nil {
			t.Errorf("got %q and %+v", draft, reply)
		}
	})
}

func TestExactIsNotForcedOnModelsThatAdviseAgainstIt(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for name, want := range map[string]bool{
			"qwen3:8b": false, "Qwen/Qwen3-Coder-30B": false, "gemini-3-pro": false, "deepseek-r1": false,
			"qwen2.5:3b": true, "llama3.1:8b": true, "smollm3:3b": true,
		} {
			scripted := always(llmtest.Turn{})
			model := p.at(t, ollama.Options{URL: p.serve(scripted, t)}).Model(name)
			_, err := llm.Collect(t.Context(), model, job("hi"), nil)
			if seen := scripted.Requests(); err != nil || seen[0].Exact != want {
				t.Errorf("%s saw %+v, %v", name, seen, err)
			}
		}
	})
}
