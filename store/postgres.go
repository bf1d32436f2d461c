package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
	"golang.org/x/text/unicode/norm"
)

const (
	postgresReaders = 8
	// postgresWriters are for the writer, River, the heartbeat and broadcasts.
	postgresWriters = 6
	// longestWrite gives up on a server that has stopped answering.
	longestWrite = time.Minute
)

// Advisory locks, each paired with a hash of the schema, so that installations in one database do not wait for each other.
const (
	lockWriting = iota + 1
	lockMigrating
)

type postgres struct {
	config        *pgx.ConnConfig
	writes, reads *sql.DB
	// channel is this installation's, for LISTEN.
	channel string
	nodes   []*Node
}

func pool(config *pgx.ConnConfig, size int) *sql.DB {
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

func (p *postgres) close() error {
	for _, node := range p.nodes {
		_ = node.Leave() // else its lease runs out
	}
	return errors.Join(p.reads.Close(), p.writes.Close())
}

func (p *postgres) migrateRiver(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverdatabasesql.New(p.writes), &rivermigrate.Config{Logger: riverLogger()})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

var textType = regexp.MustCompile(`\bTEXT\b`)

// migrator makes text sort by its bytes, as it does in SQLite, whatever the database's locale.
func (*postgres) migrator(pool *sql.DB, files fs.FS, options ...goose.ProviderOption) (*goose.Provider, error) {
	names, err := fs.Glob(files, "*.sql")
	var steps []*goose.Migration
	for _, name := range names {
		source, readErr := fs.ReadFile(files, name)
		version, nameErr := goose.NumericComponent(name)
		err = errors.Join(err, readErr, nameErr)
		steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, textType.ReplaceAllString(string(source), `TEXT COLLATE "C"`))
			return err
		}}, nil))
	}
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, pool, nil, append(options, goose.WithGoMigrations(steps...))...)
}

// exclusively holds its lock on a connection of its own, which closing frees.
func (p *postgres) exclusively(ctx context.Context, do func() error) error {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	if _, err = conn.Exec(ctx, "SELECT pg_advisory_lock(hashtext(current_schema()), $1)", lockMigrating); err == nil {
		err = do()
	}
	return errors.Join(err, conn.Close(ctx))
}

// begin takes one lock for all nodes, so every write sees the database as it would see SQLite: alone.
func (p *postgres) begin() (*Tx, error) {
	ctx, cancel := context.WithTimeout(context.Background(), longestWrite)
	tx := &Tx{ctx: ctx, release: cancel, dialect: p}
	inner, err := p.writes.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return tx, err
	}
	tx.inner, tx.statements = inner, &statements{conn: inner, plain: true}
	return tx, tx.run("SELECT pg_advisory_xact_lock(hashtext(current_schema()), $1)", lockWriting)
}

func (*postgres) finish(tx *Tx, commit bool) error {
	defer tx.release() // which rolls back what is not committed
	if commit {
		return tx.inner.Commit()
	}
	if tx.inner != nil {
		_ = tx.inner.Rollback() // a lost connection has rolled back already
	}
	return nil
}

func (*postgres) fault(err error) error {
	const diskFull, idleTooLong = "53100", "25P03"
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case refused && refusal.Code == diskFull:
		return fmt.Errorf("%w (%w)", ErrDiskFull, err)
	// The classes 08 and 57P are lost connections and a server that stops or starts.
	case refused && (strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "57P") || refusal.Code == idleTooLong),
		unconnected, broken, errors.Is(err, driver.ErrBadConn), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, pgconn.ErrConnClosed), errors.Is(err, sql.ErrTxDone):
		return fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	return nil
}

// searchable splits words as SQLite's tokenizer does, where PostgreSQL's would keep an address or a path whole.
func (*postgres) searchable(text string) string {
	const longestWord = 200
	words := strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(text)))
	for i, word := range words {
		words[i] = strings.ToValidUTF8(word[:min(len(word), longestWord)], "")
	}
	return strings.Join(words, " ")
}

func (*postgres) indexEntries(tx *Tx, subquery string) error {
	return tx.run("UPDATE search_entries SET words = array_to_tsvector(string_to_array(pending, ' ')), pending = '' WHERE id IN (" + subquery + ")")
}

func (p *postgres) matching(words []string) (query, argument string) {
	if words = strings.Fields(p.searchable(strings.Join(words, " "))); len(words) > 0 {
		argument = "'" + strings.Join(words, "':* & '") + "':*"
	}
	return "SELECT ref FROM search_entries WHERE words @@ CAST(CAST(? AS TEXT) AS TSQUERY)", argument
}

func (*postgres) size(ctx context.Context, db *DB) (int64, error) {
	return scanValue[int64](db.QueryRow(ctx, "SELECT CAST(sum(pg_total_relation_size(oid)) AS BIGINT) FROM pg_class WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))"))
}

// shrink leaves it to autovacuum, which makes the space reusable.
func (*postgres) shrink(context.Context, *DB) error { return nil }
