// Package storetest opens stores for tests: on SQLite, or on the PostgreSQL server that SIGNOFF_TEST_DATABASE names.
package storetest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"signoff/store"
	"signoff/store/storetest/pgserver"
)

// Shared reports whether Open uses PostgreSQL.
func Shared() bool { return os.Getenv("SIGNOFF_TEST_DATABASE") != "" }

// Seeds is how many a property test tries: a third on PostgreSQL, where each costs more.
func Seeds(usual uint64) uint64 {
	if Shared() {
		return usual / 3
	}
	return usual
}

// Open opens the store that belongs to a folder of the test's. Opening it again finds what was stored.
func Open(t testing.TB, dir string) (*store.DB, error) {
	t.Helper()
	if Shared() {
		return store.Connect(context.Background(), Schema(t, os.Getenv("SIGNOFF_TEST_DATABASE"), dir))
	}
	return store.Open(context.Background(), dir)
}

// Server starts a PostgreSQL server that is the test's alone.
func Server(t testing.TB, settings ...string) *pgserver.Server {
	t.Helper()
	server, err := pgserver.New(settings...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

var schemas sync.Map

// Schema gives the URL of a schema on a server, which is the same for the same name and is dropped when the test ends.
func Schema(t testing.TB, server, name string) string {
	t.Helper()
	schema := fmt.Sprintf("test_%.8x", sha256.Sum256([]byte(name)))
	execute := func(statement string) error {
		conn, err := pgx.Connect(context.Background(), server)
		if err != nil {
			return err
		}
		_, err = conn.Exec(context.Background(), statement)
		return errors.Join(err, conn.Close(context.Background()))
	}
	address, err := url.Parse(server)
	if err = errors.Join(err, execute("CREATE SCHEMA IF NOT EXISTS "+schema)); err != nil {
		t.Fatal(err)
	}
	// The first cleanup to be added is the last to run, after all who use the schema have gone.
	if _, known := schemas.LoadOrStore(schema, true); !known {
		t.Cleanup(func() { _ = execute("DROP SCHEMA " + schema + " CASCADE") }) // the server is only for tests
	}
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}
