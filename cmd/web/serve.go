package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"signoff/agents/monitor"
	"signoff/agents/retention"
	"signoff/apps/customers"
	"signoff/handlers"
)

const (
	defaultAddr = "127.0.0.1:8080"
	// drainLimit is how long a stop waits for the tool calls under way.
	drainLimit = 30 * time.Second
)

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context, f *flags) error {
	s, err := startServer(ctx, f)
	if err != nil {
		return err
	}
	go s.engine.RunSchedules(ctx)
	fmt.Printf("Signoff is running. Sign in within ten minutes: %s\n", handlers.SignInLink(s.url, s.token))
	select {
	case err = <-s.failed:
	case <-ctx.Done():
		fmt.Println("Stopping. Tool calls under way may finish first.")
	}
	return errors.Join(err, s.stop(ctx))
}

// server is the app while it listens.
type server struct {
	*app
	url, token string
	handler    *handlers.Server
	http       *http.Server
	failed     chan error
	stopUpkeep func()
}

func startServer(ctx context.Context, f *flags) (_ *server, err error) {
	s := &server{failed: make(chan error, 1)}
	if s.app, err = openApp(ctx, f); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.token, err = f.provideToken(ctx); err != nil {
		return nil, fmt.Errorf("the owner's token: %w", err)
	}
	handler, err := handlers.New(handlers.Options{
		Engine: s.engine, DB: s.db, Token: s.token, PublicURL: f.PublicURL, Settings: s.settings,
		OIDC:       func() *handlers.OIDC { return s.config.Load().OIDC },
		MaxSockets: int(f.MaxSockets), MaxPersonSockets: int(f.MaxPersonSockets),
	})
	if err != nil {
		return nil, err
	}
	s.mount(handler)
	s.handler = handler
	listener, err := net.Listen("tcp", f.Addr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() && !strings.HasPrefix(f.PublicURL, "https://") {
		slog.Warn("other machines can reach Signoff over plain HTTP, which exposes tokens: put it behind a proxy with TLS, and set --public-url")
	}
	s.url = f.baseURL(listener.Addr().String())
	s.stopUpkeep = s.startUpkeep(ctx, handler)
	if err := errors.Join(os.WriteFile(f.addressFile(), []byte(new(flags).baseURL(listener.Addr().String())), 0o600), s.start(ctx)); err != nil {
		s.stopUpkeep()
		return nil, errors.Join(err, listener.Close())
	}
	s.http = &http.Server{Handler: resting(handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { s.failed <- s.http.Serve(listener) }()
	return s, nil
}

func (s *server) stop(ctx context.Context) error {
	defer s.close()
	defer s.stopUpkeep()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	s.engine.Shutdown(draining)
	// The engine's stop has released the requests that waited for a run.
	closing, cancel := context.WithTimeout(draining, time.Second)
	defer cancel()
	if s.http.Shutdown(closing) != nil {
		return s.http.Close()
	}
	return nil
}

// startUpkeep delivers notifications, prunes and reports in the background. Call stop after the
// engine's own, so that the last runs are still reported.
func (s *server) startUpkeep(ctx context.Context, handler *handlers.Server) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	reporter := monitor.New(s.db, s.engine, handler.Metrics())
	pruner := retention.Pruner{DB: s.db, Engine: s.engine, ForgetCall: customers.ForgetCall}
	var work sync.WaitGroup
	work.Go(func() { reporter.Run(ctx) })
	work.Go(func() { s.outbox.Run(ctx, s.url) })
	work.Go(func() { pruner.Run(ctx, func() time.Duration { return s.config.Load().Retention }) })
	return func() {
		cancel()
		work.Wait()
	}
}
