package main

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"signoff/store"
)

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
