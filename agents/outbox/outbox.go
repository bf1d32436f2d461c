// Package outbox tells the operator's channels of waiting cards and failed runs.
//
// News is stored in the transaction that makes it true, and deleted once it has been
// sent. So none is lost, and a crash between the two can send one twice.
package outbox

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"signoff/agents"
	"signoff/agents/tool/notify"
	"signoff/store"
)

const (
	// defaultGap is the least time between two messages to one channel.
	defaultGap = 10 * time.Second
	// lookEvery finds the notices of a sender that died, and lookGap bounds the looking while runs are busy.
	lookEvery = time.Minute
	lookGap   = 100 * time.Millisecond
)

// Routes say which channels get which news. With the zero Routes nothing leaves the server.
type Routes struct {
	Channels        *notify.Channels
	Cards, Failures []string
	// Details adds a card's sentence or a run's error, unless the run is private.
	Details bool
	// Gap is ten seconds if unset. It is also the first pause after a failure.
	Gap time.Duration
}

// Includes reports whether a channel gets any news.
func (r Routes) Includes(channel string) bool {
	return slices.Contains(r.Cards, channel) || slices.Contains(r.Failures, channel)
}

// Outbox is safe for concurrent use, and several may share one database.
type Outbox struct {
	db     *store.DB
	engine *agents.Engine
	routes atomic.Pointer[Routes]
}

// New returns an outbox with no routes.
func New(db *store.DB, engine *agents.Engine) *Outbox {
	o := &Outbox{db: db, engine: engine}
	o.Configure(Routes{})
	return o
}

// Configure replaces the routes. What waits for a channel that gets no news any more is dropped.
func (o *Outbox) Configure(routes Routes) {
	if routes.Gap <= 0 {
		routes.Gap = defaultGap
	}
	o.routes.Store(&routes)
}

// Announce is for agents.Setup.
func (o *Outbox) Announce(tx *store.Tx, news agents.Announcement) error {
	routes := o.routes.Load()
	channels, notice := routes.Failures, store.Notice{RunID: news.Run.ID, CreatedAt: time.Now()}
	if news.Card != nil {
		channels, notice.CardID, notice.RunID = routes.Cards, news.Card.ID, news.Card.Asker.Root
	}
	for _, channel := range channels {
		notice.Channel, notice.Text = channel, line(news, routes.Details)
		if err := tx.InsertNotice(notice); err != nil {
			return err
		}
	}
	return nil
}

// Run delivers until ctx ends. Links begin with baseURL. Each channel has a sender of its own, so a slow one holds up no other.
func (o *Outbox) Run(ctx context.Context, baseURL string) {
	changes := o.engine.Subscribe(agents.TopicApprovals, agents.TopicRuns, agents.TopicSetup)
	defer changes.Close()
	var senders sync.WaitGroup
	defer senders.Wait()
	busy, freed := map[string]bool{}, make(chan string)
	for sleep(ctx, lookGap) {
		backlogs, err := o.db.Backlogs(ctx)
		warn(ctx, err)
		next := lookEvery
		for _, b := range backlogs {
			wait := time.Until(b.NextAt)
			switch {
			case busy[b.Channel]:
			case !o.routes.Load().Includes(b.Channel):
				warn(ctx, o.db.Write(ctx, func(tx *store.Tx) error { return tx.DropNotices(b.Channel) }))
			case b.Waiting == 0:
			case wait > 0:
				next = min(next, wait)
			default:
				busy[b.Channel] = true
				senders.Go(func() {
					warn(ctx, o.deliver(ctx, b.Channel, baseURL))
					sleep(ctx, o.routes.Load().Gap)
					select {
					case freed <- b.Channel:
					case <-ctx.Done():
					}
				})
			}
		}
		select {
		case channel := <-freed:
			delete(busy, channel)
		case <-changes.Ready:
		case <-time.After(next):
		case <-ctx.Done():
		}
	}
}

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("notifications are held up, and will be tried again", "error", err)
	}
}

// sleep reports whether ctx outlasted it.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
