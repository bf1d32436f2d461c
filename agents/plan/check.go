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
func (s *Session) Check(call llm.Call) Call { return s.checker().check(Proposed{Call: call}, nil) }

// checker is a session with its evidence read once.
type checker struct {
	*Session
	sources sources
}

func (s *Session) checker() checker { return checker{s, sourcesOf(s.Evidence)} }

// check takes the parameters in settled as they are, wherever they came from.
func (c checker) check(proposed Proposed, settled map[string]bool) Call {
	t := c.tool(proposed.Name)
	_, err := tool.DecodeArgs(proposed.Args)
	call := Call{Tool: proposed.Name, Args: encode(decode(proposed.Args)), Changes: proposed.Changes, Echo: proposed.Echo}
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
	proposed = c.respelled(t, c.reshaped(t, proposed, settled), settled)
	args := decode(proposed.Args)
	call.Args, call.Changes = encode(args), slices.Clone(proposed.Changes)
	if unknown := unknownParams(t, args, settled); len(unknown) > 0 {
		call.Problem, call.invalid = noSuchParams(t, unknown), true
		return c.withSources(t, call)
	}

	whole := call.Args
	invented := c.invented(t, args, settled)
	for _, field := range invented {
		call.Changes = append(call.Changes, Change{Path: field.Path.String(), Was: field.Value, By: Quoted})
	}
	var needed []tool.Field
	call.LeftOut, needed = c.leaveOut(t, args, invented)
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

// describe words a step for people.
func (s *Session) describe(call Call) string {
	t := s.tool(call.Tool)
	if t == nil {
		return "Run " + call.Tool
	}
	return cmp.Or(t.Describe(call.Args), "Run "+call.Tool) + openWords(call)
}

func openWords(call Call) (text string) {
	for _, open := range call.Open {
		if open.Step > 0 {
			text += fmt.Sprintf(", %s from step %d", open.Param, open.Step)
		} else {
			text += fmt.Sprintf(", %s from the earlier results", open.Param)
		}
	}
	return text
}
