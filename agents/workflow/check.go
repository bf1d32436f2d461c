package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

// Catalogue is what a workflow may name.
type Catalogue struct {
	Tools     map[string]*tool.Tool
	Agents    map[string]*spec.Agent
	Workflows map[string]*Definition
	// MayHaveTool, if set, vouches for a tool that is not there yet, such as an MCP server's.
	MayHaveTool func(name string) bool
}

type checker struct {
	Catalogue
	definition *Definition
	problems   spec.Problems
}

// sight is what the expressions at one place may refer to. A nil schema allows anything.
type sight struct {
	// steps maps the id of each step that has ended by then to its output's schema.
	steps  map[string]*jsonschema.Schema
	inLoop bool
	item   *jsonschema.Schema
}

func (s sight) fork() sight {
	s.steps = maps.Clone(s.steps)
	return s
}

// Check finds unknown tools, agents, workflows, steps and fields, and values of the wrong type.
func (d *Definition) Check(catalogue Catalogue) spec.Problems {
	c := &checker{Catalogue: catalogue, definition: d}
	seen := sight{steps: map[string]*jsonschema.Schema{}}
	c.value(d.Title, "title", nil, seen)
	c.steps(d.Steps, seen)
	c.value(d.Output, "output", nil, seen)
	slices.SortStableFunc(c.problems, func(a, b spec.Problem) int { return a.Line - b.Line })
	return c.problems
}

func (c *checker) errorf(line int, format string, args ...any) {
	c.problems = append(c.problems, spec.Problem{File: cmp.Or(c.definition.Source, c.definition.Name), Line: line, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) steps(steps []*Step, seen sight) {
	for _, s := range steps {
		c.value(s.If, "if", &jsonschema.Schema{Type: "boolean"}, seen)
		c.value(s.Text, "the text", &jsonschema.Schema{Type: "string"}, seen)
		seen.steps[s.ID] = c.step(s, seen)
		if s.OnFailure != nil {
			c.steps(s.OnFailure.Steps, seen)
		}
	}
}

// step returns the schema of the step's output.
func (c *checker) step(s *Step, seen sight) *jsonschema.Schema {
	switch s.Kind {
	case Tool:
		c.toolStep(s, seen)
	case Agent:
		agent := c.Agents[s.Target]
		if agent == nil {
			c.unknown(s, slices.Sorted(maps.Keys(c.Agents)))
			return nil
		}
		c.input(s, "input", agent.Input, seen)
		if agent.Output == nil {
			return &jsonschema.Schema{Type: "string"}
		}
		return agent.Output.Root()
	case Workflow:
		if inner := c.Workflows[s.Target]; inner == nil {
			c.unknown(s, slices.Sorted(maps.Keys(c.Workflows)))
		} else if c.input(s, "input", inner.Input, seen); c.leadsBack(s.Target, map[string]bool{}) {
			c.errorf(s.targetLine, "the workflow %s leads back to this one, so it would never end", s.Target)
		}
	case Ask:
		return s.Answer.Root()
	case ForEach:
		inner := seen.fork()
		inner.inLoop, inner.item = true, nil
		if list := c.value(s.Input, "for_each", &jsonschema.Schema{Type: "array"}, seen); list != nil {
			inner.item = list.Items
		}
		c.steps(s.Branches[0].Steps, inner)
		return &jsonschema.Schema{Type: "array"}
	case Parallel:
		before := seen.fork()
		for _, branch := range s.Branches {
			inner := before.fork()
			c.steps(branch.Steps, inner)
			maps.Copy(seen.steps, inner.steps)
		}
	case Compute:
		return c.value(s.Input, "value", nil, seen)
	case Function, Undo:
	}
	return nil
}

func (c *checker) toolStep(s *Step, seen sight) {
	t := c.Tools[s.Target]
	switch {
	case t != nil:
		c.input(s, "args", t.Params, seen)
		if s.Retry != nil && !t.Repeatable() && t.ReadOnlyCall == nil {
			c.errorf(s.Line, "%s is neither read-only nor idempotent, so repeating it is not safe; remove retry, or use on_failure", t.Name)
		}
	case c.MayHaveTool != nil && c.MayHaveTool(s.Target):
		c.value(s.Input, "args", &jsonschema.Schema{Type: "object"}, seen)
	default:
		c.unknown(s, slices.Sorted(maps.Keys(c.Tools)))
	}
}

func (c *checker) unknown(s *Step, known []string) {
	c.errorf(s.targetLine, "unknown %s %q; %s", s.Kind, s.Target, spec.Suggest(s.Target, known))
}

func (c *checker) input(s *Step, key string, schema *tool.Schema, seen sight) {
	given := cmp.Or(s.Input, &Value{tree: map[string]any{}, line: s.Line})
	c.value(given, key, rootOf(schema), seen)
}

func rootOf(schema *tool.Schema) *jsonschema.Schema {
	if schema == nil {
		return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	}
	return schema.Root()
}

func (c *checker) leadsBack(name string, visited map[string]bool) bool {
	if name == c.definition.Name {
		return true
	}
	if visited[name] || c.Workflows[name] == nil {
		return false
	}
	visited[name] = true
	for s := range c.Workflows[name].All() {
		if s.Kind == Workflow && c.leadsBack(s.Target, visited) {
			return true
		}
	}
	return false
}
