package handlers

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	atomicfile "github.com/natefinch/atomic"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/workflow"
	"signoff/views"
)

// Definitions is where agents and workflows are kept, for the pages that list and edit them.
type Definitions struct {
	// Folder is the data folder's absolute path. Its agents/ and workflows/ are edited.
	Folder string
	// BuiltInAgents and BuiltInWorkflows hold the files that ship with the program.
	BuiltInAgents, BuiltInWorkflows []fs.FS
	// Checker and Problems are those of the configuration in force, and Reload puts the files in force.
	Checker  func() Checker
	Problems func() spec.Problems
	Reload   func() error
}

// Checker gives the problems that a file would have if it were saved.
type Checker interface {
	CheckWorkflow(file string, data []byte) (*workflow.Definition, spec.Problems)
	CheckAgent(file string, data []byte) (*spec.Agent, spec.Problems)
}

// ownFile is a definition's file in the data folder.
type ownFile struct {
	path, text string
	// version is empty if the file does not exist.
	version string
}

func (d Definitions) open(kind, name string) (ownFile, error) {
	if !spec.ValidName(name) {
		return ownFile{}, invalid("give it a name of up to 64 letters, digits, _ or -, such as daily-report")
	}
	folder := filepath.Join(d.Folder, kind)
	for _, ending := range []string{".yaml", ".yml"} {
		data, err := spec.ReadFile(os.DirFS(folder), name+ending)
		if !errors.Is(err, fs.ErrNotExist) {
			return ownFile{filepath.Join(folder, name+ending), string(data), fmt.Sprintf("%x", sha256.Sum256(data))}, err
		}
	}
	return ownFile{path: filepath.Join(folder, name+".yaml")}, nil
}

// unchanged refuses a file that is at none of the versions that the person has seen.
func (f ownFile) unchanged(seen []string) error {
	switch {
	case f.version == "" || slices.Contains(seen, f.version):
		return nil
	case seen == nil:
		return agents.Refuse(agents.ErrConflict, "%s exists already: choose another name", filepath.Base(f.path))
	}
	return agents.Refuse(agents.ErrConflict, "%s has been changed since you opened it, so it was left as it is: look at that change first", filepath.Base(f.path))
}

func (f ownFile) write(text string) error {
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		f.path = target // a link stays a link
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteFile(f.path, strings.NewReader(text))
}

// home says where a definition's Source is, in a word.
func (d Definitions) home(source string) views.Home {
	switch {
	case source == "":
		return views.HomeGo
	case !filepath.IsAbs(source):
		return views.HomeBuiltIn
	case filepath.Dir(filepath.Dir(source)) == d.Folder:
		return views.HomeData
	}
	return views.HomeProject
}

// text is the YAML of a definition in force, or empty if it has none.
func (d Definitions) text(kind, name, source string) string {
	if filepath.IsAbs(source) {
		data, _ := spec.ReadFile(os.DirFS(filepath.Dir(source)), filepath.Base(source)) // a file that has just gone has no text
		return string(data)
	}
	builtIn := d.BuiltInWorkflows
	if kind == views.KindAgents {
		builtIn = d.BuiltInAgents
	}
	for _, files := range builtIn {
		if data, err := fs.ReadFile(files, name+".yaml"); err == nil {
			return string(data)
		}
	}
	return ""
}

// broken lists the files of one kind that have problems. inForce maps each name to its Source.
func (d Definitions) broken(kind string, inForce map[string]string) (files []views.BrokenFile) {
	for _, problem := range d.Problems() {
		if filepath.Base(filepath.Dir(problem.File)) != kind {
			continue
		}
		at := slices.IndexFunc(files, func(f views.BrokenFile) bool { return f.Problems[0].File == problem.File })
		if name := spec.NameOf(problem.File); at < 0 {
			at, files = len(files), append(files, views.BrokenFile{Kind: kind, Name: name, Home: d.home(problem.File), InForce: inForce[name] == problem.File})
		}
		files[at].Problems = append(files[at].Problems, problem)
	}
	return files
}
