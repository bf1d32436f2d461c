package files

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	// mostInATurn ends a turn of a process that is always writing, so that others get theirs.
	mostInATurn = 256
	// longestLockWait is well under a call's time limit, which would leave its outcome unknown.
	longestLockWait = 10 * time.Second
	lockPoll        = time.Millisecond
)

// folderLock keeps other processes from changing the workspace. The changes of this one
// share a turn, and so still wait for the disk together.
type folderLock struct {
	mu      sync.Mutex
	current *turn
}

// turn is one holding of the folder's lock. It is over once nobody is inside.
type turn struct {
	folder *flock.Flock
	joined int
	inside atomic.Int32
}

func (l *folderLock) lock(ctx context.Context, dir string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, longestLockWait)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil || !l.current.join() {
		next := &turn{folder: flock.New(dir, flock.SetFlag(os.O_RDONLY)), joined: 1}
		if _, err := next.folder.TryLockContext(ctx, lockPoll); err != nil {
			return nil, fmt.Errorf("the workspace could not be locked, so nothing was changed; see whether another node is stuck: %w", err)
		}
		next.inside.Store(1)
		l.current = next
	}
	return l.current.leave, nil
}

func (t *turn) join() bool {
	for inside := t.inside.Load(); inside > 0 && t.joined < mostInATurn; inside = t.inside.Load() {
		if t.inside.CompareAndSwap(inside, inside+1) {
			t.joined++
			return true
		}
	}
	return false
}

func (t *turn) leave() {
	if t.inside.Add(-1) == 0 {
		_ = t.folder.Unlock() // it fails only for a descriptor that is not open
	}
}
