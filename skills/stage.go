package skills

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"signoff/agents/spec"
)

// stagedFor is how long an upload waits for its confirmation.
const stagedFor = time.Hour

// Staged is a zip or repository that is unpacked and not yet in use. Nothing in it has run.
type Staged struct {
	ID string
	// Origin is the file's name, or the URL without credentials.
	Origin string
	// Candidates are in order of name.
	Candidates []Candidate
	// Problems names each skill that cannot be loaded, and each link that was left out.
	Problems spec.Problems

	dir  string
	made time.Time
}

// Candidate is a skill that can be installed. Its Path is relative to the zip or repository.
type Candidate struct {
	*Skill
	// Existing is the skill that has this name now, or nil. One that was installed is
	// replaced; any other hides the new one or is hidden by it, by the order of the sources.
	Existing *Skill
}

// stage has fill make the folder that it is given, and lists what lies under its subfolder.
func (l *Library) stage(origin, subfolder string, fill func(dir string) (spec.Problems, error)) (_ *Staged, err error) {
	s := l.Snapshot()
	if _, err := s.installFolder(); err != nil {
		return nil, err
	}
	parent := filepath.Join(s.options.Data, "skills-staged")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	l.sweep(parent)
	staged := &Staged{ID: rand.Text(), Origin: origin, made: time.Now()}
	staged.dir = filepath.Join(parent, staged.ID)
	defer func() {
		if err != nil {
			_ = os.RemoveAll(staged.dir)
		}
	}()
	if staged.Problems, err = fill(staged.dir); err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	staged.examine(s, subfolder)
	if len(staged.Candidates) == 0 {
		return nil, errors.Join(fmt.Errorf("%s holds no skill that can be loaded; a skill is a folder with a %s", origin, skillFile), staged.Problems.Err())
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.staged[staged.ID] = staged
	return staged, nil
}

func (st *Staged) examine(s *Snapshot, subfolder string) {
	sc := &scan{nameless: st.dir, visited: map[string]bool{}}
	sc.add(Source{Name: UserSource, Dir: filepath.Join(st.dir, subfolder)})
	shorten := func(path string) string { return strings.TrimPrefix(path, st.dir+string(filepath.Separator)) }
	for _, skill := range sc.skills {
		skill.Path = shorten(skill.Path)
		for i := range skill.Warnings {
			skill.Warnings[i].File = skill.Path
		}
	}
	for _, problem := range sc.problems {
		problem.File = shorten(problem.File)
		st.Problems = append(st.Problems, problem)
	}
	byKey := firstOfEachName(sc.skills)
	for _, name := range slices.Sorted(maps.Keys(byKey)) {
		st.Candidates = append(st.Candidates, Candidate{byKey[name], s.Get(name)})
	}
}

// sweep removes what was never confirmed, also before a restart.
func (l *Library) sweep(parent string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	entries, _ := os.ReadDir(parent) // the next sweep tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > stagedFor {
			delete(l.staged, entry.Name())
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}

// Staged returns an upload that still waits. Its error wraps ErrNotFound.
func (l *Library) Staged(id string) (*Staged, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.waiting(id)
}

func (l *Library) waiting(id string) (*Staged, error) {
	if staged := l.staged[id]; staged != nil && time.Since(staged.made) <= stagedFor {
		return staged, nil
	}
	return nil, fmt.Errorf("the upload was %w: it is installed, discarded or over an hour old; add it again", ErrNotFound)
}

// Discard removes an upload, if it still waits.
func (l *Library) Discard(id string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.discard(id)
}

func (l *Library) discard(id string) error {
	staged := l.staged[id]
	if staged == nil {
		return nil
	}
	delete(l.staged, id)
	return os.RemoveAll(staged.dir)
}
