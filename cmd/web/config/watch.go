package config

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

	"signoff/agents/spec"
)

// settle is the quiet time after which a save, often several writes and a rename, counts as done.
const settle = 100 * time.Millisecond

// Watch loads the files after each save and passes the result to onChange, until
// ctx ends. It also does so once it is watching, so no save since Load is missed.
// It returns an error only if it cannot start.
func (l *Loader) Watch(ctx context.Context, onChange func(*Config)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch the configuration: %w", err)
	}
	defer func() { _ = watcher.Close() }()

	var watched interests
	due := time.NewTimer(0)
	defer due.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case event := <-watcher.Events:
			if watched.include(event.Name) {
				due.Reset(settle)
			}
		case <-watcher.Errors: //nolint:errcheck // events were lost, and any of them may have been a save
			due.Reset(settle)
		case <-due.C:
			watched = l.interests()
			problems := watched.watch(watcher)
			if !maps.Equal(watched.folders, l.interests().folders) {
				due.Reset(settle) // a folder came or went before its parent was watched
			}
			if c, err := l.Load(); err == nil {
				c.Problems = append(c.Problems, problems...)
				onChange(c)
			}
		}
	}
}

// interests says what to watch. It is always folders, since a watch on a file is
// lost when an editor replaces the file.
type interests struct {
	folders map[string]bool
	// paths are the files, the links to them and the folders above them. Others,
	// such as the database, share those folders and change all the time.
	paths             map[string]bool
	definitionFolders []string
}

func (l *Loader) interests() interests {
	in := interests{folders: map[string]bool{}, paths: map[string]bool{}}
	definitionFolders := l.definitionFolders()
	for _, path := range slices.Concat([]string{l.options.File}, definitionFolders, l.definitionFiles()) {
		for _, place := range trace(path) {
			in.folders[nearestFolder(filepath.Dir(place))] = true
			for ; !in.paths[place]; place = filepath.Dir(place) {
				in.paths[place] = true
			}
		}
	}
	for _, folder := range definitionFolders {
		folder = resolve(folder)
		in.definitionFolders, in.folders[nearestFolder(folder)] = append(in.definitionFolders, folder), true
	}
	return in
}

func nearestFolder(path string) string {
	for ; path != separator; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
	}
	return path
}

func (in interests) include(path string) bool {
	path = filepath.Clean(path)
	return in.paths[path] || slices.Contains(in.definitionFolders, filepath.Dir(path)) && spec.IsDefinition(filepath.Base(path))
}

// watch starts afresh, since a folder may have been replaced by another of its name.
func (in interests) watch(watcher *fsnotify.Watcher) []spec.Problem {
	for _, folder := range watcher.WatchList() {
		_ = watcher.Remove(folder) // it fails only if the watch has gone by itself
	}
	var problems []spec.Problem
	for _, folder := range slices.Sorted(maps.Keys(in.folders)) {
		if err := watcher.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			message := fmt.Sprintf("the folder cannot be watched (%v); restart Signoff after a change in it", err)
			problems = append(problems, spec.Problem{File: folder, Line: 1, Message: message, Warning: true})
		}
	}
	return problems
}
