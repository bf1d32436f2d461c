package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"signoff/store"
)

// addressFile tells the commands where the server that has the data folder listens.
func (f *flags) addressFile() string { return filepath.Join(f.Data, "address") }

// baseURL is where a browser on this machine reaches a server that listens on address.
func (f *flags) baseURL(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return cmp.Or(f.PublicURL, "http://"+address)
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

// namesServer is false if a command has to find the server by the data folder.
func (f *flags) namesServer() bool { return f.Addr != defaultAddr || f.PublicURL != "" }
