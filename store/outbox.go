package store

import (
	"context"
	"time"
)

// Notice is one piece of news for one channel.
type Notice struct {
	ID, Channel string
	// CardID is empty for a failed run. RunID is the root of the tree.
	CardID, RunID string
	Text          string
	Attempts      int
	CreatedAt     time.Time
	// DueAt is zero once delivery has been given up.
	DueAt time.Time
}

// InsertNotice queues a notice, due at once.
func (tx *Tx) InsertNotice(n Notice) error {
	return tx.run("INSERT INTO outbox (id, channel, card_id, run_id, text, attempts, error, created_at, due_at) VALUES ($1, $2, $3, $4, $5, 0, '', $6, $6)",
		NewID(), n.Channel, n.CardID, n.RunID, n.Text, micros(n.CreatedAt))
}

// DueNotices lists a channel's notices that are due by now, oldest first.
func (db *DB) DueNotices(ctx context.Context, channel string, now time.Time, limit int) ([]Notice, error) {
	return listAll(ctx, db, func(row scanner) (n Notice, err error) {
		err = row.Scan(&n.ID, &n.Channel, &n.CardID, &n.RunID, &n.Text, &n.Attempts, instant{&n.CreatedAt}, instant{&n.DueAt})
		return n, err
	}, "SELECT id, channel, card_id, run_id, text, attempts, created_at, due_at FROM outbox WHERE channel = $1 AND due_at BETWEEN 1 AND $2 ORDER BY id LIMIT $3",
		channel, micros(now), limit)
}

// ClaimNotice counts an attempt, and keeps other senders off the notice until a
// time. It returns ErrConflict if the notice is no longer as it was read.
func (tx *Tx) ClaimNotice(n Notice, until time.Time) error {
	return tx.changeOne(ErrConflict, "UPDATE outbox SET attempts = attempts + 1, due_at = $1 WHERE id = $2 AND attempts = $3 AND due_at = $4",
		micros(until), n.ID, n.Attempts, micros(n.DueAt))
}

// PostponeNotice records the failure of attempt n.Attempts, unless another has begun.
func (tx *Tx) PostponeNotice(n Notice, reason string) error {
	return tx.run("UPDATE outbox SET due_at = $1, error = $2 WHERE id = $3 AND attempts = $4", micros(n.DueAt), reason, n.ID, n.Attempts)
}

// DeleteNotice removes a notice that was delivered.
func (tx *Tx) DeleteNotice(id string) error { return tx.run("DELETE FROM outbox WHERE id = $1", id) }

// DropDecidedNotices removes a channel's news of cards that no longer wait.
func (tx *Tx) DropDecidedNotices(channel string) error {
	return tx.run("DELETE FROM outbox WHERE channel = $1 AND card_id <> '' AND NOT EXISTS (SELECT 1 FROM approvals WHERE id = outbox.card_id AND status = 'open')", channel)
}

// DropAbandonedNotices removes a channel's notices that were given up.
func (tx *Tx) DropAbandonedNotices(channel string) error {
	return tx.run("DELETE FROM outbox WHERE channel = $1 AND due_at = 0", channel)
}

// DropNotices empties a channel's queue.
func (tx *Tx) DropNotices(channel string) error {
	return tx.run("DELETE FROM outbox WHERE channel = $1", channel)
}

// Backlog is what one channel has not been sent.
type Backlog struct {
	Channel            string
	Waiting, Abandoned int
	// NextAt is zero if nothing waits.
	NextAt time.Time
	// Error is that of the latest notice that failed.
	Error string
}

// Backlogs lists the channels that have notices.
func (db *DB) Backlogs(ctx context.Context) ([]Backlog, error) {
	return listAll(ctx, db, func(row scanner) (b Backlog, err error) {
		err = row.Scan(&b.Channel, &b.Waiting, &b.Abandoned, instant{&b.NextAt}, &b.Error)
		return b, err
	}, `SELECT channel, count(nullif(due_at, 0)), count(*) - count(nullif(due_at, 0)), coalesce(min(nullif(due_at, 0)), 0),
		coalesce((SELECT error FROM outbox failed WHERE failed.channel = outbox.channel AND error <> '' ORDER BY id DESC LIMIT 1), '')
		FROM outbox GROUP BY channel`)
}
