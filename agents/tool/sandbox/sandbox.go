// Package sandbox starts a program that can reach only the folders it is given
// and the system's programs, and can open no socket. It needs Linux 6.2 or later
// with Landlock, on amd64 or arm64, but no privilege and no help from main.
package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Policy is what a program may reach. Its paths are absolute, and one that does
// not exist grants nothing.
type Policy struct {
	// Read lists what it may read and run, beside the system's programs.
	Read []string
	// Write lists what it may also change.
	Write []string
	// Private lists what stays out of reach although a granted folder holds it.
	// A grant inside a private folder still stands.
	Private []string
	// Network permits IP sockets, to any address. Unix sockets stay closed.
	Network bool
}

// system is what programs need in order to start. Of /etc, where services keep
// their credentials, it has only public files.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/os-release", "/etc/passwd", "/etc/group",
	"/etc/nsswitch.conf", "/etc/hosts", "/etc/resolv.conf", "/etc/services", "/etc/mime.types", "/etc/fonts", "/etc/gitconfig",
	"/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies",
	"/dev/zero", "/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu",
}

// Available says why this system cannot confine a program, or is nil if it can.
func Available() error { return available() }

var available = sync.OnceValue(func() error { return Policy{}.confined(func() error { return nil }) })

// Start is cmd.Start, with the program and all its children confined. It never
// starts a program that it cannot confine.
func (p Policy) Start(cmd *exec.Cmd) error { return p.confined(cmd.Start) }

// Reads reports whether a confined program could read path.
func (p Policy) Reads(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	return err == nil && slices.ContainsFunc(p.grants(slices.Concat(system, p.Read, p.Write)), func(grant string) bool { return Holds(grant, path) })
}

// Holds reports whether path is folder or lies in it. Both are clean and have no links.
func Holds(folder, path string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == filepath.Separator || folder == string(filepath.Separator))
}

// Resolve follows the links in paths, and leaves out those that do not exist.
func Resolve(paths ...string) []string {
	var resolved []string
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
			resolved = append(resolved, target)
		}
	}
	return resolved
}

// grants replaces a folder that holds something private by its other entries,
// since Landlock has no rule that denies.
func (p Policy) grants(paths []string) []string {
	private, pending := Resolve(p.Private...), Resolve(paths...)
	var granted []string
	for len(pending) > 0 {
		path := pending[0]
		pending = pending[1:]
		if !slices.ContainsFunc(private, func(secret string) bool { return Holds(path, secret) }) {
			granted = append(granted, path)
		} else if !slices.Contains(private, path) {
			entries, _ := os.ReadDir(path) // what cannot be listed is not granted
			for _, entry := range entries {
				if entry.Type() != fs.ModeSymlink {
					pending = append(pending, filepath.Join(path, entry.Name()))
				}
			}
		}
	}
	return granted
}

func unable(format string, args ...any) error {
	return fmt.Errorf("this system cannot confine programs: "+format, args...)
}
