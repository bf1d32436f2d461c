package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"signoff/e2e/rig"
)

func TestEachCardIsAnnouncedOnceByOneOfTheNodes(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var heard []string
	channel := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		heard = append(heard, string(body))
	}))
	defer channel.Close()
	messages := func() int {
		mu.Lock()
		defer mu.Unlock()
		return len(heard)
	}
	s := withScale(rig.New(t, rig.Calls(scale(3))))
	nodes, database := cluster(t, s.Write("config.yaml", s.Read("config.yaml")+
		"channels: {team: {url: 'generic+"+channel.URL+"'}}\nnotifications: {cards: [team]}\n"), 3)
	nodes[0].Ask("ops", "chat", "Scale to 3")
	rig.Eventually(t, "the first card was announced", func() bool { return messages() > 0 })
	// These fall in the gap after that message, whichever node sent it, and so share the next.
	nodes[1].Ask("ops", "chat", "Scale to 3")
	nodes[2].Ask("ops", "chat", "Scale to 3")
	rig.Eventually(t, "the outbox was empty", func() bool { return queryCount(t, database, "SELECT count(*) FROM outbox") == 0 })
	if messages() != 2 {
		t.Fatalf("the channel got:\n%s", strings.Join(heard, "\n"))
	}
}
