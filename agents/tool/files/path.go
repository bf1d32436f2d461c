package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

const maxPathSize = 1024

// clean gives the one spelling of a path, relative to the workspace. Models
// write /notes.txt for notes.txt, so a leading slash means the workspace's top,
// unless it leads to a folder that the workspace lacks, as /etc/hosts does.
func (v view) clean(given string) (string, error) {
	if len(given) > maxPathSize || strings.ContainsFunc(given, unicode.IsControl) {
		return "", fmt.Errorf("a path must be one line of at most %d bytes, such as notes/todo.md", maxPathSize)
	}
	name := given
	if rest, ok := strings.CutPrefix(name+"/", v.dir+"/"); ok {
		name = "./" + rest
	}
	rooted := strings.HasPrefix(name, "/")
	name = path.Clean(strings.TrimLeft(name, "/"))
	top := topOf(name)
	outside := top == ".." || top == "~"
	if rooted && top != name {
		_, err := v.Stat(top)
		outside = outside || err != nil
	}
	if outside {
		return "", fmt.Errorf("%s is outside the workspace; give a path inside it, such as notes/todo.md", given)
	}
	return name, nil
}

// find cleans a path that must exist.
func (v view) find(ctx context.Context, given string) (string, fs.FileInfo, error) {
	name, err := v.clean(given)
	if err != nil {
		return "", nil, err
	}
	info, err := v.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, v.missing(ctx, name)
	}
	if err != nil {
		return "", nil, failure("open", name, err)
	}
	return name, info, nil
}

// missing answers a wrong name with the real ones most like it.
func (v view) missing(ctx context.Context, name string) error {
	const mostCompared, mostShown = 5000, 5
	var names []string
	distance := map[string]int{}
	wanted := strings.ToLower(path.Base(name))
	_ = v.walk(ctx, ".", func(other string, _ fs.DirEntry, err error) error { // any names found will do
		if err == nil && other != "." {
			names = append(names, other)
			distance[other] = levenshtein.ComputeDistance(wanted, strings.ToLower(path.Base(other)))
		}
		if len(names) == mostCompared {
			return fs.SkipAll
		}
		return nil
	})
	if len(names) == 0 {
		return fmt.Errorf("%s does not exist; the workspace is empty", name)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return fmt.Errorf("%s does not exist; the nearest names are %s", name, strings.Join(names[:min(len(names), mostShown)], ", "))
}

// failure leaves out the system call's name and the workspace's place on the machine.
func failure(verb, name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}

func mustBePlain(name string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file in it, as list_files shows them", name)
	case info.Mode()&fs.ModeSymlink != 0:
		return fmt.Errorf("%s is a link; name the file that it points to", name)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a pipe, socket or device; only plain files can be used", name)
	}
	return nil
}
