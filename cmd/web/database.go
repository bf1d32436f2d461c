package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"signoff/store"
)

// openStore locks the data folder only on SQLite, so nodes may share one.
func (f *flags) openStore(ctx context.Context) (*store.DB, error) {
	if f.Database == "" {
		return store.Open(ctx, f.Data)
	}
	if err := os.MkdirAll(f.Data, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	return store.Connect(ctx, f.Database)
}

// findServer gives the address of a server that has the data folder, or "" if a command may serve by itself.
// A command never joins other nodes: it would take their runs, perhaps with another configuration.
func (f *flags) findServer(ctx context.Context) (string, error) {
	address, err := os.ReadFile(f.addressFile())
	if f.Database == "" {
		if err == nil && store.InUse(f.Data) {
			return string(address), nil
		}
		return "", nil
	}
	if served, err := store.Served(ctx, f.Database); !served {
		return "", err
	}
	if !isReady(ctx, string(address)) {
		return "", errors.New("nodes are serving this database: name one with --addr or --public-url")
	}
	return string(address), nil
}

func isReady(ctx context.Context, baseURL string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, baseURL+"/readyz", nil)
	if err != nil {
		return false
	}
	response, err := (&http.Client{Timeout: 5 * time.Second}).Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
