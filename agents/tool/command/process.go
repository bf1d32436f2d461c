package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"signoff/agents/tool/secret"
)

const (
	// maxOutput bounds each of stdout and stderr by default.
	maxOutput = 256 << 10
	// pipeGrace is how long a child left in the background may hold the output open.
	pipeGrace = time.Second
)

// Output is what a program left behind, with secrets masked.
type Output struct {
	// ExitCode is -1 if a signal ended the program.
	ExitCode int    `json:"exit_code"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`

	stdoutCut bool
}

// Process is one run of a program, with no terminal and no input.
type Process struct {
	// Name is what errors call the program, and Path is its file.
	Name, Path string
	Args       []string
	Dir        string
	// Env is the whole environment; see BaseEnvironment.
	Env []string
	// Timeout kills the whole process group.
	Timeout time.Duration
	// MaxOutput bounds each of stdout and stderr, in bytes. Zero means 256 KiB.
	MaxOutput int
	Secrets   *secret.Set
	// Start, if set, is called in place of the command's own Start.
	Start func(*exec.Cmd) error
	// EndChildren kills what the program leaves running in its group when it exits.
	EndChildren bool
}

// BaseEnvironment is all that a program inherits: PATH, HOME and the locale.
func BaseEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name != "PATH" && name != "HOME" && name != "LANG" && name != "LANGUAGE" && !strings.HasPrefix(name, "LC_")
	})
}

func (c *Command) execute(ctx context.Context, elements []template, args json.RawMessage) (*Output, error) {
	inv, err := c.invocation(elements, args)
	if err != nil {
		return nil, err
	}
	return Process{
		Name: inv.argv[0], Path: inv.program, Args: inv.argv[1:], Dir: c.workspace, Env: inv.env,
		Timeout: c.tool.Timeout, Secrets: c.secrets,
	}.Run(ctx)
}

// Run gives an Output whenever the program has started, and an error unless it exited with 0.
func (p Process) Run(ctx context.Context) (*Output, error) {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()

	limit := cmp.Or(p.MaxOutput, maxOutput)
	stdout, stderr := &capture{limit: limit}, &capture{limit: limit}
	process := exec.CommandContext(ctx, p.Path, p.Args...) //nolint:gosec // the operator names the program
	// Env is never nil, which would hand the program the whole of Signoff's environment.
	process.Dir, process.Env, process.Stdout, process.Stderr = p.Dir, append([]string{}, p.Env...), stdout, stderr
	// Its own session makes it a process group, and keeps it from prompting on Signoff's terminal.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.WaitDelay = pipeGrace
	if p.Start == nil {
		p.Start = (*exec.Cmd).Start
	}
	err := p.Start(process)
	if err == nil {
		err = process.Wait()
	}
	state := process.ProcessState
	if state == nil {
		return nil, fmt.Errorf("cannot start %s: %w", p.Name, err)
	}
	if p.EndChildren {
		_ = process.Cancel() // it fails if there are none
	}
	out := &Output{state.ExitCode(), stdout.text(p.Secrets), stderr.text(p.Secrets), stdout.dropped > 0}
	switch {
	case state.Success():
		return out, nil
	case !state.Exited() && ctx.Err() != nil:
		return out, fmt.Errorf("%s was stopped before it finished (its time limit is %s): %w", p.Name, p.Timeout, ctx.Err())
	}
	return out, fmt.Errorf("%s ended with %s%s", p.Name, state, lastWords(out.Stderr))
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
	limit   int
	kept    strings.Builder
	dropped int64
}

func (c *capture) Write(data []byte) (int, error) {
	room := min(len(data), c.limit-c.kept.Len())
	c.kept.Write(data[:room])
	c.dropped += int64(len(data) - room)
	return len(data), nil
}

func (c *capture) text(secrets *secret.Set) string {
	if c.dropped == 0 {
		return secrets.Mask(c.kept.String())
	}
	return fmt.Sprintf("%s\n[cut at %d KiB: %d more bytes]", secrets.MaskHead(c.kept.String()), c.limit>>10, c.dropped)
}
