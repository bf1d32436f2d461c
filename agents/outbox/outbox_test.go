package outbox_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"signoff/agents"
	"signoff/agents/outbox"
	"signoff/agents/tool/notify"
	"signoff/store"
	"signoff/store/storetest"
)

func open(t *testing.T) *store.DB {
	db, err := storetest.Open(t, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// drain runs several outboxes on one database until nothing waits, and returns what the channel was sent.
func drain(t *testing.T, db *store.DB, status int, queue func(*outbox.Outbox, *store.Tx) error) (messages []string, left []store.Backlog) {
	var mu sync.Mutex
	channel := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		messages = append(messages, string(body))
		w.WriteHeader(status)
	}))
	defer channel.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var nodes sync.WaitGroup
	defer nodes.Wait()
	defer stop()
	for i := range 4 {
		o := outbox.New(db, agents.New(db))
		o.Configure(outbox.Routes{Channels: notify.New([]notify.Channel{{Name: "team", URL: "generic+" + channel.URL}}, nil), Failures: []string{"team"}, Gap: time.Microsecond})
		if i == 0 {
			if err := db.Write(ctx, func(tx *store.Tx) error { return queue(o, tx) }); err != nil {
				t.Fatal(err)
			}
		}
		nodes.Go(func() { o.Run(ctx, "http://signoff.test") })
	}
	for ; ; time.Sleep(10 * time.Millisecond) {
		left, err := db.Backlogs(ctx)
		if err != nil {
			t.Fatal(err)
		}
		if len(left) == 0 || left[0].Waiting == 0 {
			mu.Lock()
			defer mu.Unlock()
			return messages, left
		}
	}
}

func TestSeveralNodesSendAStormAsOneMessage(t *testing.T) {
	messages, _ := drain(t, open(t), http.StatusOK, func(o *outbox.Outbox, tx *store.Tx) (err error) {
		for range 300 {
			err = errors.Join(err, o.Announce(tx, agents.Announcement{Run: store.Run{ID: store.NewID(), Agent: "nightly"}, Error: "a detail"}))
		}
		return err
	})
	if len(messages) != 1 || !strings.Contains(messages[0], "300 things") || !strings.Contains(messages[0], "295 more") || strings.Contains(messages[0], "a detail") {
		t.Fatalf("the channel was sent %q", messages)
	}
}

func TestNewsIsGivenUpAfterADayUntilTheChannelWorks(t *testing.T) {
	db := open(t)
	queue := func(_ *outbox.Outbox, tx *store.Tx) error {
		return tx.InsertNotice(store.Notice{Channel: "team", Text: "old", CreatedAt: time.Now().Add(-25 * time.Hour)})
	}
	if attempts, left := drain(t, db, http.StatusForbidden, queue); len(attempts) != 10 || left[0].Abandoned != 1 || !strings.Contains(left[0].Error, "403") {
		t.Fatalf("%d attempts left %+v", len(attempts), left)
	}
	if sent, left := drain(t, db, http.StatusOK, queue); len(sent) != 1 || len(left) != 0 {
		t.Fatalf("%q left %+v", sent, left)
	}
}
