// Command withpostgres runs a command with SIGNOFF_TEST_DATABASE set to a private PostgreSQL server.
// With no command, its status tells whether PostgreSQL is installed.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"signoff/store/storetest/pgserver"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(arguments []string) error {
	if _, err := pgserver.Programs(); err != nil || len(arguments) == 0 {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := pgserver.New(pgserver.Quick...)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, arguments[0], arguments[1:]...) //nolint:gosec // running it is the purpose
	command.Stdout, command.Stderr, command.Env = os.Stdout, os.Stderr, append(os.Environ(), "SIGNOFF_TEST_DATABASE="+server.URL)
	return errors.Join(command.Run(), server.Close())
}
