package command

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

// longestArgument leaves room under the 128 KiB that Linux allows one argument.
const longestArgument = 120 << 10

// state is what a guard says of its target. A guard may well fail after a call,
// as when the call deleted the target, so the exit code is part of it.
type state struct {
	exitCode int
	text     string
}

func (s state) digest() string {
	return fmt.Sprintf("%d:%x", s.exitCode, sha256.Sum256([]byte(s.text)))
}

func (s state) String() string {
	const longest = 500
	text := s.text
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	if s.exitCode != 0 {
		text = strings.TrimSpace(fmt.Sprintf("%s (exit code %d)", text, s.exitCode))
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// memo is the state that a call left. It is a digest, since the text may hold masks.
type memo struct {
	After string `json:"after"`
}

// readGuard gives a state with an exit code above 0 if that is the only fault.
func (c *Command) readGuard(ctx context.Context, args json.RawMessage) (now state, err error) {
	out, err := c.execute(ctx, c.guard, args)
	if out != nil && out.stdoutCut {
		return now, fmt.Errorf("guard: its output is over %d KiB; have it print a version or a checksum", maxOutput>>10)
	}
	if out != nil {
		now = state{out.ExitCode, strings.TrimSuffix(out.Stdout, "\n")}
	}
	if err != nil {
		return now, fmt.Errorf("guard: %w", err)
	}
	return now, nil
}

func (c *Command) parseUndo(def Definition) (err error) {
	if c.undo, err = c.parseArgv(def.Undo, true); err != nil || c.undo == nil {
		return err
	}
	switch {
	case def.ReadOnly:
		return errors.New("a read_only tool leaves nothing to undo; remove one of the two")
	case c.undoUsesGuard() && c.guard == nil:
		return errors.New("${{ guard }} needs a guard; add one that prints the value to put back")
	}
	c.tool.Undo = &tool.Undo{Prepare: c.prepareUndo, Run: c.runUndo}
	return nil
}

func (c *Command) undoUsesGuard() bool {
	return slices.Contains(slices.Concat(c.undo...), part{kind: fromGuard})
}

// rememberState costs a call that succeeded only its undo, should the guard not answer.
func (c *Command) rememberState(ctx context.Context, args json.RawMessage) error {
	if deadline, ok := ctx.Deadline(); ok {
		// A guard that hangs must not turn the call into a time-out.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	if now, err := c.readGuard(ctx, args); err == nil || now.exitCode > 0 {
		return tool.Remember(ctx, memo{now.digest()})
	}
	return nil
}

// undoArgv puts the guard's output in its places, and checks that the undo could start.
func (c *Command) undoArgv(args json.RawMessage, guard string) ([]template, error) {
	// The journal would give back something else than the guard printed, or no program can take it.
	if c.undoUsesGuard() && (secret.HoldsMask(guard) || strings.ContainsAny(guard, "\x00\ufffd") || len(guard) > longestArgument) {
		return nil, errors.New("the guard's output held a secret, binary data or too much text, so it cannot be put back; do so by hand")
	}
	argv := make([]template, len(c.undo))
	for i, element := range c.undo {
		argv[i] = slices.Clone(element)
		for j := range element {
			if element[j].kind == fromGuard {
				argv[i][j].text = guard
			}
		}
	}
	_, err := c.invocation(argv, args)
	return argv, err
}

// unchanged returns the target's state, provided that it is the one that the call left.
func (c *Command) unchanged(ctx context.Context, done tool.Done) (state, error) {
	var left memo
	if err := json.Unmarshal(done.Memo, &left); err != nil {
		return state{}, errors.New("the guard gave no answer after this call, so later changes cannot be ruled out; undo it by hand")
	}
	now, err := c.readGuard(ctx, done.Args)
	switch {
	case now.digest() == left.After && (err == nil || now.exitCode > 0):
		return now, nil
	case err != nil:
		return now, err
	}
	return now, fmt.Errorf("the target has changed since this call, so nothing was undone: its guard now gives %q; undo the later change first", now)
}

func (c *Command) prepareUndo(ctx context.Context, done tool.Done) (tool.Prepared, error) {
	if _, err := c.undoArgv(done.Args, done.Guard); err != nil {
		return tool.Prepared{}, err
	}
	preview := tool.Preview{Sentence: "Run the undo command of " + c.tool.Name}
	if c.guard == nil {
		preview.Text = "This tool has no guard, so Signoff cannot tell whether its target has changed since the call."
		return tool.Prepared{Preview: preview}, nil
	}
	now, err := c.unchanged(ctx, done)
	preview.Table = [][]string{{"Now", "Before the call"}, {now.String(), state{text: done.Guard}.String()}}
	prepared := tool.Prepared{Guard: now.digest(), Preview: preview}
	if args := c.argsOfUndo(done); args != nil && err == nil {
		return prepared.AsCallOf(c.tool.Name, args)
	}
	return prepared, err
}

// argsOfUndo gives the arguments with which the command would be its own undo. It is nil
// unless the undo is the command with the guard's output in the place of an argument.
func (c *Command) argsOfUndo(done tool.Done) map[string]any {
	args, err := tool.DecodeArgs(done.Args)
	if err != nil || !c.undoUsesGuard() {
		return nil
	}
	fits := func(command, undo part) bool {
		if command.kind != fromArgs || undo.kind != fromGuard {
			return command == undo
		}
		_, isText := args[command.text].(string)
		if args[command.text] = done.Guard; !isText && json.Valid([]byte(done.Guard)) {
			args[command.text] = json.RawMessage(done.Guard)
		}
		return true
	}
	if !slices.EqualFunc(c.command, c.undo, func(command, undo template) bool { return slices.EqualFunc(command, undo, fits) }) {
		return nil
	}
	return args
}

func (c *Command) runUndo(ctx context.Context, done tool.Done) (json.RawMessage, error) {
	argv, err := c.undoArgv(done.Args, done.Guard)
	if err == nil && c.guard != nil {
		_, err = c.unchanged(ctx, done)
	}
	if err != nil {
		return nil, err
	}
	return result(c.execute(ctx, argv, done.Args))
}
