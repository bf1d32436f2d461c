// Package mcp offers the tools of MCP servers, over stdio and HTTP.
package mcp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"signoff/agents/tool/secret"
)

// defaultTimeout bounds a call to a server that sets no Timeout.
const defaultTimeout = time.Minute

// Definition is an entry under mcp_servers in the configuration. It has either a
// Command or a URL. Those, Args, and the values of Env and Headers may hold
// ${{ secrets.NAME }}, and ${VARIABLE} as other clients write it.
type Definition struct {
	Name string

	Command string
	Args    []string
	// Env is what the program gets beside PATH, HOME and the locale.
	Env map[string]string
	// Dir is where the program runs. If empty, it gets a folder of its own in Setup.Folder.
	Dir string

	URL     string
	Headers map[string]string
	// SSE selects the HTTP transport that came before streamable HTTP.
	SSE bool

	// ReadOnly, Include and Exclude hold the server's own names for its tools, or
	// patterns. A nil Include is all of them.
	ReadOnly, Include, Exclude []string
	// TrustHints believes the server when it calls a tool read-only or idempotent.
	TrustHints bool
	Timeout    time.Duration
	Disabled   bool
}

var (
	notInName   = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)
	placeholder = regexp.MustCompile(`\$\{\{.*?\}\}|\$\{(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?\}`)
)

// Prefix is how the names of the server's tools begin.
func (d Definition) Prefix() string { return notInName.ReplaceAllString(d.Name, "_") + "_" }

func (d Definition) timeout() time.Duration { return cmp.Or(d.Timeout, defaultTimeout) }

func (d Definition) offers(name string) bool {
	return (d.Include == nil || matches(d.Include, name)) && !matches(d.Exclude, name)
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// To path.Match a slash is special, and in a tool's name it is not.
		matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		return matched
	})
}

// identity changes with the entry, and with where the secrets that it uses are kept.
func (d Definition) identity(secrets *secret.Set) string {
	written, used := fmt.Sprint(d), map[string]secret.Source{}
	for name, source := range secrets.Sources() {
		if strings.Contains(written, "secrets."+name) {
			used[name] = source
		}
	}
	return fingerprint(d, used)
}

func fingerprint(values ...any) string {
	encoded, _ := json.Marshal(values) // plain data, or decoded from JSON
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// expand fills the placeholders in one pass. It leaves the variables in own for the server's shell.
func (s *server) expand(text string, own map[string]string) (string, error) {
	var failure error
	expanded := placeholder.ReplaceAllStringFunc(text, func(written string) string {
		match := placeholder.FindStringSubmatch(written)
		name, fallback := match[1], match[2]
		if name == "" {
			value, err := s.secrets.Expand(written)
			failure = cmp.Or(failure, err)
			return value
		}
		if _, given := own[name]; given && !strings.HasPrefix(written, "${env:") {
			return written
		}
		value, set := os.LookupEnv(name)
		if !set && fallback == "" {
			failure = cmp.Or(failure, fmt.Errorf("the variable %s is not set; start Signoff with it, or write the value in place of %s", name, written))
		}
		s.credentials.Note(name, value)
		return cmp.Or(value, strings.TrimPrefix(fallback, ":-"))
	})
	return expanded, failure
}

// expandAll is expand for variables or headers.
func (s *server) expandAll(written map[string]string) (map[string]string, error) {
	values := map[string]string{}
	for name, text := range written {
		value, err := s.expand(text, nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		s.credentials.Note(name, value)
		values[name] = value
	}
	return values, nil
}

func (s *server) mask(text string) string { return s.credentials.Mask(s.secrets.Mask(text)) }
