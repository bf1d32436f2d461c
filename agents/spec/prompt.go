package spec

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mailgun/raymond/v2/ast"

	"signoff/agents/tool"
)

// checkPrompt reports each name that the input lacks, which Handlebars would
// silently render as nothing.
func checkPrompt(prompt *Node, input *tool.Schema) {
	c := promptChecker{prompt}
	program, err := parsePrompt(prompt.text)
	if err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "Parse error on line %d:", &line) // else the first line will do
		c.errorf(line, `is not valid Handlebars (%s); write \{{ for plain braces`, strings.Join(strings.Fields(err.Error()), " "))
		return
	}
	root := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	if input != nil {
		root = input.Root()
	}
	c.program(program, []scope{{schema: root}})
}

// scope is what a block can name. A nil schema declares nothing, so any name passes.
type scope struct {
	schema *jsonschema.Schema
	// aliases are the names after "as" in {{#each list as |item index|}}.
	aliases []string
}

type promptChecker struct{ prompt *Node }

func (c promptChecker) errorf(lineInPrompt int, format string, args ...any) {
	line := c.prompt.Line
	if c.prompt.block {
		line += lineInPrompt
	}
	c.prompt.doc.errorf(line, "the prompt "+format, args...)
}

func (c promptChecker) program(program *ast.Program, scopes []scope) {
	if program == nil {
		return
	}
	for _, statement := range program.Body {
		switch s := statement.(type) {
		case *ast.MustacheStatement:
			c.expression(s.Expression, scopes, "lookup")
		case *ast.BlockStatement:
			c.block(s, scopes)
		case *ast.PartialStatement:
			c.errorf(s.Line, "uses a partial, and there are none; write its text in place")
		}
	}
}

func (c promptChecker) block(block *ast.BlockStatement, scopes []scope) {
	subject := c.expression(block.Expression, scopes, "if", "unless", "each", "with")
	c.program(block.Inverse, scopes)
	if block.Program == nil {
		return
	}
	if helper := block.Expression.HelperName(); helper != "if" && helper != "unless" {
		if subject != nil && helper != "with" && (helper == "each" || subject.Type == "array") {
			subject = subject.Items
		}
		scopes = append(slices.Clip(scopes), scope{subject, block.Program.BlockParams})
	}
	c.program(block.Program, scopes)
}

// expression returns the schema of the value that e is about.
func (c promptChecker) expression(e *ast.Expression, scopes []scope, helpers ...string) *jsonschema.Schema {
	if len(e.Params) == 0 {
		return c.value(e.Path, scopes)
	}
	helper, wanted := e.HelperName(), 1
	if helper == "lookup" {
		wanted = 2
	}
	if !slices.Contains(helpers, helper) {
		c.errorf(e.Line, "calls the unknown helper %q; %s", e.Canonical(), Suggest(helper, helpers))
		return nil
	}
	if len(e.Params) != wanted {
		c.errorf(e.Line, "gives %s %d values, and it takes %d", helper, len(e.Params), wanted)
	}
	for _, param := range e.Params[1:] {
		c.value(param, scopes)
	}
	return c.value(e.Params[0], scopes)
}

func (c promptChecker) value(node ast.Node, scopes []scope) *jsonschema.Schema {
	switch v := node.(type) {
	case *ast.SubExpression:
		c.expression(v.Expression, scopes, "lookup")
	case *ast.PathExpression:
		schema, found := resolve(v, scopes)
		if !found {
			c.errorf(v.Line, "uses {{%s}}, which input does not declare; %s", v.Original, Suggest(v.Original, namesIn(scopes)))
		}
		return schema
	}
	return nil
}

// resolve looks outwards through the scopes, as raymond does.
func resolve(path *ast.PathExpression, scopes []scope) (*jsonschema.Schema, bool) {
	if path.Data {
		if path.IsDataRoot() {
			return descend(scopes[0].schema, path.Parts[1:])
		}
		return nil, slices.Contains([]string{"index", "key", "first", "last", "today", "user"}, strings.Join(path.Parts, "."))
	}
	for _, s := range slices.Backward(scopes[:max(len(scopes)-path.Depth, 0)]) {
		if len(path.Parts) > 0 && slices.Contains(s.aliases, path.Parts[0]) {
			return descend(s.schema, path.Parts[1:])
		}
		if schema, found := descend(s.schema, path.Parts); found {
			return schema, true
		}
	}
	return nil, false
}

func descend(schema *jsonschema.Schema, parts []string) (*jsonschema.Schema, bool) {
	for _, part := range parts {
		part = strings.Trim(part, "[]")
		_, notIndex := strconv.ParseUint(part, 10, 31)
		switch {
		case schema == nil || schema.Properties == nil && (schema.Type == "object" || schema.Type == ""):
			return nil, true
		case schema.Properties[part] != nil:
			schema = schema.Properties[part]
		case schema.Type == "array" && notIndex == nil:
			schema = schema.Items
		case part == "length" && (schema.Type == "array" || schema.Type == "string"):
			schema = &jsonschema.Schema{Type: "integer"}
		default:
			return nil, false
		}
	}
	return schema, true
}

func namesIn(scopes []scope) []string {
	var names []string
	for _, s := range scopes {
		if s.schema != nil {
			names = append(names, slices.Sorted(maps.Keys(s.schema.Properties))...)
		}
	}
	return names
}
