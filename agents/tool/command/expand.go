package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/tool"
)

var negativeNumber = regexp.MustCompile(`^-[0-9]+(\.[0-9]+)?$`)

// invocation is a program's arguments and environment, with secrets in place.
type invocation struct {
	program   string
	argv, env []string
}

func (c *Command) invocation(elements []template, raw json.RawMessage) (inv invocation, err error) {
	// What may start with a dash rests on the schema, so it must hold whoever calls.
	if raw, err = c.tool.Params.Check(raw); err != nil {
		return inv, err
	}
	args, err := tool.DecodeArgs(raw)
	if err != nil {
		return inv, err
	}
	optionsEnded := false
	for _, element := range elements {
		for _, values := range c.spread(element, args) {
			text, err := c.fill(element, values, !optionsEnded)
			if err != nil {
				return inv, err
			}
			inv.argv = append(inv.argv, text)
		}
		optionsEnded = optionsEnded || slices.Equal(element, template{{literal, "--"}})
	}
	if inv.env, err = c.environment(args); err != nil {
		return inv, err
	}
	inv.program, err = findProgram(inv.argv[0])
	return inv, err
}

// spread gives the values for each copy of an element: no copy if a value is
// absent, one for each item of a list, and otherwise one.
func (c *Command) spread(element template, args map[string]any) []map[string]any {
	if element.lacks(args) {
		return nil
	}
	at := slices.IndexFunc(element, c.isList)
	if at < 0 {
		return []map[string]any{args}
	}
	name := element[at].text
	items, _ := args[name].([]any)
	copies := make([]map[string]any, len(items))
	for i, item := range items {
		copies[i] = maps.Clone(args)
		copies[i][name] = item
	}
	return copies
}

func (t template) lacks(args map[string]any) bool {
	return slices.ContainsFunc(t, func(p part) bool { return p.kind == fromArgs && args[p.text] == nil })
}

func (c *Command) fill(t template, args map[string]any, couldBeOption bool) (string, error) {
	var out strings.Builder
	for _, p := range t {
		text, err := p.text, error(nil)
		switch p.kind {
		case fromSecrets:
			text, err = c.secrets.Value(p.text)
		case fromGuard:
			if couldBeOption && out.Len() == 0 && strings.HasPrefix(text, "-") && !negativeNumber.MatchString(text) {
				err = errors.New(`the guard's output starts with "-", so the program would take it for an option; put "--" before it in undo`)
			}
		case fromArgs:
			text, err = c.argument(p.text, args[p.text], couldBeOption && out.Len() == 0)
		}
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (c *Command) argument(name string, value any, opensElement bool) (string, error) {
	encoded, err := tool.Encode(value)
	if err != nil {
		return "", err
	}
	text := tool.Text(encoded)
	switch {
	case strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%s holds a NUL character, which no program can be given; remove it", name)
	case opensElement && strings.HasPrefix(text, "-") && !vouchesForDash(c.param(name)):
		return "", fmt.Errorf(`%s starts with "-", so the program would take it for an option; give another value`, name)
	}
	return text, nil
}

// vouchesForDash reports whether the operator has said which values may pass.
// A pattern does not count: ^[a-z-]+$ is written for names, and admits --all.
func vouchesForDash(schema *jsonschema.Schema) bool {
	if schema.Type == "array" {
		return schema.Items != nil && vouchesForDash(schema.Items)
	}
	return schema.Type == "integer" || schema.Type == "number" || schema.Enum != nil || schema.Const != nil
}

func (c *Command) environment(args map[string]any) ([]string, error) {
	env := BaseEnvironment()
	for name, t := range c.env {
		if t.lacks(args) {
			continue
		}
		value, err := c.fill(t, args, false)
		if err != nil {
			return nil, err
		}
		env = append(env, name+"="+value)
	}
	return env, nil
}
