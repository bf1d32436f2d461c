package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

const (
	// maxFilesNamed bounds the list after a skill's instructions, and maxListed a folder's.
	maxFilesNamed = 30
	maxListed     = 500
)

type readArgs struct {
	Name string `json:"name"`
}

func (a readArgs) sentence() string { return "Read the skill " + a.Name }

func (l *Library) prepareRead(ctx context.Context, in readArgs) (tool.Prepared, error) {
	_, err := l.Snapshot().locate(ctx, &in.Name, new(string))
	return prepared(in, err)
}

func (l *Library) read(ctx context.Context, in readArgs) (string, error) {
	s := l.Snapshot()
	skill, err := s.find(ctx, in.Name)
	if err != nil {
		return "", err
	}
	if skill.PeopleOnly {
		return "", fmt.Errorf("only a person can start the skill %s, by typing /%[1]s", skill.Name)
	}
	return s.instructions(skill)
}

// instructions is a skill's body, and then its other files.
func (s *Snapshot) instructions(skill *Skill) (string, error) {
	main := filepath.Base(skill.Path)
	text, err := skill.ReadFile(main)
	if err != nil {
		return "", err
	}
	_, body, err := splitHeader(text)
	if err != nil {
		return "", fmt.Errorf("%s of the skill %s: %w", main, skill.Name, err)
	}
	body = strings.TrimLeft(body, "\n")
	out := strings.TrimSpace(page(main, body, 1+strings.Count(text[:len(text)-len(body)], "\n")))
	out = cmp.Or(out, skill.Description)
	names := slices.DeleteFunc(skill.fileNames(), func(name string) bool { return name == main })
	if len(names) == 0 {
		return out, nil
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	scripts := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return defaultInterpreters[extension(name)] == nil })
	if len(names) > maxFilesNamed {
		names = append(names[:maxFilesNamed], fmt.Sprintf("and %d more", len(names)-maxFilesNamed))
	}
	out += fmt.Sprintf("\n\nFiles of the skill %s: %s", skill.Name, strings.Join(names, ", "))
	switch {
	case len(scripts) == 0:
	case !slices.Contains(s.options.toolNames(), ScriptTool):
		out += "\nIts scripts cannot be run: the operator has not turned on skills.scripts."
	case !strings.Contains(out, ScriptTool): // skills are written for any agent, and a small model does not find the tool by itself
		out += fmt.Sprintf("\nTo run a script, call %s with name `%s`, a path such as `%s`, and its arguments as args.", ScriptTool, skill.Name, scripts[0])
	}
	return out, nil
}

// fileNames is for hints, so it gives whatever could be listed.
func (s *Skill) fileNames() (names []string) {
	files, _ := s.Files()
	for _, file := range files {
		names = append(names, file.Path)
	}
	return names
}

// explain answers a wrong path with the real ones.
func (s *Skill) explain(name string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names := s.fileNames()
	if at := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(path.Base(other), path.Base(name)) }); at >= 0 {
		return fmt.Errorf("the skill %s has no %s; did you mean %q?", s.Name, name, names[at])
	}
	return fmt.Errorf("the skill %s has no %s; %s", s.Name, name, spec.Suggest(name, names))
}

// page cuts text, which begins on the line first of a file, and says how to read on.
func page(file, text string, first int) string {
	if len(text) > defaultMaxOutput {
		kept := text[:defaultMaxOutput]
		if end := strings.LastIndexByte(kept, '\n'); end >= 0 {
			kept = kept[:end]
		}
		text = fmt.Sprintf("%s\n[cut at %d KiB: %s gives the rest of %s with from_line %d]",
			kept, defaultMaxOutput>>10, toolReadFile, file, first+strings.Count(kept, "\n")+1)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

type fileArgs struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	FromLine int    `json:"from_line,omitempty"`
}

func (a fileArgs) sentence() string {
	return fmt.Sprintf("Read %s of the skill %s", cmp.Or(a.Path, "a file"), a.Name)
}

func (l *Library) prepareFile(ctx context.Context, in fileArgs) (tool.Prepared, error) {
	_, err := l.Snapshot().locate(ctx, &in.Name, &in.Path)
	return prepared(in, err)
}

func (l *Library) readFile(ctx context.Context, in fileArgs) (string, error) {
	skill, err := l.Snapshot().locate(ctx, &in.Name, &in.Path)
	if err != nil {
		return "", err
	}
	text, err := skill.ReadFile(in.Path)
	if err != nil {
		return "", skill.explain(in.Path, err)
	}
	for line := 1; line < in.FromLine; line++ {
		if _, text, _ = strings.Cut(text, "\n"); text == "" {
			return "", fmt.Errorf("%s ends on line %d; give a smaller from_line", in.Path, line)
		}
	}
	return page(in.Path, text, max(in.FromLine, 1)), nil
}

type folderArgs struct {
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
}

func (a folderArgs) sentence() string {
	if strings.Trim(a.Path, "./") == "" {
		return "List the files of the skill " + a.Name
	}
	return fmt.Sprintf("List %s of the skill %s", a.Path, a.Name)
}

type listing struct {
	// Entries are paths that the other tools take. A folder's ends in a slash.
	Entries []string `json:"entries"`
	Total   int      `json:"total"`
}

func (l *Library) prepareFolder(ctx context.Context, in folderArgs) (tool.Prepared, error) {
	_, err := l.Snapshot().locate(ctx, &in.Name, &in.Path)
	return prepared(in, err)
}

func (l *Library) listFolder(ctx context.Context, in folderArgs) (listing, error) {
	skill, err := l.Snapshot().locate(ctx, &in.Name, &in.Path)
	if err != nil {
		return listing{}, err
	}
	out, err := inside(skill, func(folder fs.FS) (listing, error) {
		if info, err := fs.Stat(folder, in.Path); err == nil && !info.IsDir() {
			return listing{[]string{in.Path}, 1}, nil
		}
		entries, err := fs.ReadDir(folder, in.Path)
		out := listing{[]string{}, len(entries)}
		for _, entry := range entries[:min(len(entries), maxListed)] {
			name := path.Join(in.Path, entry.Name())
			if entry.IsDir() {
				name += "/"
			}
			out.Entries = append(out.Entries, name)
		}
		return out, failure(in.Path, err)
	})
	return out, skill.explain(in.Path, err)
}
