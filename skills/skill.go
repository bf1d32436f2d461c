// Package skills finds Agent Skills, lists them for a model's prompt, and holds
// the tools that read and run them.
package skills

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"signoff/agents/spec"
)

const (
	// maxTextSize bounds SKILL.md and any other file that is read as text.
	maxTextSize = 1 << 20
	// maxFiles bounds the files of one skill, and of one zip or repository.
	maxFiles = 20_000
)

// Skill is a folder with a SKILL.md. Its fields never change once loaded, while
// its methods read the files as they are now.
type Skill struct {
	Name          string            `json:"name"`
	Description   string            `json:"description"`
	License       string            `json:"license,omitempty"`
	Compatibility string            `json:"compatibility,omitempty"`
	Metadata      map[string]string `json:"metadata,omitempty"`
	// AllowedTools is the skill's own wish, and grants nothing.
	AllowedTools string `json:"allowed_tools,omitempty"`
	// ArgumentHint says what to type after /name.
	ArgumentHint string `json:"argument_hint,omitempty"`
	// PeopleOnly keeps it from the model until a person types /name, and ModelOnly turns /name off.
	PeopleOnly bool `json:"people_only,omitempty"`
	ModelOnly  bool `json:"model_only,omitempty"`

	// Source is the name of the Source that holds it, and Path is its SKILL.md.
	Source   string        `json:"source"`
	Path     string        `json:"path"`
	Warnings spec.Problems `json:"warnings"`
	// Off is true if a person has turned it off.
	Off bool `json:"off,omitempty"`
	// Hides lists the skills of the same name that this one takes the place of.
	Hides []*Skill `json:"hides,omitempty"`

	// dir is its folder with links resolved, or its place in embedded if that is set.
	dir      string
	embedded fs.FS
}

// File is a file of a skill.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// key is the spelling under which names are compared.
func key(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), "-"))
}

// inside gives use the skill's folder, which no path or link leads out of.
func inside[T any](s *Skill, use func(fs.FS) (T, error)) (none T, err error) {
	if s.embedded != nil {
		folder, err := fs.Sub(s.embedded, s.dir)
		if err != nil {
			return none, err
		}
		return use(folder)
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return none, failure("the skill's folder", err)
	}
	defer func() { _ = root.Close() }()
	return use(root.FS())
}

// Body returns the Markdown after the header.
func (s *Skill) Body() (string, error) {
	text, err := s.ReadFile(filepath.Base(s.Path))
	if err != nil {
		return "", err
	}
	_, body, err := splitHeader(text)
	return strings.TrimSpace(body), err
}

// Files lists the skill's plain files, and links to them, in order of path.
func (s *Skill) Files() ([]File, error) {
	return inside(s, func(folder fs.FS) (files []File, err error) {
		err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return failure(name, err)
			case entry.Name() == ".git" && entry.IsDir():
				return fs.SkipDir
			case len(files) == maxFiles:
				return fmt.Errorf("the skill %s is over the limit of %d files; remove some", s.Name, maxFiles)
			}
			if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() {
				files = append(files, File{name, info.Size()})
			}
			return nil
		})
		return files, err
	})
}

// ReadFile returns a text file of the skill as UTF-8, with no byte-order mark and \n for line ends.
func (s *Skill) ReadFile(name string) (string, error) {
	name, err := s.clean(name)
	if err != nil {
		return "", err
	}
	data, err := s.readBytes(name)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s is binary; only text can be read", name)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}

func (s *Skill) readBytes(name string) ([]byte, error) {
	return inside(s, func(folder fs.FS) ([]byte, error) {
		info, err := fs.Stat(folder, name)
		switch {
		case err != nil:
			return nil, failure(name, err)
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s is a folder, pipe or device; name a plain file", name)
		case info.Size() > maxTextSize:
			return nil, fmt.Errorf("%s is over the limit of %d MiB; split it", name, maxTextSize>>20)
		}
		file, err := folder.Open(name)
		if err != nil {
			return nil, failure(name, err)
		}
		defer func() { _ = file.Close() }()
		data := make([]byte, info.Size())
		_, err = io.ReadFull(file, data)
		return data, failure(name, err)
	})
}

// clean gives the one spelling of a path in the skill. Models write /SKILL.md,
// and skills written for other clients put a variable for their folder first.
func (s *Skill) clean(given string) (string, error) {
	const longest = 1024
	if len(given) > longest || strings.ContainsFunc(given, unicode.IsControl) {
		return "", fmt.Errorf("a path must be one line of at most %d bytes, such as references/guide.md", longest)
	}
	name := strings.ReplaceAll(given, `\`, "/")
	for _, prefix := range []string{"{baseDir}/", "${CLAUDE_SKILL_DIR}/", "$SKILL_DIR/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if name = path.Clean(strings.TrimLeft(name, "/")); !fs.ValidPath(name) {
		return "", fmt.Errorf("%s is outside the skill %s; give a path inside its folder", given, s.Name)
	}
	return name, nil
}

// failure leaves out the system call's name. It is nil if err is.
func failure(what string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = cmp.Or(pathError.Err, err)
	}
	return fmt.Errorf("cannot read %s: %w", what, err)
}
