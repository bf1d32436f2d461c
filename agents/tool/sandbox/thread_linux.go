//go:build amd64 || arm64

package sandbox

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// confined calls start on a thread that is confined for good and then discarded.
// Landlock, seccomp and capabilities belong to a thread and pass to the programs
// that it starts, so the rest of the process is untouched. Go never makes
// another thread from a locked one.
func (p Policy) confined(start func() error) error {
	result := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			// The main thread is never discarded. Holding it sends the work to another.
			defer runtime.UnlockOSThread()
			result <- p.confined(start)
			return
		}
		err := p.restrictThread()
		if err == nil {
			err = start()
		}
		result <- err
	}()
	return <-result
}

func (p Policy) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return unable("no_new_privs: %w", err)
	}
	if err := p.restrictFiles(); err != nil {
		return err
	}
	// With no_new_privs, even root's programs do not get their capabilities back.
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return unable("drop capabilities: %w", err)
	}
	return p.restrictCalls()
}
