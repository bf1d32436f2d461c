package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"signoff/agents/tool"
)

const (
	opening, closing = "${{", "}}"
	// mostClosings bounds the search for the }} that ends an expression with braces in it.
	mostClosings = 8
)

// template is a string with expressions. texts has one more entry than expressions, and surrounds them.
type template struct {
	texts       []string
	expressions []*expression
}

type expression struct {
	source     string
	program    *vm.Program
	references []reference
	// plain reports that the expression is one reference and nothing else.
	plain bool
}

// reference is a variable and the names after it, such as steps, notes, output.
// An index is the empty name.
type reference []string

func compileLeaf(leaf any) (any, error) {
	text, ok := leaf.(string)
	if !ok || !strings.Contains(text, opening) {
		return leaf, nil
	}
	t := &template{}
	for {
		before, rest, opened := strings.Cut(text, opening)
		if t.texts = append(t.texts, before); !opened {
			return t, nil
		}
		e, after, err := cutExpression(rest)
		if err != nil {
			return nil, err
		}
		t.expressions, text = append(t.expressions, e), after
	}
}

func cutExpression(text string) (e *expression, after string, first error) {
	for end, tries := 0, 0; tries < mostClosings; end, tries = end+1, tries+1 {
		next := strings.Index(text[end:], closing)
		if next < 0 {
			break
		}
		end += next
		e, err := compileExpression(strings.TrimSpace(text[:end]))
		if err == nil {
			return e, text[end+len(closing):], nil
		}
		if first == nil {
			first = err
		}
	}
	if first == nil {
		first = errors.New("a ${{ is never closed: end it with }}")
	}
	return nil, "", first
}

func compileExpression(source string) (*expression, error) {
	program, err := expr.Compile(source, expr.Env(variables{}))
	if err != nil {
		return nil, fmt.Errorf("${{ %.200s }}: %w", source, oneLine(err))
	}
	root, found := program.Node(), &referenceFinder{chains: map[ast.Node]int{}}
	ast.Walk(&root, found)
	e := &expression{source: source, program: program, references: found.references}
	_, e.plain = found.chains[root]
	if slices.ContainsFunc(e.references, func(r reference) bool { return r[0] == varSteps && (len(r) < 2 || r[1] == "") }) {
		return nil, fmt.Errorf("${{ %.200s }}: name the step, as in steps.notes.output", source)
	}
	return e, nil
}

// referenceFinder relies on ast.Walk visiting a node after those inside it.
type referenceFinder struct {
	references []reference
	// chains maps a node to the reference that ends with it.
	chains map[ast.Node]int
}

func (f *referenceFinder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if slices.Contains([]string{varInput, varSteps, varItem, varIndex, varState}, n.Value) {
			f.chains[n], f.references = len(f.references), append(f.references, reference{n.Value})
		}
	case *ast.MemberNode:
		if i, ok := f.chains[n.Node]; ok {
			name := ""
			if property, ok := n.Property.(*ast.StringNode); ok {
				name = property.Value
			}
			f.chains[n], f.references[i] = i, append(f.references[i], name)
		}
	}
}

// whole reports that the string is one expression, and so keeps that one's type.
func (t *template) whole() bool {
	return len(t.expressions) == 1 && t.texts[0] == "" && t.texts[1] == ""
}

func (t *template) evaluate(scope *Scope) (any, error) {
	if t.whole() {
		return t.expressions[0].evaluate(scope)
	}
	var out strings.Builder
	for i, e := range t.expressions {
		value, err := e.evaluate(scope)
		if err != nil {
			return nil, err
		}
		if value == nil {
			return nil, fmt.Errorf(`${{ %s }} has no value to put in the text; give a fallback, as in ${{ %[1]s ?? "" }}`, e.source)
		}
		encoded, err := tool.Encode(value)
		if err != nil {
			return nil, err
		}
		out.WriteString(t.texts[i] + tool.Text(encoded))
	}
	return out.String() + t.texts[len(t.expressions)], nil
}

func (e *expression) evaluate(scope *Scope) (any, error) {
	given, err := scope.variables(e.references)
	if err != nil {
		return nil, err
	}
	value, err := expr.Run(e.program, given)
	if err != nil {
		return nil, fmt.Errorf("${{ %s }}: %w", e.source, oneLine(err))
	}
	return value, nil
}

// oneLine drops the source excerpt that expr draws under its message.
func oneLine(err error) error {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return errors.New(located.Message)
	}
	return err
}
