package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// MaxBroadcast is PostgreSQL's limit on a notification, in bytes.
const MaxBroadcast = 7999

// Broadcast sends messages of at most MaxBroadcast bytes, in order, to the nodes that are listening now.
func (n *Node) Broadcast(ctx context.Context, messages []string) error {
	ctx, cancel := context.WithTimeout(ctx, lease/2)
	defer cancel()
	_, err := n.db.writes.ExecContext(ctx, "SELECT set_config('synchronous_commit', 'off', TRUE), pg_notify($1, message) FROM unnest(CAST($2 AS TEXT[])) message", n.postgres.channel, messages)
	return err
}

func (n *Node) listener(ctx context.Context) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, n.postgres.config)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, "LISTEN "+n.postgres.channel); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

func (n *Node) listen(ctx context.Context, conn *pgx.Conn) {
	for ctx.Err() == nil {
		if conn == nil {
			select {
			case <-ctx.Done():
			case <-time.After(heartbeat / 8):
			}
			if conn, _ = n.listener(ctx); conn != nil { // else it is tried again
				n.participant.Missed()
			}
			continue
		}
		quiet, cancel := context.WithTimeout(ctx, lease)
		notification, err := conn.WaitForNotification(quiet)
		cancel()
		if err == nil {
			n.participant.Hear(notification.Payload)
		} else if ping(ctx, conn) != nil {
			_, conn = conn.Close(ctx), nil // it is broken already
		}
	}
	if conn != nil {
		_ = conn.Close(ctx) // nothing can be lost
	}
}

func ping(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, lease/2)
	defer cancel()
	return conn.Ping(ctx)
}
