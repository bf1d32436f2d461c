package secret

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/tool"
)

var (
	anyMask = regexp.MustCompile(`\[secret:` + namePattern + `\]`)
	// In valid JSON, this finds exactly the strings and the numbers.
	jsonScalar = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*`)
)

func maskOf(name string) string { return "[secret:" + name + "]" }

// HoldsMask reports whether text holds something that Mask writes.
func HoldsMask(text string) bool { return anyMask.MatchString(text) }

// Mask replaces each secret in text with [secret:NAME]. It also knows a
// secret's JSON-escaped and URL-escaped spellings.
func (s *Set) Mask(text string) string { return s.current().mask(text, len(text)) }

// MaskHead is Mask for text whose end was cut off. It also drops a last part
// that could be the beginning of a secret.
func (s *Set) MaskHead(text string) string { return s.current().maskHead(text) }

func (known spellings) maskHead(text string) string {
	end := len(text)
	for spelling := range known {
		for start := max(0, len(text)-len(spelling)+1); start < end; start++ {
			if strings.HasPrefix(spelling, text[start:]) {
				end = start
			}
		}
	}
	return known.mask(text, end)
}

// MaskJSON masks the strings and keys of a JSON value, and a number that is a
// secret. All else keeps its bytes. If there are secrets, input that is not JSON
// comes back as a JSON string.
func (s *Set) MaskJSON(value json.RawMessage) json.RawMessage {
	known := s.current()
	if len(known) == 0 || len(value) == 0 {
		return value
	}
	if !json.Valid(value) {
		return quote(known.mask(string(value), len(value)))
	}
	return jsonScalar.ReplaceAllFunc(value, func(scalar []byte) []byte {
		text := tool.Text(scalar)
		if scalar[0] != '"' && known[text] == "" {
			return scalar
		}
		if masked := known.mask(text, len(text)); masked != text {
			return quote(masked)
		}
		return scalar
	})
}

func quote(text string) []byte {
	quoted, _ := tool.Encode(text) // a string always encodes
	return quoted
}

// spellings maps text that must not be shown to its secret's name.
type spellings map[string]string

func (s *Set) remember(name, value string) {
	quoted := quote(value)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, spelling := range []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value)} {
		s.seen[spelling] = cmp.Or(s.seen[spelling], name)
	}
}

func (s *Set) current() spellings {
	if s == nil || len(s.sources) == 0 {
		return nil
	}
	for name := range s.sources {
		_, _ = s.Value(name) // a secret that cannot be read has no new value to mask
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.seen)
}

type span struct {
	start, end int
	name       string
}

// mask returns text[:end], masked. Secrets that overlap are each covered whole.
func (known spellings) mask(text string, end int) string {
	spans := known.find(text)
	if len(spans) == 0 {
		return text[:end]
	}
	var out strings.Builder
	done := 0
	for _, found := range spans {
		if found.start < end && found.end > done {
			out.WriteString(text[min(done, found.start):found.start])
			out.WriteString(maskOf(found.name))
			done = found.end
		}
	}
	out.WriteString(text[min(done, end):end])
	return out.String()
}

// find lists the secrets in text by position, the longest first.
func (known spellings) find(text string) []span {
	var spans []span
	for spelling, name := range known {
		for from := 0; ; {
			offset := strings.Index(text[from:], spelling)
			if offset < 0 {
				break
			}
			from += offset + len(spelling)
			spans = append(spans, span{from - len(spelling), from, name})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return spans
}
