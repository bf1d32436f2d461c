package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"signoff/handlers"
	"signoff/store"
)

type loginCommand struct{}

func (loginCommand) Run(f *flags) error {
	token, err := f.readToken()
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no token: start Signoff once, or give the --data or SIGNOFF_TOKEN that it runs with", f.Data)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Println(handlers.SignInLink(f.baseURL(f.Addr), token))
	return err
}

func (f *flags) tokenFile() string { return filepath.Join(f.Data, "token") }

func (f *flags) readToken() (string, error) {
	if token := strings.TrimSpace(os.Getenv("SIGNOFF_TOKEN")); token != "" {
		return token, nil
	}
	content, err := os.ReadFile(f.tokenFile())
	if token := strings.TrimSpace(string(content)); token != "" || err != nil {
		return token, err
	}
	return "", fs.ErrNotExist
}

// provideToken makes the owner's token on the first start. Of nodes that start together in one folder, one makes it.
func (f *flags) provideToken(ctx context.Context) (token string, err error) {
	token, err = f.readToken()
	if !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	making := flock.New(filepath.Join(f.Data, "token.lock"))
	if err := making.Lock(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, making.Unlock()) }()
	if token, err = f.readToken(); !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	if f.Database != "" {
		if served, _ := store.Served(ctx, f.Database); served { // it has just been reached
			slog.Warn("this node has made an owner's token that the other nodes do not have, so a browser is signed in on only some: set SIGNOFF_TOKEN alike on all")
		}
	}
	token = rand.Text()
	draft := f.tokenFile() + ".new"
	if err := os.WriteFile(draft, []byte(token+"\n"), 0o600); err != nil {
		return "", err
	}
	return token, os.Rename(draft, f.tokenFile())
}

// baseURL is where a browser on this machine reaches a server that listens on address.
func (f *flags) baseURL(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return cmp.Or(f.PublicURL, "http://"+address)
}
