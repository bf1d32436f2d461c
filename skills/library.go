package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	atomicfile "github.com/natefinch/atomic"
)

// ErrNotFound is wrapped by errors about a skill or a staged upload that does not exist.
var ErrNotFound = errors.New("not found")

var errNoData = errors.New("the library has no data folder to keep this in; set Options.Data")

// Library holds the current Snapshot. It is safe for concurrent use.
type Library struct {
	current atomic.Pointer[Snapshot]
	// changed tells Watch of a snapshot that it did not make.
	changed chan struct{}

	// mutex orders loads and changes, so that an older scan never replaces a newer one.
	mutex  sync.Mutex
	staged map[string]*Staged
}

// Open loads the skills and writes nothing. What is wrong is in the Snapshot, and stops nothing else.
func Open(options Options) *Library {
	l := &Library{changed: make(chan struct{}, 1), staged: map[string]*Staged{}}
	l.current.Store(newSnapshot(options.absolute()))
	return l
}

// Snapshot returns the skills as last loaded.
func (l *Library) Snapshot() *Snapshot { return l.current.Load() }

// Configure puts other options in force and loads the skills again. Take Tools again afterwards.
func (l *Library) Configure(options Options) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.publish(options.absolute())
}

// publish needs the mutex.
func (l *Library) publish(options Options) {
	l.current.Store(newSnapshot(options))
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// SetOn turns a skill on or off by name, whichever source holds it now or later.
func (l *Library) SetOn(name string, on bool) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	s := l.Snapshot()
	if s.Get(name) == nil {
		return fmt.Errorf("skill %q: %w", name, ErrNotFound)
	}
	if s.options.Data == "" {
		return errNoData
	}
	off, err := readOff(s.options.Data)
	if err != nil {
		return err
	}
	if off[key(name)] = true; on {
		delete(off, key(name))
	}
	if err := os.MkdirAll(s.options.Data, 0o700); err != nil {
		return err
	}
	if err := atomicfile.WriteFile(offPath(s.options.Data), strings.NewReader(strings.Join(slices.Sorted(maps.Keys(off)), "\n")+"\n")); err != nil {
		return fmt.Errorf("save which skills are off: %w", err)
	}
	l.publish(s.options)
	return nil
}

func offPath(data string) string { return filepath.Join(data, "skills-off.txt") }

func readOff(data string) (map[string]bool, error) {
	off := map[string]bool{}
	if data == "" {
		return off, nil
	}
	text, err := os.ReadFile(offPath(data))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for name := range strings.FieldsSeq(strings.TrimPrefix(string(text), "\ufeff")) {
		off[key(name)] = true
	}
	return off, failure("the list of skills that are off", err)
}
