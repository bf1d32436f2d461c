package outbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/store"
)

const (
	// mostAtOnce is how many notices one message may stand for.
	mostAtOnce = 1000
	// lease outlasts an attempt, so only a sender that died loses its claim.
	lease        = tool.DefaultTimeout + 15*time.Second
	longestPause = 15 * time.Minute
	patience     = 24 * time.Hour
)

// deliver sends all that is due for a channel as one message.
func (o *Outbox) deliver(ctx context.Context, channel, baseURL string) error {
	if o.db.Shared() { // the gap holds for all nodes together
		if allowed, err := o.db.Allow(ctx, "outbox "+channel, 1, o.routes.Load().Gap); !allowed {
			return err
		}
	}
	notices, err := o.claim(ctx, channel)
	if err != nil || len(notices) == 0 {
		return err
	}
	routes := o.routes.Load()
	failure := routes.Channels.Send(ctx, channel, message(notices, baseURL))
	if failure != nil || slices.ContainsFunc(notices, func(n store.Notice) bool { return n.Attempts > 1 }) {
		defer o.engine.Publish(agents.TopicSetup) // the settings page shows which channels fail
	}
	return errors.Join(failure, o.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) (err error) {
		now := time.Now()
		for _, n := range notices {
			if failure == nil {
				err = errors.Join(err, tx.DeleteNotice(n.ID))
				continue
			}
			n.DueAt = nextAttempt(n, routes.Gap, now)
			err = errors.Join(err, tx.PostponeNotice(n, failure.Error()))
		}
		if failure == nil {
			err = errors.Join(err, tx.DropAbandonedNotices(channel))
		}
		return err
	}))
}

// claim returns the due notices that are still true, and that no other sender took first.
func (o *Outbox) claim(ctx context.Context, channel string) (claimed []store.Notice, err error) {
	due, err := o.db.DueNotices(ctx, channel, time.Now(), mostAtOnce)
	if err != nil {
		return nil, err
	}
	err = o.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.DropDecidedNotices(channel); err != nil {
			return err
		}
		for _, n := range due {
			switch err := tx.ClaimNotice(n, time.Now().Add(lease)); {
			case err == nil:
				n.Attempts++
				claimed = append(claimed, n)
			case !errors.Is(err, store.ErrConflict):
				return err
			}
		}
		return nil
	})
	return claimed, err
}

// nextAttempt doubles the pause each time. It is zero for a notice that has been tried for long
// enough; one that is old only because the server was down gets its share of attempts.
func nextAttempt(n store.Notice, first time.Duration, now time.Time) time.Time {
	const leastAttempts = 10
	if now.Sub(n.CreatedAt) > patience && n.Attempts >= leastAttempts {
		return time.Time{}
	}
	return now.Add(min(min(first, longestPause)<<min(n.Attempts-1, 16), longestPause))
}
