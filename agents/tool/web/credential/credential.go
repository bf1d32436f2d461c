// Package credential masks the keys that an operator wrote straight into a header
// or a variable, as pasted entries have them, and so never declared as secrets.
package credential

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shortest keeps settings such as AUTH_MODE=oauth from being taken for keys.
const shortest = 8

var (
	telling = regexp.MustCompile(`(?i)(key|token|secret|password|passwd|authorization|cookie|credentials?|(^|[_-])(pat|pass|auth))$`)
	notName = regexp.MustCompile(`[^A-Za-z0-9_-]`)
)

// Set is safe for concurrent use. Its zero value is empty.
type Set struct {
	mutex sync.Mutex
	names map[string]string
}

// Note remembers a value if its name says that it is a credential. Of
// "Bearer abc" it remembers "abc".
func (s *Set) Note(name, value string) {
	value = strings.TrimSpace(value)
	if _, rest, ok := strings.Cut(value, " "); ok && strings.HasSuffix(strings.ToLower(name), "authorization") {
		value = rest
	}
	if len(value) < shortest || !telling.MatchString(name) {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.names == nil {
		s.names = map[string]string{}
	}
	s.names[value] = notName.ReplaceAllString(name, "_")
}

// Mask writes each credential as a declared secret is written: [secret:NAME].
func (s *Set) Mask(text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, value := range slices.SortedFunc(maps.Keys(s.names), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		text = strings.ReplaceAll(text, value, "[secret:"+s.names[value]+"]")
	}
	return text
}

// MaskHead is Mask for text whose end was cut off. It also drops a last part
// that could be the beginning of a credential.
func (s *Set) MaskHead(text string) string {
	text = s.Mask(text)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	end := len(text)
	for value := range s.names {
		for start := max(0, len(text)-len(value)); start < end; start++ {
			if strings.HasPrefix(value, text[start:]) {
				end = start
			}
		}
	}
	return text[:end]
}
