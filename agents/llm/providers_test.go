package llm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
)

// hosted is a scripted model behind the mock of one provider.
type hosted struct {
	*testing.T
	llmtest.Provider
	scripted *llmtest.Model
	model    llm.Model
}

func host(t *testing.T, p llmtest.Provider, scripted *llmtest.Model, opts ollama.Options) hosted {
	opts.URL = p.Serve(t, scripted)
	opts.Key = func() (string, error) { return "sk-test", nil }
	return hosted{t, p, scripted, apis()[p.API].at(t, opts).Model(llmtest.Name)}
}

func mockOf(name string) llmtest.Provider {
	all := llmtest.Providers()
	return all[slices.IndexFunc(all, func(p llmtest.Provider) bool { return p.Name == name })]
}

func eachHosted(t *testing.T, turn llmtest.Turn, test func(hosted)) {
	for _, p := range llmtest.Providers() {
		t.Run(p.Name, func(t *testing.T) { test(host(t, p, always(turn), ollama.Options{})) })
	}
}

// ask gives the reply, and the request as the script saw it.
func (h hosted) ask(req llm.Request) (llm.Reply, llm.Request) {
	h.Helper()
	reply, err := llm.Collect(h.Context(), h.model, req, nil)
	if err != nil {
		h.Fatalf("%v\nafter the refusals %q", err, h.scripted.Refusals())
	}
	seen := h.scripted.Requests()
	return reply, seen[len(seen)-1]
}

// askTwice also checks that the model refuses nothing the second time.
func (h hosted) askTwice(req llm.Request) (llm.Reply, llm.Request) {
	h.Helper()
	h.ask(req)
	refused := len(h.scripted.Refusals())
	reply, seen := h.ask(req)
	if again := h.scripted.Refusals()[refused:]; len(again) > 0 {
		h.Errorf("it was refused again: %q", again)
	}
	return reply, seen
}

func tool(name, params string) llm.Tool {
	return llm.Tool{Name: name, Description: "Does it.", Params: json.RawMessage(params)}
}

var find = tool("find", `{"type":"object","properties":{"name":{"type":"string"}}}`)

func job(text string) llm.Request {
	return llm.Request{Tools: []llm.Tool{find}, Exact: true, Messages: []llm.Message{
		{Role: llm.System, Text: "Sei knapp."}, {Role: llm.User, Text: text},
	}}
}

// answered adds a reply to req, with a result for each of its calls, as the engine does.
func answered(req llm.Request, reply llm.Reply) llm.Request {
	said := llm.Message{Role: llm.Assistant, Text: reply.Text, Thinking: reply.Thinking, Echo: reply.Echo}
	var results []llm.Message
	for i, call := range reply.Calls {
		call.ID = fmt.Sprintf("step[%d].call%d", len(req.Messages), i)
		said.Calls = append(said.Calls, call)
		results = append(results, llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: "没有"})
	}
	req.Messages = slices.Concat(req.Messages, []llm.Message{said}, results)
	return req
}

func thinking(req llm.Request) (all string) {
	for _, message := range req.Messages {
		all += message.Thinking
	}
	return all
}

var calling = llmtest.Turn{Thinking: "Hm.", Text: "Ich suche.", Calls: []llm.Call{
	llmtest.Call("find", `{"name":"Zoë"}`), llmtest.Call("find", `{"name":"王"}`),
}}

func TestHelloOnEveryProvider(t *testing.T) {
	eachHosted(t, llmtest.Turn{Text: "Hallo"}, func(h hosted) {
		req := job("Hallo")
		req.MaxTokens = 200
		if reply, seen := h.askTwice(req); reply.Text != "Hallo" || len(seen.Tools) != 1 || seen.MaxTokens != 200 {
			h.Errorf("got %+v for %+v", reply, seen)
		}
	})
}

func TestThinkingGoesBackWhereItIsWanted(t *testing.T) {
	eachHosted(t, calling, func(h hosted) {
		req := job("Finde beide")
		for round := range 3 {
			reply, seen := h.ask(req)
			want := ""
			if h.ReturnsThinking {
				want = strings.Repeat("Hm.", round)
			}
			if thinking(seen) != want || reply.Thinking != "Hm." || reply.Text != calling.Text ||
				len(reply.Calls) != 2 {
				h.Fatalf("round %d gave %+v for %+v", round, reply, seen)
			}
			req = answered(req, reply)
		}
		if refusals := strings.Join(h.scripted.Refusals(), "\n"); strings.Contains(refusals, "reasoning_content") ||
			strings.Contains(refusals, "signature") {
			h.Errorf("its own replies were refused: %s", refusals)
		}
	})
}

func TestAThreadMovesBetweenProviders(t *testing.T) {
	for _, from := range []string{"Anthropic", "OpenAI Responses", "Gemini 3", "DeepSeek"} {
		t.Run("from "+from, func(t *testing.T) {
			reply, _ := host(t, mockOf(from), always(calling), ollama.Options{}).ask(job("Finde beide"))
			eachHosted(t, llmtest.Turn{Text: "Fertig"}, func(h hosted) {
				if _, seen := h.askTwice(answered(job("Finde beide"), reply)); len(seen.Messages) != 5 {
					h.Errorf("it saw %+v", seen)
				}
			})
		})
	}
}

func TestANoteAfterARejectionIsTheUsers(t *testing.T) {
	eachHosted(t, llmtest.Turn{Text: "D'accord"}, func(h hosted) {
		req := answered(job("Trouve-la"), llm.Reply{End: llm.End{Calls: calling.Calls}})
		note := llm.Message{Role: llm.User, Text: "Non, cherche Léa"}
		req.Messages = append(req.Messages, note)
		_, seen := h.askTwice(req)
		if last := seen.Messages[len(seen.Messages)-1]; last.Role != note.Role || last.Text != note.Text {
			h.Errorf("it saw %+v", seen)
		}
	})
}

func TestAnUntidyHistoryIsAccepted(t *testing.T) {
	eachHosted(t, llmtest.Turn{Text: "Ja"}, func(h hosted) {
		req := job("Los")
		for _, name := range []string{"made up.tool", "find"} {
			req.Messages = append(req.Messages,
				llm.Message{Role: llm.Assistant, Calls: []llm.Call{{ID: "draft0001", Name: name, Args: []byte("{}")}}},
				llm.Message{Role: llm.Result, CallID: "draft0001", Tool: name})
		}
		req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant}, llm.Message{Role: llm.User, Text: "Und?"})
		_, seen := h.askTwice(req)
		if seen.Messages[3].Tool != "made_up_tool" || seen.Messages[5].Tool != "find" {
			h.Errorf("the results lost their calls: %+v", seen)
		}
	})
}

func TestThinkingThatIsNoLongerValidIsLeftOut(t *testing.T) {
	t.Run("after a changed prefix", func(t *testing.T) {
		h := host(t, mockOf("Anthropic"), always(calling), ollama.Options{})
		reply, _ := h.ask(job("Finde beide"))
		req := answered(job("Finde beide"), reply)
		req.Messages[0].Text += " Heute ist Dienstag."
		reply, _ = h.ask(req)
		_, seen := h.askTwice(answered(req, reply))
		if seen.Messages[2].Thinking != "" || seen.Messages[5].Thinking != "Hm." {
			t.Errorf("it saw %+v", seen)
		}
	})
	for name, field := range map[string]string{
		"Anthropic": `"signature":"`, "OpenAI Responses": `"encrypted_content":"`, "Gemini 3": `"thought_signature":"`,
	} {
		t.Run(name, func(t *testing.T) {
			h := host(t, mockOf(name), always(calling), ollama.Options{})
			reply, _ := h.ask(job("Finde beide"))
			encoded, _ := json.Marshal(reply)
			var spoiled llm.Reply
			encoded = []byte(strings.ReplaceAll(string(encoded), field, field+"?"))
			if err := json.Unmarshal(encoded, &spoiled); err != nil {
				t.Fatal(err)
			}
			_, without := h.ask(answered(job("Finde beide"), spoiled))
			_, with := h.ask(answered(job("Finde beide"), reply))
			if thinking(without) != "" || (thinking(with) != "") != h.ReturnsThinking {
				t.Errorf("it saw %+v\nand then %+v", without, with)
			}
		})
	}
}

func TestATypedAnswerHasItsSchemaOrIsToldIt(t *testing.T) {
	const (
		bounded = `{"type":"object","properties":{"z":{"type":"integer","minimum":1},"a":{"type":"string"}}}`
		open    = `{"type":"object","properties":{"z":{"type":"object"}}}`
	)
	eachHosted(t, llmtest.Turn{Text: `{"z":1}`}, func(h hosted) {
		// A schema that is refused does not count against the next.
		for _, format := range []string{open, bounded} {
			req := job("Wie viele?")
			req.Format = json.RawMessage(format)
			reply, seen := h.askTwice(req)
			inWords := h.Name == "DeepSeek" || strings.HasPrefix(h.Name, "Anthropic") && format == open
			told := strings.HasSuffix(seen.Messages[len(seen.Messages)-1].Text, format)
			constrained := strings.Contains(string(seen.Format), `"properties":{"z":`)
			if reply.Text != `{"z":1}` || told != inWords || constrained == inWords ||
				req.Messages[1].Text != "Wie viele?" {
				h.Errorf("%s gave %+v for %+v", format, reply, seen)
			}
		}
	})
}

func TestOneOddSchemaFailsNoRequest(t *testing.T) {
	odd := []llm.Tool{
		tool("none", ``),
		tool("list", `{"type":"object","properties":{"rows":{"type":"array"}}}`),
		tool("either", `{"anyOf":[{"properties":{"id":{"type":"string"}}},{"properties":{"url":{"type":"string"}}}]}`),
		tool("draft3", `{"type":"object","properties":{"id":{"type":"string","required":true}}}`),
		tool("query", `{"type":"object","properties":{"filter[name]":{"type":"string"}}}`),
		tool("map", `{"type":"object","properties":{"tags":{"type":"object","propertyNames":{"maxLength":9}}}}`),
		tool("exact", `{"type":"object","properties":{"z":{"type":"integer","minimum":1},"a":{"enum":["x"]}}}`),
	}
	eachHosted(t, llmtest.Turn{Text: "Hi"}, func(h hosted) {
		req := job("Hi")
		req.Tools = odd
		_, seen := h.askTwice(req)
		var offered []string
		for _, tool := range seen.Tools {
			offered = append(offered, tool.Name)
		}
		want := "none list either draft3 query map exact"
		if strings.HasPrefix(h.Name, "Anthropic") {
			want = strings.Replace(want, " query", "", 1)
		}
		last := seen.Tools[len(seen.Tools)-1]
		if strings.Join(offered, " ") != want || fmt.Sprint(last) != fmt.Sprint(odd[len(odd)-1]) {
			h.Errorf("it was offered %s", seen.Tools)
		}
	})
}

func TestEveryProviderTakesMaxTools(t *testing.T) {
	eachHosted(t, llmtest.Turn{Text: "Hi"}, func(h hosted) {
		info, err := h.model.Info(h.Context())
		if err != nil {
			h.Fatal(err)
		}
		req := ask("Hi")
		for i := 0; i < 200 && (info.MaxTools == 0 || i < info.MaxTools); i++ {
			req.Tools = append(req.Tools, tool(fmt.Sprint("t", i), `{}`))
		}
		if _, seen := h.ask(req); len(seen.Tools) < 128 {
			h.Errorf("it was offered %d tools", len(seen.Tools))
		}
	})
}

func TestHostedModelsAreNeitherSmallNorLocalNorShortOfRoom(t *testing.T) {
	eachHosted(t, llmtest.Turn{}, func(h hosted) {
		h.scripted.Window = 100_000
		want := 128_000
		if slices.Contains([]string{"Anthropic", "Anthropic compatible", "Kimi", "Mistral"}, h.Name) {
			want = h.scripted.Window
		}
		if info, err := h.model.Info(h.Context()); err != nil || info.Window != want || info.Repairs || info.Local {
			h.Errorf("got %+v, %v", info, err)
		}
	})
}

func TestALaterRequestReadsThePromptFromTheCache(t *testing.T) {
	for _, name := range []string{"Anthropic", "OpenAI Responses"} {
		h := host(t, mockOf(name), always(calling), ollama.Options{})
		req, cached := job("Finde beide"), 0
		for range 3 {
			reply, err := llm.Collect(llm.WithAffinity(t.Context(), "thread"), h.model, req, nil)
			// The mocks count a token for each message.
			if err != nil || reply.Usage.Cached != cached || reply.Usage.Input != len(req.Messages) {
				t.Fatalf("%s gave %+v, %v; want %d cached", name, reply.Usage, err, cached)
			}
			req, cached = answered(req, reply), len(req.Messages)
		}
	}
}

func TestThinkingDoesNotUseUpAShortLimit(t *testing.T) {
	for _, name := range []string{"Anthropic", "OpenAI Responses", "DeepSeek"} {
		h := host(t, mockOf(name), llmtest.New(func(req llm.Request) llmtest.Turn {
			if req.MaxTokens < 1000 {
				return llmtest.Turn{Thinking: "Hm.", Truncated: true}
			}
			return llmtest.Turn{Thinking: "Hm.", Text: "Ja"}
		}), ollama.Options{})
		req := ask("Stimmt das?")
		req.MaxTokens = 8
		first, _ := h.ask(req)
		if second, _ := h.ask(req); first.Text != "Ja" || second.Text != "Ja" || len(h.scripted.Requests()) != 3 {
			t.Errorf("%s gave %+v and %+v for %+v", name, first, second, h.scripted.Requests())
		}
	}
}

func TestTheOperatorsParamsAreNotOverruled(t *testing.T) {
	opts := ollama.Options{Params: map[string]any{"reasoning_effort": "low"}}
	h := host(t, mockOf("OpenAI chat"), always(llmtest.Turn{}), opts)
	_, err := llm.Collect(t.Context(), h.model, job("Hallo"), nil)
	if !strings.Contains(fmt.Sprint(err), "Set api: openai-responses") {
		t.Errorf("got %v", err)
	}
}

// picky is a model behind a plain server, which refuses in these words while a request is faulty.
func picky(t *testing.T, api, refusal string, faulty func(llm.Request) bool) hosted {
	return host(t, llmtest.Provider{API: api}, llmtest.New(func(req llm.Request) llmtest.Turn {
		if faulty(req) {
			return llmtest.Turn{Status: http.StatusBadRequest, Error: refusal}
		}
		return llmtest.Turn{Text: "Ja"}
	}), ollama.Options{})
}

func TestASchemaThatIsRefusedWithoutAName(t *testing.T) {
	h := picky(t, "openai", "JSON schema conversion failed", func(req llm.Request) bool {
		return strings.Contains(string(req.Tools[0].Params), "pattern")
	})
	req := job("Hi")
	req.Tools = []llm.Tool{tool("t", `{"properties":{"id":{"type":"string","pattern":"(?=a)"}}}`)}
	if _, seen := h.ask(req); !strings.Contains(seen.Tools[0].Description, "(?=a)") {
		t.Errorf("it was offered %s", seen.Tools)
	}
	if _, seen := h.ask(job("Hi")); seen.Tools[0].Description != find.Description {
		t.Errorf("the next request was offered %s", seen.Tools)
	}
}

func TestAnthropicsLimitsOnTheLimit(t *testing.T) {
	for refusal, c := range map[string]struct{ wish, least, most int }{
		"max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens": {0, 1, 8192},
		"`max_tokens` must be greater than `thinking.budget_tokens`":                     {200, 2048, 64_000},
	} {
		h := picky(t, "anthropic", refusal, func(req llm.Request) bool {
			return req.MaxTokens < c.least || req.MaxTokens > c.most
		})
		if reply, _ := h.askTwice(llm.Request{MaxTokens: c.wish}); reply.Text != "Ja" {
			t.Errorf("%s gave %+v", refusal, reply)
		}
	}
}

func TestAFailureThatNothingMendsTeachesNothing(t *testing.T) {
	h := picky(t, "openai", "The temperature in the data centre is too high", func(req llm.Request) bool {
		return req.Messages[1].Text == "Hi"
	})
	_, err := llm.Collect(t.Context(), h.model, job("Hi"), nil)
	if _, seen := h.ask(job("Hallo")); !strings.Contains(fmt.Sprint(err), "data centre") || !seen.Exact {
		t.Errorf("after %v it saw %+v", err, seen)
	}
}
