package command

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"signoff/agents/tool/secret"
)

const (
	// maxOutput bounds each of stdout and stderr.
	maxOutput = 256 << 10
	// pipeGrace is how long a child left in the background may hold the output open.
	pipeGrace = time.Second
)

type output struct {
	// ExitCode is -1 if a signal ended the program.
	ExitCode int    `json:"exit_code"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`

	stdoutCut bool
}

// execute gives an output, with secrets masked, whenever the program has started.
func (c *Command) execute(ctx context.Context, elements []template, args json.RawMessage) (*output, error) {
	inv, err := c.invocation(elements, args)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.tool.Timeout)
	defer cancel()

	var stdout, stderr capture
	process := exec.CommandContext(ctx, inv.program, inv.argv[1:]...) //nolint:gosec // the operator names the program
	process.Dir, process.Env, process.Stdout, process.Stderr = c.workspace, inv.env, &stdout, &stderr
	// Its own session makes it a process group, and keeps it from prompting on Signoff's terminal.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.WaitDelay = pipeGrace
	err = process.Run()

	name, state := inv.argv[0], process.ProcessState
	if state == nil {
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	out := &output{state.ExitCode(), stdout.text(c.secrets), stderr.text(c.secrets), stdout.dropped > 0}
	switch {
	case state.Success():
		return out, nil
	case !state.Exited() && ctx.Err() != nil:
		return out, fmt.Errorf("%s was stopped before it finished (its time limit is %s): %w", name, c.tool.Timeout, ctx.Err())
	}
	return out, fmt.Errorf("%s ended with %s%s", name, state, lastWords(out.Stderr))
}

// lastWords is the end of stderr, where programs say what went wrong.
func lastWords(stderr string) string {
	const longest = 300
	words := strings.TrimSpace(stderr)
	if len(words) > longest {
		words = "…" + strings.ToValidUTF8(words[len(words)-longest:], "")
	}
	if words == "" {
		return ""
	}
	return ": " + words
}

// capture keeps the start of a stream and drains the rest, so the program never blocks.
type capture struct {
	kept    strings.Builder
	dropped int64
}

func (c *capture) Write(data []byte) (int, error) {
	room := min(len(data), maxOutput-c.kept.Len())
	c.kept.Write(data[:room])
	c.dropped += int64(len(data) - room)
	return len(data), nil
}

func (c *capture) text(secrets *secret.Set) string {
	if c.dropped == 0 {
		return secrets.Mask(c.kept.String())
	}
	return fmt.Sprintf("%s\n[cut at %d KiB: %d more bytes]", secrets.MaskHead(c.kept.String()), maxOutput>>10, c.dropped)
}
