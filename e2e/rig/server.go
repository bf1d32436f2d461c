// Package rig runs the real Signoff binary, and a real browser, for tests and benchmarks.
package rig

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"signoff/agents/llm/llmtest"
)

// Token is the owner's, on every Server.
const Token = "a-token-for-tests"

var folder string

// Root is the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

var build = sync.OnceValues(func() (_ string, err error) {
	if folder, err = os.MkdirTemp("", "signoff-rig"); err != nil {
		return "", err
	}
	binary := filepath.Join(folder, "signoff")
	command := exec.Command("go", append(append([]string{"build"}, buildFlags...), "-o", binary, "./cmd/web")...) //nolint:gosec // fixed arguments
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return binary, nil
})

// Main is the TestMain of a package that uses the rig.
func Main(m *testing.M) {
	code := m.Run()
	stopBrowser()
	if folder != "" {
		_ = os.RemoveAll(folder) // it is only a temporary folder
	}
	os.Exit(code)
}

// Server is an installation of Signoff, whose model is scripted.
type Server struct {
	// URL is set once it has started, and stays the same across restarts.
	URL string
	// Link is the sign-in link that it printed last.
	Link          string
	Data, Project string
	Model         *llmtest.Model
	// Binary, if set, is run in place of one built from the checkout.
	Binary string
	// Env is laid over the environment of each process.
	Env []string

	t       testing.TB
	token   string
	process *exec.Cmd
	log     bytes.Buffer
}

// New makes an installation, and does not start it.
func New(t testing.TB, script llmtest.Script) *Server {
	t.Helper()
	return WithModel(t, llmtest.New(script))
}

// WithModel is New for a model whose fields have been set.
func WithModel(t testing.TB, model *llmtest.Model) *Server {
	t.Helper()
	s := &Server{t: t, token: Token, Data: t.TempDir(), Project: t.TempDir(), Model: model}
	s.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0", "SIGNOFF_TOKEN=" + Token, "OLLAMA_HOST=" + s.Model.Ollama(t)}
	t.Cleanup(s.finish)
	return s
}

func (s *Server) finish() {
	s.Kill()
	if log := s.log.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
		s.t.Errorf("the server crashed or raced:\n%s", log)
	} else if s.t.Failed() {
		s.t.Logf("the server's log:\n%s", log)
	}
}

// Write puts a file in the data folder.
func (s *Server) Write(name, content string) *Server {
	s.t.Helper()
	path := filepath.Join(s.Data, name)
	must(s.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	return s
}

// Read returns a file of the data folder, or "" if there is none.
func (s *Server) Read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.Data, name)) //nolint:gosec // the test's own folder
	return string(content)
}

// Command is signoff with these arguments, on this installation.
func (s *Server) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	binary := s.Binary
	if binary == "" {
		built, err := build()
		must(s.t, err)
		binary = built
	}
	command := exec.Command(binary, args...) //nolint:gosec // the binary that was just built
	address := cmp.Or(strings.TrimPrefix(s.URL, "http://"), "127.0.0.1:0")
	command.Dir, command.Env = s.Project, append([]string{"SIGNOFF_DATA=" + s.Data, "SIGNOFF_ADDR=" + address}, s.Env...)
	return command
}

// Start serves, and returns once the server has said that it does.
func (s *Server) Start(args ...string) *Server {
	s.t.Helper()
	s.process = s.Command(args...)
	s.process.Stderr = &s.log
	output, err := s.process.StdoutPipe()
	must(s.t, err)
	must(s.t, s.process.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		s.t.Fatalf("the server did not start: %v", err)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	s.Link = strings.TrimSpace(line[strings.Index(line, "http"):])
	s.URL, _, _ = strings.Cut(s.Link, "/login")
	return s
}

// PID is that of the running server.
func (s *Server) PID() int { return s.process.Process.Pid }

// Kill ends the server with no warning.
func (s *Server) Kill() { _ = s.Signal(syscall.SIGKILL) }

// Signal sends a signal, and returns how the server ended.
func (s *Server) Signal(signal syscall.Signal) error {
	process := s.process
	if process == nil {
		return nil
	}
	s.process = nil
	return errors.Join(process.Process.Signal(signal), process.Wait())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
