package llm_test

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
)

func TestOneFailedLookUpIsForgotten(t *testing.T) {
	for _, api := range []string{"openai", "openai-responses", "anthropic"} {
		for _, status := range []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusBadGateway} {
			var asked atomic.Int32
			model := apis()[api].at(t, ollama.Options{URL: listen(t, func(w http.ResponseWriter, _ *http.Request) {
				if asked.Add(1) == 1 {
					w.WriteHeader(status)
					return
				}
				_, _ = io.WriteString(w, `{"data":[{"id":"m","max_input_tokens":1000000}]}`)
			})}).Model("m")
			for _, least := range []int{128_000, 1_000_000, 1_000_000} {
				if info, err := model.Info(t.Context()); err != nil || info.Window < least {
					t.Errorf("%s after %d gave %+v, %v", api, status, info, err)
				}
			}
			if asked.Load() != 2 {
				t.Errorf("%s looked up %d times, want 2", api, asked.Load())
			}
		}
	}
}

func TestARefusalTeachesTheWindow(t *testing.T) {
	for _, refusal := range []string{
		"This model's maximum context length is 32768 tokens. However, you requested 40000 tokens",
		"prompt is too long: 40000 tokens > 32768 maximum",
		"Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length",
		"The input token count (40000) exceeds the maximum number of tokens allowed (32768).",
		"Your request exceeded model token limit: 32768",
		"request (40000 tokens) exceeds the available context size (32768 tokens)",
	} {
		scripted := always(llmtest.Turn{Status: http.StatusBadRequest, Error: refusal})
		h := host(t, mockOf("Gemini 3"), scripted, ollama.Options{})
		_, failure := llm.Collect(t.Context(), h.model, ask("hi"), nil)
		info, err := h.model.Info(t.Context())
		if err != nil || info.Window != 32768 || !errors.Is(failure, llm.ErrContextFull) {
			t.Errorf("%v gave %+v, %v", failure, info, err)
		}
	}
}
