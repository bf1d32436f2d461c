package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"signoff/agents/spec"
	"signoff/agents/tool/sandbox"
)

const (
	skillFile = "SKILL.md"
	// maxDepth is how many folders below its source a skill may lie.
	maxDepth = 6
	// maxFolders bounds one source, which a link may have led to a whole disk.
	maxFolders = 100_000
	// halfInstalled begins the name of a folder that is still being copied.
	halfInstalled = ".installing-"
)

// scan finds the skills of one source after another.
type scan struct {
	// private and workspace have their links resolved.
	private, workspace []string
	// nameless is a folder whose name says nothing about the skill in it.
	nameless string

	// visited holds each folder on disk, with links resolved, so that a skill
	// linked into two sources counts once.
	visited  map[string]bool
	skills   []*Skill
	problems spec.Problems
}

// folder is one folder of a source, and then what was found in it.
type folder struct {
	// path is as a person would find it, and resolved has no links in it.
	path, resolved string

	skill    *Skill
	children []*folder
	problems spec.Problems
}

// add goes level by level, so that of two skills with one name the shallower comes first.
func (sc *scan) add(source Source) {
	level := []*folder{{path: source.Dir, resolved: source.Dir}}
	if source.FS == nil {
		resolved, err := filepath.EvalSymlinks(source.Dir)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				sc.problems = append(sc.problems, warning(source.Dir, failure("the folder", err).Error()))
			}
			return
		}
		level[0].resolved = resolved
	}
	for depth, count := 0, 0; len(level) > 0 && depth <= maxDepth; depth++ {
		if source.FS == nil {
			level = slices.DeleteFunc(level, sc.seen)
		}
		if count += len(level); count > maxFolders {
			sc.problems = append(sc.problems, warning(source.Dir, fmt.Sprintf("it has over %d folders, so the deeper ones were not searched; remove some", maxFolders)))
			return
		}
		var group sync.WaitGroup
		for share := range slices.Chunk(level, len(level)/runtime.GOMAXPROCS(0)+1) {
			group.Go(func() {
				for _, f := range share {
					sc.read(source, f)
				}
			})
		}
		group.Wait()
		var next []*folder
		for _, f := range level {
			next, sc.problems = append(next, f.children...), append(sc.problems, f.problems...)
			if f.skill != nil {
				sc.skills = append(sc.skills, f.skill)
			}
		}
		level = next
	}
}

func (sc *scan) seen(f *folder) bool {
	seen := sc.visited[f.resolved]
	sc.visited[f.resolved] = true
	return seen
}

func (sc *scan) read(source Source, f *folder) {
	var entries []fs.DirEntry
	var err error
	if source.FS != nil {
		entries, err = fs.ReadDir(source.FS, f.resolved)
	} else {
		entries, err = os.ReadDir(f.resolved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.problems = append(f.problems, warning(f.path, failure("the folder", err).Error()))
	}
	file := ""
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name == ".git" || name == "node_modules" || name == "__MACOSX" || strings.HasPrefix(name, halfInstalled):
		case entry.IsDir():
			f.children = append(f.children, &folder{path: filepath.Join(f.path, name), resolved: filepath.Join(f.resolved, name)})
		case strings.EqualFold(name, skillFile):
			if file != skillFile {
				file = name
			}
		case entry.Type() == fs.ModeSymlink && source.FS == nil:
			f.follow(name)
		}
	}
	if file != "" {
		sc.load(source, f, file)
	}
}

func (f *folder) follow(link string) {
	target, err := filepath.EvalSymlinks(filepath.Join(f.resolved, link))
	if err != nil {
		f.problems = append(f.problems, warning(filepath.Join(f.path, link), "this link leads nowhere; mend or remove it"))
	} else if info, err := os.Stat(target); err == nil && info.IsDir() {
		f.children = append(f.children, &folder{path: filepath.Join(f.path, link), resolved: target})
	}
}

func (sc *scan) load(source Source, f *folder, file string) {
	skill := &Skill{Source: source.Name, Path: filepath.Join(f.path, file), dir: f.resolved, embedded: source.FS}
	holds := func(path string) bool { return source.FS == nil && sandbox.Holds(f.resolved, path) }
	overlaps := func(path string) bool { return holds(path) || sandbox.Holds(path, f.resolved) }
	name := filepath.Base(f.path)
	if f.path == sc.nameless {
		name = ""
	}
	var problems spec.Problems
	switch {
	case slices.ContainsFunc(sc.private, holds):
		problems = spec.Problems{{File: skill.Path, Line: 1, Message: "the skill's folder holds Signoff's data, configuration or a secret; give the skill a folder of its own"}}
	case slices.ContainsFunc(sc.workspace, overlaps):
		problems = spec.Problems{{File: skill.Path, Line: 1, Message: "the skill's folder overlaps the workspace, so agents could rewrite it; move it"}}
	default:
		problems = skill.load(file, name)
	}
	if f.problems = append(f.problems, problems...); problems == nil {
		f.skill = skill
	}
}

func warning(path, message string) spec.Problem {
	return spec.Problem{File: path, Line: 1, Message: message, Warning: true}
}
