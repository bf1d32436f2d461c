package skills

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"signoff/agents/spec"
)

const (
	maxHeaderSize = 64 << 10
	// The specification's limits, in characters.
	maxName          = 64
	maxDescription   = 1024
	maxCompatibility = 500
)

// splitHeader gives the header with blank lines in place of all before it, so its lines keep their numbers.
func splitHeader(text string) (header, body string, err error) {
	start, at := -1, 0
	for line := range strings.Lines(text) {
		fence := strings.TrimRight(line, " \t\n") == "---"
		switch {
		case at > maxHeaderSize:
			return "", "", fmt.Errorf("the header is over the limit of %d KiB; shorten it, and end it with a --- line", maxHeaderSize>>10)
		case fence && start >= 0:
			return strings.Repeat("\n", strings.Count(text[:start], "\n")) + text[start:at], text[at+len(line):], nil
		case fence:
			start = at + len(line)
		case start < 0 && strings.TrimSpace(line) != "":
			return "", "", errors.New("the file has no header; begin it with name and description between two --- lines")
		}
		at += len(line)
	}
	return "", "", errors.New("the header is missing or never ends; put name and description between two --- lines")
}

// load fills s from its SKILL.md, and returns why it cannot be used. The name is
// held against folder, unless that is empty.
func (s *Skill) load(file, folder string) spec.Problems {
	text, err := s.ReadFile(file)
	if err != nil {
		return spec.Problems{{File: s.Path, Line: 1, Message: err.Error()}}
	}
	header, body, err := splitHeader(text)
	if err != nil {
		return spec.Problems{{File: s.Path, Line: 1, Message: err.Error()}}
	}
	s.Warnings = spec.Problems{}
	header = s.mendSpaces(header)
	doc := spec.ParseYAML(s.Path, []byte(header))
	if doc.Problems().Err() != nil {
		doc = spec.ParseYAML(s.Path, []byte(s.quoteProse(header)))
	}
	entries := doc.Root.Entries()
	if problems := doc.Problems(); problems.Err() != nil {
		return problems
	}
	nameLine := s.readFields(entries)
	s.settleName(nameLine, folder)
	switch {
	case s.Description == "":
		return spec.Problems{{File: s.Path, Line: 1, Message: "the header has no description; add a line of text that says what the skill does and when to use it"}}
	case s.Name == "":
		return spec.Problems{{File: s.Path, Line: 1, Message: "the header has no usable name; add one, such as pdf-forms"}}
	case !utf8.ValidString(body):
		s.warn(1, "the text after the header is not UTF-8, so some characters are lost; save it as UTF-8")
	}
	return nil
}

func (s *Skill) warn(line int, format string, args ...any) {
	const most = 20
	if len(s.Warnings) < most {
		s.Warnings = append(s.Warnings, spec.Problem{File: s.Path, Line: line, Message: fmt.Sprintf(format, args...), Warning: true})
	}
}

// readFields returns the line of the name.
func (s *Skill) readFields(entries []*spec.Node) (nameLine int) {
	for _, entry := range entries {
		field := strings.ToLower(entry.Key)
		known := field == entry.Key
		switch field {
		case "name":
			s.Name, nameLine = s.text(entry, 0), entry.Line
		case "description":
			s.Description = s.text(entry, maxDescription)
		case "license":
			s.License = s.text(entry, 0)
		case "compatibility":
			s.Compatibility = s.text(entry, maxCompatibility)
		case "allowed-tools":
			s.AllowedTools = flatten(entry)
		case "metadata":
			s.readMetadata(entry)
		case "argument-hint":
			s.ArgumentHint, known = flatten(entry), false
		case "disable-model-invocation":
			s.PeopleOnly, known = strings.EqualFold(flatten(entry), "true"), false
		case "user-invocable":
			s.ModelOnly, known = strings.EqualFold(flatten(entry), "false"), false
		default:
			known = false
		}
		if !known {
			s.warn(entry.Line, "%q is not a key of the specification, so some clients refuse it", entry.Key)
		}
	}
	return max(nameLine, 1)
}

func (s *Skill) readMetadata(section *spec.Node) {
	if _, ok := section.Value().(map[string]any); !ok {
		if section.Value() != nil {
			s.warn(section.Line, "metadata must be a mapping of text, and was left out")
		}
		return
	}
	s.Metadata = map[string]string{}
	for _, entry := range section.Entries() {
		s.Metadata[entry.Key] = s.text(entry, 0)
	}
}

// text reads a value that should be text of at most longest characters, if that is not 0.
func (s *Skill) text(node *spec.Node, longest int) string {
	switch node.Value().(type) {
	case []any, map[string]any:
		s.warn(node.Line, "%s must be text, not a list or mapping; put it in quotes", node.Key)
	}
	text := strings.TrimSpace(flatten(node))
	if length := utf8.RuneCountInString(text); longest > 0 && length > longest {
		s.warn(node.Line, "%s has %d characters, and the specification allows %d; shorten it", node.Key, length, longest)
	}
	return text
}

// flatten gives any value as text.
func flatten(node *spec.Node) string {
	var parts []string
	switch node.Value().(type) {
	case nil:
	case []any:
		for _, item := range node.List() {
			parts = append(parts, flatten(item))
		}
	case map[string]any:
		for _, entry := range node.Entries() {
			parts = append(parts, entry.Key+": "+flatten(entry))
		}
	default:
		return node.Text()
	}
	return strings.Join(parts, ", ")
}

var namePattern = regexp.MustCompile(`^[\pL\pN]+(?:-[\pL\pN]+)*$`)

// settleName leaves a name that is one visible word, so that it can be typed and listed.
func (s *Skill) settleName(line int, folder string) {
	name := norm.NFKC.String(s.Name)
	switch {
	case name == "":
		s.warn(line, "the header has no name, so the folder's is used; add one")
	case utf8.RuneCountInString(name) > maxName:
		s.warn(line, "the name is over %d characters; shorten it", maxName)
	case !namePattern.MatchString(name) || name != strings.ToLower(name):
		s.warn(line, "the name %q may have only lower-case letters, digits and single hyphens between them", name)
	}
	if name != "" && folder != "" && name != norm.NFKC.String(folder) {
		s.warn(line, "the name differs from its folder's, %q; make them the same", folder)
	}
	if name == "" || utf8.RuneCountInString(name) > 2*maxName {
		name = norm.NFKC.String(folder)
	}
	s.Name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), "-")
}
