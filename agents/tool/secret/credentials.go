package secret

import (
	"maps"
	"regexp"
	"strings"
	"sync"
)

// shortestCredential keeps settings such as AUTH_MODE=oauth from being taken for keys.
const shortestCredential = 8

var (
	telling = regexp.MustCompile(`(?i)(key|token|secret|password|passwd|authorization|cookie|credentials?|(^|[_-])(pat|pass|auth))$`)
	notName = regexp.MustCompile(`[^A-Za-z0-9_-]`)
)

// Credentials masks the keys that an operator wrote straight into a header or a variable, as pasted entries
// have them, and so never declared. It is safe for concurrent use, and its zero value is empty.
type Credentials struct {
	mutex sync.Mutex
	names spellings
}

// Note remembers a value if its name says that it is a credential. Of
// "Bearer abc" it remembers "abc".
func (c *Credentials) Note(name, value string) {
	value = strings.TrimSpace(value)
	if _, rest, ok := strings.Cut(value, " "); ok && strings.HasSuffix(strings.ToLower(name), "authorization") {
		value = rest
	}
	if len(value) < shortestCredential || !telling.MatchString(name) {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.names == nil {
		c.names = spellings{}
	}
	c.names[value] = notName.ReplaceAllString(name, "_")
}

// Mask writes each credential as a declared secret is written.
func (c *Credentials) Mask(text string) string { return c.current().mask(text, len(text)) }

// MaskHead is as Set.MaskHead.
func (c *Credentials) MaskHead(text string) string { return c.current().maskHead(text) }

func (c *Credentials) current() spellings {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return maps.Clone(c.names)
}
