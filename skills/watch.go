package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"signoff/agents/tool/sandbox"
)

// settle gathers the many writes of one save or copy into one load.
const settle = 100 * time.Millisecond

// Watch loads the skills again when their files change, until ctx ends. It calls
// onChange once it is watching, and after each change of any kind. One Watch may
// run at a time. It returns an error only if it cannot start.
func (l *Library) Watch(ctx context.Context, onChange func(*Snapshot)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch the skills: %w", err)
	}
	defer func() { _ = watcher.Close() }()

	due := time.After(0)
	for {
		relevant := true
		select {
		case <-ctx.Done():
			return nil
		case event := <-watcher.Events:
			relevant = l.Snapshot().dependsOn(filepath.Clean(event.Name))
		case <-watcher.Errors: //nolint:errcheck // events were lost, and any of them may have mattered
		case <-l.changed:
		case <-due:
			due, relevant = nil, l.refresh(watcher)
			onChange(l.Snapshot())
		}
		if relevant && due == nil {
			due = time.After(settle)
		}
	}
}

// refresh watches first and loads second, so no change falls between the two.
// It reports whether the load found folders that are not yet watched.
func (l *Library) refresh(watcher *fsnotify.Watcher) (again bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	wanted := l.Snapshot().watched()
	for _, folder := range watcher.WatchList() {
		if !wanted[folder] {
			_ = watcher.Remove(folder) // it fails only if the watch has gone by itself
		}
	}
	var failed string
	var cause error
	for folder := range wanted {
		if err := watcher.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			failed, cause = folder, err
		}
	}
	s := newSnapshot(l.Snapshot().options)
	if cause != nil {
		s.Problems = append(s.Problems, warning(failed, fmt.Sprintf("the folder cannot be watched (%v); restart Signoff after a change to a skill", cause)))
	}
	l.current.Store(s)
	return !maps.Equal(wanted, s.watched())
}

// watched lists the folders searched, and the one in which each source would appear or be replaced.
func (s *Snapshot) watched() map[string]bool {
	folders := maps.Clone(s.folders)
	for _, place := range s.sourcePlaces() {
		for parent := filepath.Dir(place); ; parent = filepath.Dir(parent) {
			if _, err := os.Stat(parent); err == nil || parent == filepath.Dir(parent) {
				folders[parent] = true
				break
			}
		}
	}
	return folders
}

// dependsOn passes over the neighbours of a source, such as the database.
func (s *Snapshot) dependsOn(path string) bool {
	return s.folders[path] || s.folders[filepath.Dir(path)] ||
		slices.ContainsFunc(s.sourcePlaces(), func(place string) bool { return sandbox.Holds(path, place) })
}

// sourcePlaces spells each source with the links above it resolved, as events do.
func (s *Snapshot) sourcePlaces() (places []string) {
	for _, source := range s.Sources {
		if source.FS == nil {
			places = append(places, resolveAbove(source.Dir))
		}
	}
	return places
}

func resolveAbove(path string) string {
	parent := filepath.Dir(path)
	if resolved, err := filepath.EvalSymlinks(parent); err == nil {
		parent = resolved
	} else if parent != path {
		parent = resolveAbove(parent)
	}
	return filepath.Join(parent, filepath.Base(path))
}
