package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	literal     = ""
	fromArgs    = "args"
	fromSecrets = "secrets"
	fromGuard   = "guard"
)

// template is an element or a variable's value, split when it is loaded, so that
// nothing put into it is ever read as a placeholder.
type template []part

// part is literal text, or the name of an argument or a secret, or the guard's output.
type part struct{ kind, text string }

var reference = regexp.MustCompile(`^\s*(args|secrets)\.([\p{L}\p{N}_-]+)\s*$`)

func (c *Command) parseTemplate(text string, inUndo bool) (template, error) {
	var t template
	for {
		before, rest, opened := strings.Cut(text, "${{")
		t = append(t, part{literal, before})
		if !opened {
			return t, nil
		}
		inside, after, closed := strings.Cut(rest, "}}")
		match := reference.FindStringSubmatch(inside)
		switch isGuard := closed && strings.TrimSpace(inside) == fromGuard; {
		case isGuard && !inUndo:
			return nil, errors.New("${{ guard }} can be used only in undo")
		case isGuard:
			t, text = append(t, part{kind: fromGuard}), after
			continue
		case !closed || match == nil:
			return nil, fmt.Errorf("%q: a placeholder is ${{ args.NAME }}, ${{ secrets.NAME }} or, in undo, ${{ guard }}", text)
		case match[1] == fromArgs && c.param(match[2]) == nil:
			return nil, fmt.Errorf("args.%s is not a parameter; declare it under params", match[2])
		case match[1] == fromSecrets:
			if err := c.secrets.Check("${{" + inside + "}}"); err != nil {
				return nil, err
			}
		}
		t, text = append(t, part{match[1], match[2]}), after
	}
}

func (c *Command) param(name string) *jsonschema.Schema { return c.tool.Params.Root().Properties[name] }

func (c *Command) isList(p part) bool { return p.kind == fromArgs && c.param(p.text).Type == "array" }

func (c *Command) parseArgv(elements []string, inUndo bool) ([]template, error) {
	var argv []template
	for _, element := range elements {
		t, err := c.parseTemplate(element, inUndo)
		if err != nil {
			return nil, err
		}
		lists := 0
		for _, p := range t {
			if c.isList(p) {
				lists++
			}
		}
		if lists > 1 {
			return nil, fmt.Errorf("%q holds two lists; give each an element of its own", element)
		}
		argv = append(argv, t)
	}
	switch {
	case argv == nil:
	case len(argv[0]) > 1 || elements[0] == "":
		return nil, errors.New("the first element is the program: write its name, with no placeholder")
	case filepath.Base(elements[0]) != elements[0] && !filepath.IsAbs(elements[0]):
		return nil, fmt.Errorf("%s would be found in the workspace, which agents can write; give the program's full path", elements[0])
	}
	return argv, nil
}
