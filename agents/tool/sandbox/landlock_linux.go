//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// oldestABI is the first that can refuse to truncate a file.
	oldestABI = 3
	// scopedABI is the first that can keep signals inside the sandbox.
	scopedABI = 6

	// handled is every right of oldestABI.
	handled = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	reading = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	writing = handled &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK)
	// ofFiles are the only rights that a rule about a file may name.
	ofFiles = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

// restrictFiles makes the system calls itself, because go-landlock restricts every thread.
func (p Policy) restrictFiles() error {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return unable("Landlock is not enabled in the kernel (%w)", errno)
	}
	if abi < oldestABI {
		return unable("its Landlock is version %d, and version %d (Linux 6.2) is needed", abi, oldestABI)
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handled}
	if abi >= scopedABI {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0) //nolint:gosec // the kernel's calling convention
	if errno != 0 {
		return unable("make a Landlock ruleset: %w", errno)
	}
	defer func() { _ = unix.Close(int(ruleset)) }()
	for access, paths := range map[uint64][]string{reading: slices.Concat(system, p.Read), writing: slices.Concat(p.Write, []string{os.DevNull})} {
		for _, path := range p.grants(paths) {
			if err := grant(ruleset, path, access); err != nil {
				return fmt.Errorf("give the sandbox %s: %w", path, err)
			}
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return unable("enforce Landlock: %w", errno)
	}
	return nil
}

func grant(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= ofFiles
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}                                                          //nolint:gosec // a descriptor is a C int
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0) //nolint:gosec // the kernel's calling convention
	if errno != 0 {
		return errno
	}
	return nil
}
