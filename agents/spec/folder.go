package spec

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var definitionName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// ValidName reports whether an agent or a workflow may have the name.
func ValidName(name string) bool { return definitionName.MatchString(name) }

// NameOf is the name of the agent or workflow that a file defines.
func NameOf(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

// Name is NameOf the document's file, and reports one that is not valid. kind is "agent" or "workflow".
func (d *Document) Name(kind string) string {
	name := NameOf(d.file)
	if !ValidName(name) {
		d.errorf(1, "the file's name is the %s's: rename it with 1 to 64 letters, digits, _ or -", kind)
	}
	return name
}

// IsDefinition reports whether a folder's entry of this name is read as a
// definition. Hidden files, which editors leave behind, are not.
func IsDefinition(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return !strings.HasPrefix(name, ".") && (extension == ".yaml" || extension == ".yml")
}

// LoadFolder parses the definitions in dir, in order of name. A folder that does
// not exist has none, and a broken file does not stop the others. label stands for
// dir in each file's name.
func LoadFolder[T any](fsys fs.FS, dir, label string, parse func(file string, data []byte) (*T, Problems)) (loaded []*T, problems []Problem) {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []Problem{{File: label, Line: 1, Message: "the folder cannot be read: " + err.Error()}}
	}
	taken := map[string]bool{}
	for _, entry := range entries {
		if !IsDefinition(entry.Name()) {
			continue
		}
		file := filepath.Join(label, entry.Name())
		data, err := ReadFile(fsys, path.Join(dir, entry.Name()))
		if err != nil {
			problems = append(problems, Problem{File: file, Line: 1, Message: err.Error()})
			continue
		}
		switch definition, found := parse(file, data); {
		case definition == nil:
			problems = append(problems, found...)
		case taken[NameOf(file)]:
			problems = append(problems, Problem{File: file, Line: 1, Message: "another file here defines " + NameOf(file) + " too; rename or remove one"})
		default:
			loaded, taken[NameOf(file)] = append(loaded, definition), true
		}
	}
	return loaded, problems
}
