package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/agents/llm/ollama"
)

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// keyOf reads a key from where the request's API has it.
func keyOf(r *http.Request) string {
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), "Bearer ")
	return bearer + r.Header.Get("X-Api-Key")
}

func TestLeavingTheLoopClosesTheConnectionAndFreesTheSlot(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		turn, closed := stallAfter("so far")
		model := p.model(t, llmtest.New(llmtest.Sequence(turn, llmtest.Turn{Text: "next"})), ollama.Options{Concurrency: 1})
		for chunk, err := range model.Stream(t.Context(), ask("hi")) {
			if err != nil || chunk.Text != "so far" {
				t.Fatalf("got %+v, %v", chunk, err)
			}
			break
		}
		<-closed
		if got, err := llm.Collect(t.Context(), model, ask("hi"), nil); err != nil || got.Text != "next" {
			t.Errorf("got %q, %v", got.Text, err)
		}
	})
}

func TestSilenceEndsTheReply(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		stalled := always(llmtest.Turn{Pause: func(ctx context.Context, _ int) { <-ctx.Done() }})
		_, err := llm.Collect(t.Context(), p.model(t, stalled, ollama.Options{Silence: 50 * time.Millisecond}), ask("hi"), nil)
		if !errors.Is(err, llm.ErrUnreachable) || !strings.Contains(err.Error(), "sent nothing for 50ms") {
			t.Errorf("got %v", err)
		}
	})
}

func TestConcurrencyIsLimited(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		const callers = 8
		var active atomic.Int32
		arrived, release := make(chan int32, callers), make(chan struct{})
		model := p.model(t, always(llmtest.Turn{Pause: func(context.Context, int) {
			arrived <- active.Add(1)
			<-release
			active.Add(-1)
		}}), ollama.Options{})

		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				if _, err := llm.Collect(t.Context(), model, ask("hi"), nil); err != nil {
					t.Error(err)
				}
			})
		}
		most := max(<-arrived, <-arrived)
		if _, err := model.Info(t.Context()); err != nil {
			t.Errorf("a look-up behind two replies gave %v", err)
		}
		close(release)
		group.Wait()
		for range callers - 2 {
			most = max(most, <-arrived)
		}
		if most != 2 {
			t.Errorf("%d replies ran at once, want 2", most)
		}
	})
}

func TestUnreachableServerIsNamedWithoutItsPassword(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		url := listen(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		server := p.at(t, ollama.Options{URL: strings.Replace(url, "//", "//me:hunter2@", 1) + "?key=hunter2"})
		_, err := server.List(t.Context())
		if !errors.Is(err, llm.ErrUnreachable) || !strings.Contains(err.Error(), url) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	})
}

func TestKeyIsReadForEachRequestAndMasked(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		seen := make(chan string, 2)
		url := listen(t, func(w http.ResponseWriter, r *http.Request) {
			seen <- keyOf(r)
			http.Error(w, "refused "+keyOf(r), http.StatusUnauthorized)
		})
		var key string
		server := p.at(t, ollama.Options{URL: url, Key: func() (string, error) { return key + "\n", nil }})
		for _, key = range []string{"sk-first", "sk-second"} {
			_, err := llm.Collect(t.Context(), server.Model("m"), ask("hi"), nil)
			if got := <-seen; got != key {
				t.Errorf("the server got %q", got)
			}
			if text := fmt.Sprint(err); !strings.Contains(text, "refused [key]. Check the server's key") {
				t.Errorf("got %s", text)
			}
		}

		unreadable := errors.New("no such file")
		_, err := p.at(t, ollama.Options{URL: url, Key: func() (string, error) { return "", unreadable }}).List(t.Context())
		if !errors.Is(err, unreadable) || len(seen) != 0 {
			t.Errorf("got %v after %d requests", err, len(seen))
		}
	})
}

func TestKeyDoesNotFollowARedirect(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		other := listen(t, func(w http.ResponseWriter, r *http.Request) {
			if key := keyOf(r); key != "" {
				t.Errorf("another origin got %q", key)
			}
			http.NotFound(w, r)
		})
		url := listen(t, http.RedirectHandler(other, http.StatusTemporaryRedirect).ServeHTTP)
		if _, err := p.at(t, ollama.Options{URL: url, Key: func() (string, error) { return "sk-mine", nil }}).List(t.Context()); err == nil {
			t.Error("got no error")
		}
	})
}

func TestAServerThatIsNoModelServer(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		url := listen(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, strings.Repeat("<p>Welcome</p>", 999))
		})
		_, err := llm.Collect(t.Context(), p.at(t, ollama.Options{URL: url}).Model("m"), ask("hi"), nil)
		if err == nil || !strings.Contains(err.Error(), url) || len(err.Error()) > 800 {
			t.Errorf("got %v", err)
		}
	})
}

func TestBadOptionsAreRefused(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for _, opts := range []ollama.Options{{URL: "host:1"}, {URL: "ftp://host"}, {URL: "http://"}, {URL: "http://host", Concurrency: -1}} {
			if _, err := p.connect(opts); err == nil {
				t.Errorf("%+v was accepted", opts)
			}
		}
	})
}

func TestFailuresAreToldInPlainWords(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for want, handler := range map[string]http.HandlerFunc{
			"the connection closed too early": func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				panic(http.ErrAbortHandler)
			},
			"Choose a smaller model": func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, `{"error":"model requires more system memory (5.9 GiB) than is available (3.1 GiB)"}`, http.StatusInternalServerError)
			},
		} {
			_, err := llm.Collect(t.Context(), p.at(t, ollama.Options{URL: listen(t, handler)}).Model("m"), ask("hi"), nil)
			if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "EOF") {
				t.Errorf("got %s, want %q", text, want)
			}
		}
	})
}
