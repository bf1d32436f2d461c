package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"signoff/handlers"
)

// drainLimit is how long a stop waits for the tool calls under way.
const drainLimit = 30 * time.Second

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, f *flags) error {
	a, err := openApp(ctx, f)
	if err != nil {
		return err
	}
	defer a.close()
	token, err := f.provideToken()
	if err != nil {
		return fmt.Errorf("the owner's token: %w", err)
	}
	handler, err := handlers.New(handlers.Options{
		Engine: a.engine, DB: a.db, Token: token, PublicURL: f.PublicURL, Settings: a.settings,
		OIDC: func() *handlers.OIDC { return a.config.Load().OIDC },
	})
	if err != nil {
		return err
	}
	a.mount(handler)

	listener, err := net.Listen("tcp", f.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() && !strings.HasPrefix(f.PublicURL, "https://") {
		slog.Warn("other machines can reach Signoff over plain HTTP, which exposes tokens: put it behind a proxy with TLS, and set --public-url")
	}
	if err := a.start(ctx); err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	fmt.Printf("Signoff is running. Sign in within ten minutes: %s\n", handlers.SignInLink(f.baseURL(listener.Addr().String()), token))

	select {
	case err = <-failed:
	case <-ctx.Done():
		fmt.Println("Stopping. Tool calls under way may finish first.")
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	a.engine.Shutdown(draining)
	// The engine's stop has released the requests that waited for a run.
	closing, cancel := context.WithTimeout(draining, time.Second)
	defer cancel()
	if server.Shutdown(closing) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
