// Package pgserver runs a private PostgreSQL server, for tests and benchmarks.
package pgserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server listens on loopback only, and asks for no password.
type Server struct {
	// URL names its database postgres, and stays the same across restarts.
	URL string

	programs, folder string
	arguments        []string
	owner            *syscall.Credential
	process          *exec.Cmd
	ended            chan struct{}
}

// Quick are settings that spare the disk. What is committed still survives Crash, though not a power cut.
var Quick = []string{"fsync=off", "full_page_writes=off"}

// Programs is the folder of PostgreSQL's programs, which Debian and Homebrew keep off the PATH.
func Programs() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	for _, pattern := range []string{"/usr/lib/postgresql/*", "/opt/homebrew/opt/postgresql*", "/usr/local/opt/postgresql*"} {
		if found, _ := filepath.Glob(pattern + "/bin/initdb"); found != nil { // the patterns are valid
			return filepath.Dir(found[len(found)-1]), nil
		}
	}
	return "", errors.New("PostgreSQL is not installed: make test installs it")
}

// New makes a server in a temporary folder and starts it. Each setting is NAME=VALUE.
func New(settings ...string) (s *Server, err error) {
	s = &Server{}
	if s.programs, err = Programs(); err != nil {
		return nil, err
	}
	port, err := freePort()
	if err == nil {
		err = s.makeFolder()
	}
	if err != nil {
		return nil, err
	}
	s.URL = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", port)
	s.arguments = []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", "", "-c", "max_connections=300"}
	for _, setting := range settings {
		s.arguments = append(s.arguments, "-c", setting)
	}
	if output, err := s.command("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("initdb: %w: %s", err, output), s.Close())
	}
	if err := s.Start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// makeFolder gives root's folder to nobody, since PostgreSQL refuses to run as root.
func (s *Server) makeFolder() (err error) {
	if os.Geteuid() != 0 {
		s.folder, err = os.MkdirTemp("", "signoff-postgres")
		return err
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	s.folder, err = os.MkdirTemp("/tmp", "signoff-postgres") // root's own TMPDIR may be closed to others
	return errors.Join(uidErr, gidErr, err, os.Chown(s.folder, int(s.owner.Uid), int(s.owner.Gid)))
}

func (s *Server) command(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.programs, program), arguments...) //nolint:gosec // PostgreSQL's own programs
	command.Dir, command.SysProcAttr = s.folder, &syscall.SysProcAttr{Credential: s.owner}
	return command
}

// Start returns once the server answers.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	process, ended := s.command("postgres", s.arguments...), make(chan struct{}, 1)
	process.Stderr = log
	if err := errors.Join(process.Start(), log.Close()); err != nil {
		return err
	}
	s.process, s.ended = process, ended
	go func() {
		_ = process.Wait() // its log tells why
		ended <- struct{}{}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for len(ended) == 0 && ctx.Err() == nil {
		if conn, err := pgx.Connect(ctx, s.URL); err == nil {
			return conn.Close(ctx)
		}
		time.Sleep(20 * time.Millisecond)
	}
	said, err := os.ReadFile(log.Name())
	return errors.Join(fmt.Errorf("PostgreSQL did not start: %s", said), err)
}

// Stop ends the server as a service manager does.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash ends the server at once, so that its next start must recover.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal syscall.Signal) {
	if s.process != nil {
		_ = s.process.Process.Signal(signal) // it may have ended by itself
		<-s.ended
		s.process = nil
	}
}

// Close ends the server and deletes its data.
func (s *Server) Close() error {
	s.Crash()
	return os.RemoveAll(s.folder)
}
