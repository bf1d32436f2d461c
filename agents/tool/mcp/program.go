package mcp

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"signoff/agents/tool/command"
)

// exitGrace is how long a program gets after its input is closed, and again after SIGTERM.
const exitGrace = time.Second

// program is a server's process group. Writing to it feeds its input.
type program struct {
	io.WriteCloser
	process  *exec.Cmd
	messages io.ReadCloser
	exited   chan struct{}

	ending sync.Once
	// killed is true, after end, if it did not exit by itself.
	killed bool
}

func (s *server) startProgram() (*program, error) {
	process, err := s.command()
	if err != nil {
		return nil, err
	}
	p := &program{process: process, exited: make(chan struct{})}
	if p.WriteCloser, err = process.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, toStdout := io.Pipe()
	process.Stdout, process.Stderr, process.WaitDelay = toStdout, &s.output, exitGrace
	// Its own session makes it a process group, and keeps it from prompting on Signoff's terminal.
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.output.reset()
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w; install it, or give its full path", s.def.Command, cmp.Or(errors.Unwrap(err), err))
	}
	p.messages = onlyMessages(stdout, &s.output)
	go func() {
		_ = process.Wait() // ProcessState holds the outcome
		p.signal(syscall.SIGKILL)
		_ = toStdout.Close()
		close(p.exited)
	}()
	return p, nil
}

func (s *server) command() (*exec.Cmd, error) {
	argv := append([]string{s.def.Command}, s.def.Args...)
	for i, written := range argv {
		var err error
		if argv[i], err = s.expand(written, s.def.Env); err != nil {
			return nil, err
		}
	}
	given, err := s.expandAll(s.def.Env)
	if err != nil {
		return nil, err
	}
	process := exec.Command(findIn(given["PATH"], argv[0]), argv[1:]...) //nolint:gosec // the operator names the program
	// Never nil, which would hand the program the whole of Signoff's environment.
	process.Env = append([]string{}, command.BaseEnvironment()...)
	for name, value := range given {
		process.Env = append(process.Env, name+"="+value)
	}
	if process.Dir = s.def.Dir; process.Dir != "" {
		_, err = os.Stat(process.Dir)
		return process, err
	}
	if s.folder == "" {
		return nil, errors.New("it has no folder to run in; set its Dir, or the Setup's Folder")
	}
	process.Dir = filepath.Join(s.folder, strings.TrimSuffix(s.def.Prefix(), "_"))
	return process, os.MkdirAll(process.Dir, 0o700)
}

// findIn looks on the entry's own PATH, which exec does not.
func findIn(path, name string) string {
	for _, folder := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) && filepath.Base(name) == name {
			return found
		}
	}
	return name
}

// onlyMessages diverts the banners and log lines that many servers print among
// their messages, at the first of which the SDK would give up.
func onlyMessages(stdout *io.PipeReader, other io.Writer) io.ReadCloser {
	messages, toMessages := io.Pipe()
	go func() {
		lines := bufio.NewScanner(stdout)
		lines.Buffer(nil, maxMessage)
		for lines.Scan() {
			line, to := []byte(strings.TrimSpace(lines.Text())+"\n"), io.Writer(toMessages)
			if _, err := jsonrpc.DecodeMessage(line); err != nil {
				to = other
			}
			_, _ = to.Write(line) // once nobody reads, the rest is drained
		}
		if lines.Err() != nil {
			_, _ = fmt.Fprintf(other, "[a message was over the limit of %d MiB]\n", maxMessage>>20)
		}
		_ = toMessages.CloseWithError(lines.Err())
		_ = stdout.Close()
	}()
	return messages
}

// Write gives up on a program that has stopped reading, which the SDK would wait on for ever.
func (p *program) Write(data []byte) (int, error) {
	stuck := time.AfterFunc(answerLimit, p.end)
	defer stuck.Stop()
	return p.WriteCloser.Write(data)
}

func (p *program) signal(signal syscall.Signal) {
	_ = syscall.Kill(-p.process.Process.Pid, signal) // it fails only if the group is gone
}

// end returns when the program and its children are gone.
func (p *program) end() {
	p.ending.Do(func() {
		_, _ = p.Close(), p.messages.Close()
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			select {
			case <-p.exited:
				return
			case <-time.After(exitGrace):
				p.killed = true
				p.signal(signal)
			}
		}
		<-p.exited
	})
}
