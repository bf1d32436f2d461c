package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"signoff/agents/tool/sandbox"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setUp makes given/file, given/token, out/ and other/file.
func setUp(t *testing.T) (string, sandbox.Policy) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	for _, name := range []string{"given/file", "given/token", "out/file", "other/file"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	must(t, os.Symlink("../other/file", dir+"/given/link"))
	return dir, sandbox.Policy{Read: []string{dir + "/given"}, Write: []string{dir + "/out"}, Private: []string{dir + "/given/token"}}
}

func run(p sandbox.Policy, dir string, argv ...string) (string, error) {
	var out strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, &out, &out, []string{"PATH=/usr/bin:/bin"}
	err := p.Start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	return out.String(), err
}

func TestFiles(t *testing.T) {
	dir, policy := setUp(t)
	for script, allowed := range map[string]bool{
		"cat given/file >/dev/null": true, "mkdir out/a && cp -p given/file out/a/b && mv out/a/b out/c && rm out/c": true,
		"cat other/file": false, "ls other": false, "cat given/link": false, "cat given/token": false, "echo >given/file": false,
		"echo >other/new": false, "rm other/file": false, "ln other/file out/hard": false, "cat /proc/$PPID/environ": false,
	} {
		if out, err := run(policy, dir, "/bin/sh", "-c", script); (err == nil) != allowed {
			t.Errorf("%s: got %v, %s", script, err, out)
		}
	}
	for name, want := range map[string]bool{"given/file": true, "out/file": true, "given/token": false, "given/link": false} {
		if policy.Reads(filepath.Join(dir, name)) != want {
			t.Errorf("Reads(%s) is not %v", name, want)
		}
	}
}

func TestModesDoNotChange(t *testing.T) {
	dir, policy := setUp(t)
	_, err := run(policy, dir, "/bin/sh", "-c", "chmod 644 given/token")
	must(t, err)
	if info, err := os.Stat(dir + "/given/token"); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}

func TestSockets(t *testing.T) {
	dir, policy := setUp(t)
	const python = "/usr/bin/python3"
	if !policy.Reads(python) {
		t.Skip("no " + python)
	}
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	local, err := net.Listen("unix", dir+"/out/s")
	must(t, err)
	t.Cleanup(func() { _, _, _ = tcp.Close(), udp.Close(), local.Close() })
	for _, c := range []struct {
		code            string
		closed, granted bool
	}{
		{fmt.Sprintf("socket().connect(('127.0.0.1', %d))", tcp.Addr().(*net.TCPAddr).Port), false, true},
		{fmt.Sprintf("socket(type=SOCK_DGRAM).sendto(b'x', ('127.0.0.1', %d))", udp.LocalAddr().(*net.UDPAddr).Port), false, true},
		{"socket(AF_UNIX).connect('out/s')", false, false},
		{"socketpair(type=SOCK_DGRAM)", false, false},
		{"socketpair()", true, true},
	} {
		for network, allowed := range map[bool]bool{false: c.closed, true: c.granted} {
			policy.Network = network
			out, err := run(policy, dir, python, "-Sc", "from socket import *; "+c.code)
			if (err == nil) != allowed || !allowed && !strings.Contains(out, "PermissionError") {
				t.Errorf("%s with network %v: got %v, %s", c.code, network, err, out)
			}
		}
	}
}

func TestTheCallerStaysFree(t *testing.T) {
	dir, policy := setUp(t)
	var group sync.WaitGroup
	for range 40 {
		group.Go(func() {
			if out, err := run(policy, dir, "/bin/sh", "-c", ":"); err != nil {
				t.Error(out, err)
			}
			if out, err := exec.Command("cat", dir+"/other/file").CombinedOutput(); err != nil {
				t.Errorf("%s: %v", out, err)
			}
		})
	}
	group.Wait()
}
