package config

import (
	"os"
	"path/filepath"
	"strings"

	"signoff/agents/spec"
)

const separator = string(filepath.Separator)

// trace follows an absolute path as the system would, and gives each link on the
// way, then the place where it ends. Unlike filepath.EvalSymlinks it also
// follows a path that does not exist yet.
func trace(path string) []string {
	const mostLinks = 40
	var links []string
	at, rest := separator, strings.Split(path, separator)
	for len(rest) > 0 {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || len(links) == mostLinks {
			at = next
			continue
		}
		links, rest = append(links, next), append(strings.Split(target, separator), rest...)
		if filepath.IsAbs(target) {
			at = separator
		}
	}
	return append(links, at)
}

func resolve(path string) string {
	places := trace(path)
	return places[len(places)-1]
}

// samePlace also asks the system, which may ignore letter case or mount a folder twice.
func samePlace(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr == nil && secondErr == nil {
		return os.SameFile(first, second)
	}
	return resolve(a) == resolve(b)
}

// Holds reports whether path, or a link on the way to it, lies in folder or is folder.
func Holds(folder, path string) bool {
	places := trace(path)
	for i, place := range places {
		if i < len(places)-1 {
			place = filepath.Dir(place) // a link lies in its parent, wherever it points
		}
		if liesIn(folder, place) {
			return true
		}
	}
	return false
}

// liesIn takes a place that has no links in it.
func liesIn(folder, place string) bool {
	for ; !samePlace(folder, place); place = filepath.Dir(place) {
		if place == separator {
			return false
		}
	}
	return true
}

// path reads a path that is absolute, starts with ~/, or is relative to the file's folder.
func (l *Loader) path(node *spec.Node) string {
	text := node.Text()
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			node.Errorf("%v; give the full path", err)
		}
		return filepath.Join(home, rest)
	}
	if text == "" || filepath.IsAbs(text) {
		return text
	}
	return filepath.Join(filepath.Dir(l.options.File), text)
}
