// Package secret resolves the secrets that the configuration names, and masks
// them in whatever comes back from a tool.
package secret

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"sync"
)

const (
	// Masking a shorter value would shred ordinary text.
	shortest = 4
	longest  = 64 << 10

	namePattern = `[A-Za-z0-9_-]+`
)

var (
	validName   = regexp.MustCompile(`^` + namePattern + `$`)
	placeholder = regexp.MustCompile(`\$\{\{\s*secrets\.(` + namePattern + `)\s*\}\}`)
)

// Source says where a secret is kept: in a variable, or in a file.
type Source struct {
	Env  string `json:"env,omitempty"`
	File string `json:"file,omitempty"`
}

// Validate reports why New would refuse the source under this name.
func (s Source) Validate(name string) error {
	switch {
	case !validName.MatchString(name):
		return fmt.Errorf("secret name %q: use letters, digits, _ or -", name)
	case (s.Env == "") == (s.File == ""):
		return fmt.Errorf("secret %s: give either env or file", name)
	}
	return nil
}

// read ignores the byte-order mark and white space that editors put round a value.
func (s Source) read() (string, error) {
	value, place := os.Getenv(s.Env), "the variable "+s.Env
	if s.File != "" {
		info, err := os.Stat(s.File)
		if err != nil {
			return "", err
		}
		if !info.Mode().IsRegular() || info.Size() > longest {
			return "", fmt.Errorf("%s must be a plain file of at most %d KiB", s.File, longest>>10)
		}
		data, err := os.ReadFile(s.File)
		if err != nil {
			return "", err
		}
		value, place = string(data), s.File
	}
	value = strings.TrimSpace(strings.TrimPrefix(value, "\ufeff"))
	switch {
	case value == "":
		return "", errors.New(place + " holds no value; put the secret there")
	case len(value) < shortest:
		return "", fmt.Errorf("%s holds under %d characters, too few to mask; write such a value in the configuration itself", place, shortest)
	}
	return value, nil
}

// Set holds named secrets, and is safe for concurrent use. A nil Set has none.
type Set struct {
	sources map[string]Source

	mutex sync.Mutex
	// seen maps each spelling of each value ever read to its secret's name, so a
	// secret that is rotated during a call is still masked in the call's result.
	seen map[string]string
}

// New makes a Set. It reads no value: each is read at the moment of use.
func New(sources map[string]Source) (*Set, error) {
	s := &Set{sources: maps.Clone(sources), seen: map[string]string{}}
	for name, source := range sources {
		if err := source.Validate(name); err != nil {
			return nil, err
		}
		s.seen[maskOf(name)] = name // masking twice then changes nothing
	}
	return s, nil
}

// Sources lists the secrets by name.
func (s *Set) Sources() map[string]Source {
	if s == nil {
		return nil
	}
	return maps.Clone(s.sources)
}

// Value reads one secret.
func (s *Set) Value(name string) (string, error) {
	if err := s.declared(name); err != nil {
		return "", err
	}
	value, err := s.sources[name].read()
	if err != nil {
		return "", fmt.Errorf("secret %s: %w", name, err)
	}
	s.remember(name, value)
	return value, nil
}

func (s *Set) declared(name string) error {
	if s == nil || s.sources[name] == (Source{}) {
		return fmt.Errorf("there is no secret %q; declare it under secrets in the configuration", name)
	}
	return nil
}

// Check reports a placeholder in text that is malformed or names no secret. It reads no value.
func (s *Set) Check(text string) error {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if err := s.declared(match[1]); err != nil {
			return err
		}
	}
	if strings.Contains(placeholder.ReplaceAllString(text, " "), "${{") {
		return errors.New("the only placeholder allowed here is ${{ secrets.NAME }}")
	}
	return nil
}

// Expand replaces each ${{ secrets.NAME }} in text, in one pass.
func (s *Set) Expand(text string) (string, error) {
	var failures error
	expanded := placeholder.ReplaceAllStringFunc(text, func(match string) string {
		value, err := s.Value(placeholder.FindStringSubmatch(match)[1])
		failures = errors.Join(failures, err)
		return value
	})
	if failures != nil {
		return "", failures
	}
	return expanded, nil
}
