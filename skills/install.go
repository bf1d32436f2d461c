package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"signoff/agents/tool/sandbox"
)

// Confirm installs the named candidates into the user source, exactly as they
// were staged, and discards the rest. A skill brings those inside its folder with it.
func (l *Library) Confirm(id string, names []string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	staged, err := l.waiting(id)
	if err != nil {
		return err
	}
	s := l.Snapshot()
	chosen, err := staged.choose(names)
	if err != nil {
		return err
	}
	targets := make([]string, len(chosen))
	for i, skill := range chosen {
		if targets[i], err = s.target(skill); err != nil {
			return err
		}
		if slices.Contains(targets[:i], targets[i]) {
			return fmt.Errorf("two of the skills would share the folder %s; install one of them", targets[i])
		}
	}
	defer l.publish(s.options)
	for i, skill := range chosen {
		if err := install(skill, targets[i]); err != nil {
			return fmt.Errorf("install %s: %w", skill.Name, err)
		}
	}
	return l.discard(id)
}

func (st *Staged) choose(names []string) ([]*Skill, error) {
	if len(names) == 0 {
		return nil, errors.New("choose at least one skill to install")
	}
	var all []*Skill
	for _, name := range names {
		at := slices.IndexFunc(st.Candidates, func(c Candidate) bool { return key(c.Name) == key(name) })
		if at < 0 {
			return nil, fmt.Errorf("skill %q in %s: %w", name, st.Origin, ErrNotFound)
		}
		if skill := st.Candidates[at].Skill; !slices.Contains(all, skill) {
			all = append(all, skill)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(inner *Skill) bool {
		return slices.ContainsFunc(all, func(outer *Skill) bool { return outer != inner && sandbox.Holds(outer.dir, inner.dir) })
	}), nil
}

func (s *Snapshot) installFolder() (string, error) {
	at := slices.IndexFunc(s.Sources, func(source Source) bool { return source.Name == UserSource && source.FS == nil })
	switch {
	case s.options.Data == "":
		return "", errNoData
	case at < 0:
		return "", errors.New("skills are installed into the user source, which is off; turn on skills.sources.user")
	}
	return s.Sources[at].Dir, nil
}

var unfitForFolder = regexp.MustCompile(`[^\pL\pM\pN_-]`)

// target is the folder for a new skill. If it exists, it holds an earlier version.
func (s *Snapshot) target(skill *Skill) (string, error) {
	parent, err := s.installFolder()
	if err != nil {
		return "", err
	}
	target := filepath.Join(parent, unfitForFolder.ReplaceAllString(key(skill.Name), "-"))
	if existing := s.Get(skill.Name); existing != nil {
		for _, other := range append([]*Skill{existing}, existing.Hides...) {
			if folder := filepath.Dir(other.Path); other.Source == UserSource && folder != parent {
				return folder, nil
			}
		}
	}
	if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
		return "", cmp.Or(err, fmt.Errorf("%s exists and is not the skill %s; move it away first", target, skill.Name))
	}
	return target, nil
}

// install copies first and renames last, so no half of a skill is ever loaded.
func install(skill *Skill, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(target), halfInstalled)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	fresh, earlier := filepath.Join(work, "new"), filepath.Join(work, "old")
	if err := skill.copyTo(fresh); err != nil {
		return err
	}
	if err := os.Rename(target, earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, target); err != nil {
		_ = os.Rename(earlier, target) // it fails if there was none
		return err
	}
	return nil
}
