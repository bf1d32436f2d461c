package pool_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
	"signoff/agents/llm/pool"
)

func at(t *testing.T, url string) llm.Server {
	server, err := ollama.New(ollama.Options{URL: url, Concurrency: 1})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func playing(t *testing.T, turn llmtest.Turn) llm.Server {
	return at(t, llmtest.New(func(llm.Request) llmtest.Turn { return turn }).Ollama(t))
}

func saying(t *testing.T, text string) llm.Server { return playing(t, llmtest.Turn{Text: text}) }

func stopped(t *testing.T) llm.Server {
	server := httptest.NewServer(nil)
	server.Close()
	return at(t, server.URL)
}

func ask(ctx context.Context, p *pool.Pool, thread string) (text string, _ error) {
	for chunk, err := range p.Model(llmtest.Name).Stream(llm.WithAffinity(ctx, thread), llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hello"}}}) {
		if text += chunk.Text; err != nil {
			return text, err
		}
	}
	return text, nil
}

func TestAThreadKeepsItsServerOnEveryNodeAndMovesOnlyIfThatFails(t *testing.T) {
	a, b, c := saying(t, "a"), saying(t, "b"), saying(t, "c")
	whole := pool.New(map[string]llm.Server{"a": a, "b": b, "c": c})
	for name, instead := range map[string]llm.Server{"well": c, "stopped": stopped(t), "busy": playing(t, llmtest.Turn{Status: http.StatusServiceUnavailable, Error: "busy"})} {
		other, used := pool.New(map[string]llm.Server{"a": a, "b": b, "c": instead}), map[string]bool{}
		for thread := range 30 {
			home, homeErr := ask(t.Context(), whole, fmt.Sprint(thread))
			got, err := ask(t.Context(), other, fmt.Sprint(thread))
			if used[home] = true; errors.Join(homeErr, err) != nil || (got != home) != (home == "c" && name != "well") {
				t.Fatalf("with c %s, thread %d went from %q to %q: %v, %v", name, thread, home, got, homeErr, err)
			}
		}
		if models, err := other.List(t.Context()); len(used) != 3 || len(models) != 1 || err != nil {
			t.Errorf("with c %s: used %v, listed %v, %v", name, used, models, err)
		}
	}
}

func TestAReplyThatHasBegunIsNotAskedForAgain(t *testing.T) {
	half := llmtest.Turn{Text: "half", CutOff: true}
	p := pool.New(map[string]llm.Server{"a": playing(t, half), "b": playing(t, half)})
	if text, err := ask(t.Context(), p, "thread"); text != "half" || !errors.Is(err, llm.ErrCutOff) {
		t.Fatalf("got %q, %v", text, err)
	}
}

func TestWhenAllFailEachIsNamed(t *testing.T) {
	a, b := stopped(t), stopped(t)
	_, err := ask(t.Context(), pool.New(map[string]llm.Server{"a": a, "b": b}), "thread")
	if !errors.Is(err, llm.ErrUnreachable) || !strings.Contains(err.Error(), a.Address()) || !strings.Contains(err.Error(), b.Address()) {
		t.Fatalf("got %v", err)
	}
}

func TestARequestOfNoThreadGoesToTheLeastBusy(t *testing.T) {
	entered := make(chan string)
	holding := func(name string) llm.Server {
		return playing(t, llmtest.Turn{Pause: func(ctx context.Context, _ int) { entered <- name; <-ctx.Done() }})
	}
	p, seen := pool.New(map[string]llm.Server{"a": holding("a"), "b": holding("b"), "c": holding("c")}), map[string]bool{}
	for range 3 {
		go func() { _, _ = ask(t.Context(), p, "") }()
		seen[<-entered] = true
	}
	if len(seen) != 3 {
		t.Fatalf("used %v", seen)
	}
}
