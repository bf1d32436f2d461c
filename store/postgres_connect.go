package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
)

// postgresURL has no @ after its host, where it would show that a part of the password has been read as something else.
var postgresURL = regexp.MustCompile(`^postgres(ql)?://[^/?#]*([/?][^@#]*)?$`)

// parseAddress drops the parser's own error, which may quote the password.
func parseAddress(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil || !postgresURL.MatchString(address) {
		return nil, errors.New("the database's URL is not valid: write it as postgres://USER:PASSWORD@HOST:PORT/NAME, with special characters percent-encoded, and check any options and files that it names")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	// A node that is paused in a transaction must not hold up the others, and no commit may be lost.
	config.RuntimeParams["idle_in_transaction_session_timeout"], config.RuntimeParams["synchronous_commit"] = "5000", "on"
	return config, nil
}

func notOpened(config *pgx.ConnConfig, cause error) error {
	return fmt.Errorf("open the database %s at %s: %w", config.Database, net.JoinHostPort(config.Host, fmt.Sprint(config.Port)), cause)
}

// Connect opens the store in a PostgreSQL database and migrates it. Any number of nodes may. No error holds the password.
func Connect(ctx context.Context, address string) (*DB, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	p := &postgres{config: config, writes: pool(config, postgresWriters), reads: pool(config, postgresReaders)}
	db := &DB{dialect: p, writes: p.writes, reads: p.reads, reader: &statements{conn: p.reads, plain: true}}
	err = p.reads.QueryRowContext(ctx, "SELECT coalesce('signoff_' || md5(current_schema()), '')").Scan(&p.channel)
	if err == nil && p.channel == "" {
		err = errors.New("its search_path names no schema that this user may use: create the schema, or grant its use")
	}
	if err == nil {
		err = p.exclusively(ctx, func() error { return p.migrateRiver(ctx) })
	}
	if err == nil {
		err = db.start(ctx, "postgres")
	}
	if err != nil {
		return nil, errors.Join(notOpened(config, err), p.close())
	}
	return db, nil
}

// Served reports whether a node is serving a PostgreSQL database. Unlike Connect, it changes nothing there.
func Served(ctx context.Context, address string) (served bool, err error) {
	config, err := parseAddress(address)
	if err != nil {
		return false, err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, notOpened(config, err)
	}
	if err = conn.QueryRow(ctx, "SELECT to_regclass('nodes') IS NOT NULL").Scan(&served); served {
		err = conn.QueryRow(ctx, "SELECT EXISTS (SELECT 1 FROM nodes WHERE seen_at > now() - make_interval(secs => $1))", lease.Seconds()).Scan(&served)
	}
	return served, errors.Join(err, conn.Close(ctx))
}
