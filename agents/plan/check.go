package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// Check runs the checks in code on one call: whitelist, sources, schema and
// policy. It asks no model.
func (s *Session) Check(call llm.Call) Call { return s.checker().check(call, nil) }

// checker is a session with its evidence read once.
type checker struct {
	*Session
	sources sources
}

func (s *Session) checker() checker { return checker{s, sourcesOf(s.Evidence)} }

// check takes the parameters in settled as they are, wherever they came from.
func (c checker) check(proposed llm.Call, settled map[string]bool) Call {
	call := Call{Tool: proposed.Name, Args: encode(decode(proposed.Args)), Echo: proposed.Echo}
	t := c.tool(proposed.Name)
	args, err := tool.DecodeArgs(proposed.Args)
	switch {
	case t == nil:
		call.Problem, call.invalid = fmt.Sprintf("There is no tool named %q. %s", proposed.Name, c.toolNames()), true
		return call
	case proposed.Fault != "":
		call.Problem = fmt.Sprintf("The call to %s cannot run: %s.", t.Name, strings.TrimSuffix(proposed.Fault, "."))
		return call
	case err != nil:
		call.Problem, call.invalid = misfit(t, err), true
		return call
	}
	tidy(t, args)
	c.respell(t, args, settled)
	call.Args = encode(args)
	if unknown := unknownParams(t, args, settled); len(unknown) > 0 {
		call.Problem, call.invalid = noSuchParams(t, unknown), true
		return c.withSources(t, call)
	}

	whole := call.Args
	var needed []tool.Field
	call.LeftOut, needed = c.leaveOut(t, args, settled)
	call.Question = questionAbout(needed)
	call.Args = encode(args)
	if call.Question == "" {
		if whole, err = t.Params.Check(call.Args); err != nil {
			call.Problem, call.invalid = misfit(t, err), true
			return c.withSources(t, call)
		}
		call.Args = whole
	}
	// Nobody is asked a question about a call that policy would refuse as proposed.
	if whole, err = t.Params.Check(whole); err == nil && c.Denied != nil {
		if call.Problem = c.Denied(t.Name, whole); call.Problem != "" {
			call.Question = ""
		}
	}
	return c.withSources(t, call)
}

// tidy makes the changes to args that leave their meaning as it is.
func tidy(t *tool.Tool, args map[string]any) {
	reshape(t, args)
	t.Params.Coerce(args)
	dropBlanks(t, args)
}

func misfit(t *tool.Tool, err error) string {
	return fmt.Sprintf("The arguments do not fit %s: %v.", t.Name, err)
}

func noSuchParams(t *tool.Tool, names []string) string {
	return fmt.Sprintf("%s has no parameter named %s.", t.Name, strings.Join(names, " or "))
}

func (s *Session) toolNames() string {
	if len(s.Tools) == 0 {
		return "This agent has no tools."
	}
	var names []string
	for _, t := range s.Tools {
		names = append(names, t.Name)
	}
	return "The tools are " + strings.Join(names, ", ") + "."
}

func (c checker) withSources(t *tool.Tool, call Call) Call {
	call.Sources = map[string]Source{}
	for _, field := range given(t, decode(call.Args)) {
		call.Sources[field.Path.String()] = c.sources.of(field)
	}
	return call
}

// given lists the values that args really holds.
func given(t *tool.Tool, args map[string]any) []tool.Field {
	return slices.DeleteFunc(t.Params.Fields(args), func(f tool.Field) bool { return f.Value == nil || len(f.Path) == 0 })
}

func paramOf(path tool.Path) string { return fmt.Sprint(path[0]) }

// unknownParams names the parameters that the model was not offered.
func unknownParams(t *tool.Tool, args map[string]any, settled map[string]bool) []string {
	unknown := map[string]bool{}
	for _, field := range given(t, args) {
		if name := paramOf(field.Path); !settled[name] && (field.Hidden || undeclared(t, name)) {
			unknown[name] = true
		}
	}
	return slices.Sorted(maps.Keys(unknown))
}

func undeclared(t *tool.Tool, name string) bool {
	root := t.Params.Root()
	closed := root.AdditionalProperties != nil && root.AdditionalProperties.Not != nil && len(root.PatternProperties) == 0
	return closed && root.Properties[name] == nil
}

// dropBlanks removes what models write for "not given".
func dropBlanks(t *tool.Tool, args map[string]any) {
	maps.DeleteFunc(args, func(name string, value any) bool { return value == nil && undeclared(t, name) })
	for _, field := range slices.Backward(given(t, args)) {
		_, inList := field.Path[len(field.Path)-1].(int)
		blank := field.Value == "" || isEmptyList(field.Value)
		// In a list of free text, such as a command line, an empty string has a meaning.
		if blank && !field.Required && (!inList || field.Quoted) {
			if left := remove(args, field.Path); inList && left == 0 {
				remove(args, field.Path[:len(field.Path)-1])
			}
		}
	}
}

// remove takes the value at path out of args, and returns how many are left beside it.
func remove(args map[string]any, path tool.Path) int {
	above := path[:len(path)-1]
	switch holder := valueAt(args, above).(type) {
	case map[string]any:
		delete(holder, fmt.Sprint(path[len(above)]))
		return len(holder)
	case []any:
		index, _ := path[len(above)].(int)
		above.Set(args, slices.Delete(holder, index, index+1))
		return len(holder) - 1
	}
	return 0
}

func valueAt(value any, path tool.Path) any {
	for _, part := range path {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[fmt.Sprint(part)]
		case []any:
			index, _ := part.(int)
			if index >= len(holder) {
				return nil
			}
			value = holder[index]
		}
	}
	return value
}

// describe words a step for the reviewer and for people.
func (s *Session) describe(call Call) string {
	t := s.tool(call.Tool)
	if t == nil {
		return "Run " + call.Tool
	}
	sentence := cmp.Or(t.Describe(call.Args), "Run "+call.Tool)
	for _, open := range call.Open {
		if open.Step > 0 {
			sentence += fmt.Sprintf(", %s from step %d", open.Param, open.Step)
		} else {
			sentence += fmt.Sprintf(", %s from the earlier results", open.Param)
		}
	}
	return sentence
}
