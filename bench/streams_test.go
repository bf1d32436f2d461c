package bench

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

const tokenGap = time.Second / 50

// numberedTokens are w0, w1 and so on, in paragraphs of fifty.
func numberedTokens(count int) (tokens []string) {
	for i := range count {
		if tokens = append(tokens, fmt.Sprint("w", i, " ")); i%50 == 49 {
			tokens[i] += "\n\n"
		}
	}
	return tokens
}

// lastToken finds the newest token in the last bytes of a socket's message.
var lastToken = regexp.MustCompile(`.*\bw(\d+)\b`)

// stream is one reply, from the model to the socket of its thread's page.
type stream struct {
	sent   []atomic.Int64
	delays []time.Duration
	// bytes is how many had come when each token had.
	bytes []int
}

func (st *stream) listen(socket *websocket.Conn) error {
	for total := 0; len(st.delays) < len(st.sent); {
		_, message, err := socket.ReadMessage()
		if err != nil {
			return err
		}
		now := time.Now().UnixNano()
		total += len(message)
		if found := lastToken.FindSubmatch(message[max(len(message)-40, 0):]); found != nil && strings.Contains(string(message), `"growth":`) {
			for newest, _ := strconv.Atoi(string(found[1])); len(st.delays) <= newest; {
				st.delays, st.bytes = append(st.delays, time.Duration(now-st.sent[len(st.delays)].Load())), append(st.bytes, total)
			}
		}
	}
	return nil
}

func follow(b *testing.B, s *rig.Server, page string) *websocket.Conn {
	address := "ws" + strings.TrimPrefix(s.URL, "http") + "/ws?page=" + url.QueryEscape(page)
	socket, response, err := websocket.DefaultDialer.Dial(address, http.Header{"Authorization": {"Bearer " + rig.Token}})
	check(b, err)
	check(b, response.Body.Close())
	check(b, socket.SetReadDeadline(time.Now().Add(2*time.Minute)))
	_, _, err = socket.ReadMessage()
	check(b, err)
	return socket
}

// 500 replies at 50 tokens a second, each from the model's socket through the real binary to its page's socket.
// The replies start together once every page is open, and end once every token has arrived.
func BenchmarkStreams(b *testing.B) {
	const replies, tokens = 500, 400
	chunks := numberedTokens(tokens)
	for b.Loop() {
		streams, begin, heard := make([]stream, replies), make(chan struct{}), make(chan struct{})
		var began time.Time
		s := rig.New(b, func(request llm.Request) llmtest.Turn {
			n, _ := strconv.Atoi(request.Messages[len(request.Messages)-1].Text)
			return llmtest.Turn{Chunks: chunks, Pause: func(ctx context.Context, chunk int) {
				switch chunk {
				case 0:
					await(ctx, begin)
				case tokens:
					await(ctx, heard)
					return
				}
				time.Sleep(time.Until(began.Add(tokenGap*time.Duration(chunk) + tokenGap*time.Duration(n)/replies)))
				streams[n].sent[chunk].Store(time.Now().UnixNano())
			}}
		})
		s.Write("config.yaml", fmt.Sprintf("models: {wide: {api: ollama, url: %q, concurrency: %d}}", s.Model.Ollama(b), replies)).Start("--model", "wide:"+llmtest.Name)
		threads := make([]string, replies)
		for n := range streams {
			streams[n].sent, threads[n] = make([]atomic.Int64, tokens), rig.API[rig.Run](s, http.MethodPost, "/threads", "{}").ID
			rig.API[rig.Run](s, http.MethodPost, "/threads/"+threads[n]+"/messages", rig.JSON("text", strconv.Itoa(n)))
		}
		rig.Eventually(b, "the model has every request", func() bool { return len(s.Model.Requests()) == replies })
		var listeners sync.WaitGroup
		for n, thread := range threads {
			socket := follow(b, s, "/?thread="+thread)
			listeners.Go(func() {
				if err := streams[n].listen(socket); err != nil {
					b.Error(err)
				}
			})
			b.Cleanup(func() { _ = socket.Close() })
		}
		used := gauge(b, s, "process_cpu_seconds_total")
		began = time.Now()
		close(begin)
		listeners.Wait()
		expect(b, !b.Failed(), "a reply was cut short")
		b.ReportMetric((gauge(b, s, "process_cpu_seconds_total")-used)*1e6/replies/tokens, "server-cpu-µs/token")
		s.Kill()
		close(heard)

		var delays [][]time.Duration
		var early, late int
		for _, st := range streams { // the first hundred tokens have fewer digits, so they are left out
			delays, early, late = append(delays, st.delays), early+st.bytes[199]-st.bytes[99], late+st.bytes[tokens-1]-st.bytes[tokens-101]
		}
		defer reportSpread(b, slices.Concat(delays...))
		b.ReportMetric(float64(late)/float64(early), "bytes-late/early")
	}
}

func await(ctx context.Context, event <-chan struct{}) {
	select {
	case <-event:
	case <-ctx.Done():
	}
}
