package files

import (
	"hash/crc32"
	"path"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// locks orders the changes to one file, and lets those to others wait for the disk together.
type locks struct {
	all   sync.RWMutex
	files [256]sync.Mutex
}

// lockFile goes by what every path to a file shares: its own name, folded. A folder may be
// reached through a link, and some disks ignore case and how an accent is composed.
func (l *locks) lockFile(name string) (unlock func()) {
	shared := cases.Fold().String(norm.NFD.String(path.Base(name)))
	file := &l.files[int(crc32.ChecksumIEEE([]byte(shared))>>1)%len(l.files)]
	l.all.RLock()
	file.Lock()
	return func() { file.Unlock(); l.all.RUnlock() }
}

func (l *locks) lockAll() (unlock func()) {
	l.all.Lock()
	return l.all.Unlock
}
