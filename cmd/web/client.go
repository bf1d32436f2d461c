package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/term"

	"signoff/agents"
	"signoff/cmd/web/terminal"
)

// exitWaiting is the status of a command whose run needs a person.
const exitWaiting = 3

type waitingError struct{ error }

func (waitingError) ExitCode() int { return exitWaiting }

// clientFlags are taken by the commands that talk to a server.
type clientFlags struct {
	JSON        bool `env:"-" help:"Print the result as the JSON API gives it."`
	Wait        bool `env:"-" help:"Wait for decisions that are made elsewhere."`
	Interactive bool `env:"-" help:"Read decisions from standard input, even if it is no terminal."`
}

// connect gives use a session with the server. If no address is given and no server
// has the data folder, it serves by itself for as long as use takes.
func (c clientFlags) connect(ctx context.Context, f *flags, use func(*terminal.Session) error) (err error) {
	session := &terminal.Session{Out: os.Stdout, Progress: os.Stderr, JSON: c.JSON, Patient: c.Wait}
	if c.Interactive || term.IsTerminal(int(os.Stdin.Fd())) {
		session.Answers = bufio.NewReader(os.Stdin)
	}
	if session.BaseURL = strings.TrimSuffix(f.baseURL(f.Addr), "/"); !f.namesServer() {
		if session.BaseURL, err = f.findServer(ctx); err != nil {
			return err
		}
		if session.BaseURL == "" {
			own := *f
			own.Addr = "127.0.0.1:0"
			server, err := startServer(context.WithoutCancel(ctx), &own)
			if err != nil {
				return err
			}
			defer func() { _ = server.stop(ctx) }() // the command's own outcome is what counts
			session.BaseURL = server.url
		}
	}
	if session.Token, err = f.readToken(); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no token: give the server's --data, or set SIGNOFF_TOKEN", f.Data)
	} else if err != nil {
		return err
	}
	if err = use(session); errors.Is(err, terminal.ErrWaiting) {
		return waitingError{err}
	}
	return err
}

type askCommand struct {
	clientFlags
	Message []string `arg:"" help:"The message. A lone - stands for standard input."`
	Agent   string   `env:"-" help:"The agent. Default: assistant."`
	Mode    string   `env:"-" enum:"chat,plan" default:"chat" help:"chat or plan."`
	Thread  string   `env:"-" placeholder:"ID" help:"A thread to go on with."`
	Input   string   `env:"-" placeholder:"JSON" help:"The agent's input."`
}

func (c *askCommand) Run(ctx context.Context, f *flags) error {
	for i, word := range c.Message {
		if word == "-" {
			piped, err := io.ReadAll(io.LimitReader(os.Stdin, agents.MaxTextBytes+1))
			if err != nil {
				return err
			}
			c.Message[i] = "\n\n" + string(piped)
		}
	}
	return c.connect(ctx, f, func(s *terminal.Session) error {
		return s.Ask(ctx, terminal.Message{Text: strings.TrimSpace(strings.Join(c.Message, " ")), Agent: c.Agent, Mode: c.Mode, Thread: c.Thread, Input: c.Input})
	})
}

type runCommand struct {
	clientFlags
	Workflow string   `arg:"" help:"The workflow's name."`
	Values   []string `arg:"" optional:"" sep:"none" help:"Its input, as NAME=VALUE."`
	Input    string   `env:"-" placeholder:"JSON" help:"Its input, as a JSON object."`
	Key      string   `env:"-" help:"An idempotency key: the same key and input give the same run."`
}

func (c *runCommand) Run(ctx context.Context, f *flags) error {
	return c.connect(ctx, f, func(s *terminal.Session) error { return s.Run(ctx, c.Workflow, c.Input, c.Values, c.Key) })
}

type approvalsCommand struct {
	clientFlags
	Decision string `arg:"" optional:"" help:"approve, reject, skip, edit, answer, retry, done or fail. Without one, the open cards are listed."`
	Card     string `arg:"" optional:"" help:"The card's id."`
	Args     string `env:"-" placeholder:"JSON" help:"New arguments, or the answer."`
	Note     string `env:"-" help:"A note with the decision."`
	Digest   string `env:"-" help:"Decide only if the card has this digest."`
}

func (c *approvalsCommand) Run(ctx context.Context, f *flags) error {
	listing := c.Decision == "" || c.Decision == "list"
	if !listing && c.Card == "" {
		return fmt.Errorf("name the card: signoff approvals %s ID", c.Decision)
	}
	d := terminal.Decision{Decision: c.Decision, Digest: c.Digest, Note: c.Note}
	if c.Args != "" {
		d.Args = json.RawMessage(c.Args)
	}
	return c.connect(ctx, f, func(s *terminal.Session) error {
		if listing {
			return s.Approvals(ctx)
		}
		return s.Decide(ctx, c.Card, d)
	})
}
