//go:build amd64 || arm64

package sandbox

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. An argument's is that of its low half.
const (
	atNumber = 0
	atArch   = 4
	atArg0   = 16
	atArg1   = 24
)

const (
	allow  = unix.SECCOMP_RET_ALLOW
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	// unsupported is what a file system without extended attributes answers.
	unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
	// ignore reports success and does nothing.
	ignore = unix.SECCOMP_RET_ERRNO

	// x32 marks a second set of call numbers on amd64.
	x32            = 0x40000000
	socketTypeMask = 0xf
)

var (
	// io_uring can open sockets unseen, and the others reach into processes or the user's keys.
	absentCalls = []uint32{
		unix.SYS_IO_URING_SETUP, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
		unix.SYS_PERF_EVENT_OPEN, unix.SYS_BPF, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	}
	// Landlock does not cover a file's mode, owner or access list, so a program
	// could open the token to other users. Copying a file sets its mode, so an
	// error would break ordinary programs.
	ownershipCalls = slices.Concat(olderOwnershipCalls, []uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT})
	attributeCalls = []uint32{
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
	}
)

type program = []unix.SockFilter

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func answer(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

// when runs the parts, which end in an answer, if the loaded word passes the test.
func when(test uint16, value uint32, parts ...program) program {
	body := slices.Concat(parts...)
	return append(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...) //nolint:gosec // the filter has under 100 instructions
}

func answerEach(values []uint32, action uint32) (p program) {
	for _, value := range values {
		p = append(p, when(unix.BPF_JEQ, value, answer(action))...)
	}
	return p
}

func (p Policy) restrictCalls() error {
	var families []uint32
	if p.Network {
		families = []uint32{unix.AF_INET, unix.AF_INET6}
	}
	filter := slices.Concat(load(atArch), when(unix.BPF_JEQ, arch,
		load(atNumber),
		when(unix.BPF_JGE, x32, answer(absent)),
		answerEach(absentCalls, absent), answerEach(ownershipCalls, ignore), answerEach(attributeCalls, unsupported),
		when(unix.BPF_JEQ, unix.SYS_SOCKET, load(atArg0), answerEach(families, allow), answer(refuse)),
		// A pair of stream sockets is a pipe, but a datagram socket can send to any address.
		when(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, load(atArg1), program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketTypeMask}},
			answerEach([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, allow), answer(refuse)),
		answer(allow),
	), answer(absent))
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}                                                            //nolint:gosec // the filter has under 100 instructions
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&header))); errno != 0 { //nolint:gosec // the kernel's calling convention
		return unable("install a seccomp filter: %w", errno)
	}
	return nil
}
