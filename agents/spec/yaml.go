package spec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	maxFileSize = 256 << 10
	maxDepth    = 32
	maxKeySize  = 256
	// maxValues and maxExpanded count an alias as all that it stands for.
	maxValues   = 20_000
	maxExpanded = 4 << 20
	maxProblems = 50
)

// ReadFile reads a definition for ParseYAML. It refuses pipes and devices, and
// reads no more of a huge file than shows that it is too large.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("this is not a plain file")
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// Document is one YAML file. It gathers the problems found while its nodes are
// read, so that one pass reports them all.
type Document struct {
	// Root is never nil. It is empty if the file is, or cannot be parsed.
	Root *Node

	file     string
	problems Problems
}

// ParseYAML parses data; file is its name in problems.
func ParseYAML(file string, data []byte) *Document {
	d := &Document{file: file}
	root := (&builder{doc: d, anchors: map[string]ast.Node{}}).build(d.parse(data), 0)
	if len(d.problems) > 0 {
		root = &Node{doc: d, Line: 1}
	}
	d.Root = root
	return d
}

// Problems lists what has been found so far, by line.
func (d *Document) Problems() Problems {
	return slices.SortedStableFunc(slices.Values(d.problems), func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
}

func (d *Document) report(line int, warning bool, message string) {
	// Past the limit an error still counts if all before it were warnings.
	if len(d.problems) < maxProblems || !warning && d.problems.Err() == nil {
		d.problems = append(d.problems, Problem{d.file, max(line, 1), message, warning})
	}
}

func (d *Document) errorf(line int, format string, args ...any) {
	d.report(line, false, fmt.Sprintf(format, args...))
}

func (d *Document) parse(data []byte) (body ast.Node) {
	if len(data) > maxFileSize {
		d.errorf(1, "the file is over the limit of %d KiB; shorten it", maxFileSize>>10)
		return nil
	}
	if !utf8.Valid(data) || slices.Contains(data, 0) {
		d.errorf(1, "the file is not UTF-8 text; save it as UTF-8")
		return nil
	}
	// The parser panics on some malformed input, which must not end a running server.
	defer func() {
		if cause := recover(); cause != nil {
			d.errorf(1, "this is not valid YAML: %v", cause)
		}
	}()
	tokens := lexer.Tokenize(strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"))
	if !d.withinLimits(tokens) {
		return nil
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil && d.explainPasting(string(data)) {
		return nil
	}
	if err != nil {
		line, message := 1, err.Error()
		if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
			line, message = located.GetToken().Position.Line, located.GetMessage()
		}
		d.errorf(line, "this is not valid YAML: %s; check the indentation, and quote any value that holds {, [, # or a colon", message)
		return nil
	}
	for _, part := range parsed.Docs {
		switch {
		case part.Body == nil || part.Body.Type() == ast.DirectiveType:
		case body != nil:
			d.errorf(lineOf(part.Body), "a second YAML document starts here; remove the --- line above")
		default:
			body = part.Body
		}
	}
	return body
}

// withinLimits runs before the parser, whose cost is the number of values
// times the length of the path to each.
func (d *Document) withinLimits(tokens token.Tokens) bool {
	brackets, dashes := 0, 0
	for i, t := range tokens {
		if i > 0 && tokens[i-1].Position.Line != t.Position.Line {
			dashes = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		case token.MappingValueType:
			if i > 0 && len(tokens[i-1].Value) > maxKeySize {
				d.errorf(t.Position.Line, "a key is over the limit of %d bytes; if this is text with a colon in it, quote it", maxKeySize)
				return false
			}
		default:
		}
		if d.exceeds(t.Position.Line, brackets+dashes, i/2, 0) {
			return false
		}
	}
	return true
}

func (d *Document) exceeds(line, depth, values, size int) bool {
	switch {
	case depth > maxDepth:
		d.errorf(line, "values nest more than %d deep; flatten them, and let no alias refer to itself", maxDepth)
	case values > maxValues || size > maxExpanded:
		d.errorf(line, "with aliases expanded, the file is over the limit of %d values or %d MiB; shorten it", maxValues, maxExpanded>>20)
	default:
		return false
	}
	return true
}

func lineOf(node ast.Node) int {
	if node == nil || node.GetToken() == nil {
		return 1
	}
	return node.GetToken().Position.Line
}
