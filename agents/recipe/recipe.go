// Package recipe turns a chat or plan that succeeded into a workflow, which repeats it without a model.
package recipe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"signoff/agents"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Recipe is the steps that succeeded in an agent's run, on their way to becoming a workflow.
type Recipe struct {
	Title string
	Steps []*Step
}

// Step is one call as it was asked for: with names, and not the ids that they led to.
type Step struct {
	ID, Sentence string
	// Tool is empty for a step that asked an Agent, the only kind that needs a model.
	Tool, Agent string
	Values      []*Value

	args map[string]any
	// message names the parameter that holds a message to the agent. It is empty if args are its input.
	message string
	output  any
	ran     *agents.Step
}

// Value is one value of a call. It is fixed, unless it has a Reference or is made an input.
type Value struct {
	workflow.Given
	// Key tells it from the recipe's other values, and Name is a name to offer for it as an input.
	Key, Name string
	Path      tool.Path
	// Reference, if set, is the expression that gives it from an earlier result.
	Reference string
	// Caveat, if set, says why repeating the value may not do what the run did.
	Caveat string
}

// Offered reports whether a run has a Recipe.
func Offered(r *agents.Run) bool {
	return r.Definition.Agent != nil && r.State() == agents.Succeeded && slices.ContainsFunc(r.Steps, func(s *agents.Step) bool { return s.Status == agents.Succeeded })
}

// Of reads a run that succeeded. The steps that were skipped, rejected or failed are left out.
func Of(e *agents.Engine, r *agents.Run) (*Recipe, error) {
	if !Offered(r) {
		return nil, agents.Refuse(agents.ErrInvalid, "only a chat or plan that succeeded, and called a tool, can be saved as a workflow")
	}
	recipe, ids := &Recipe{Title: r.Title}, map[string]bool{}
	for _, step := range r.Steps {
		if step.Status != agents.Succeeded {
			continue
		}
		t := e.Tool(step.Call.Tool)
		if t == nil {
			return nil, agents.Refuse(agents.ErrInvalid, "the tool %s is gone, so this run cannot be repeated: turn it on again first", step.Call.Tool)
		}
		next := &Step{ID: unused(identifier(t.Name), ids), Sentence: step.Sentence, Tool: t.Name, args: objectOf(step.Call.Args), output: valueOf(string(step.Output)), ran: step}
		fields := t.Params.Fields(next.args)
		if agent := e.Delegate(t.Name); agent != nil {
			if next.Tool, next.Agent = "", agent.Name; agent.Input == nil {
				next.message = fields[0].Path.String()
			}
		}
		reader := valueReader{earlier: recipe.Steps, planned: plannedReferences(r, step), into: next, fields: fields, informed: sawResults(r, step)}
		reader.read(nil, next.args)
		recipe.Steps = append(recipe.Steps, next)
	}
	recipe.offerNames()
	return recipe, nil
}

// offerNames gives equal texts one name, so that one input can fill them all.
func (r *Recipe) offerNames() {
	taken, byText := map[string]bool{}, map[string]string{}
	for _, step := range r.Steps {
		for _, v := range step.Values {
			text, _ := v.Value.(string)
			if v.Name = byText[text]; v.Reference != "" || v.Name != "" && text != "" {
				continue
			}
			for _, part := range v.Path {
				if name, ok := part.(string); ok {
					v.Name = name
				}
			}
			v.Name = unused(identifier(v.Name), taken)
			byText[text] = v.Name
		}
	}
}

var notInIdentifier = regexp.MustCompile(`^[^a-zA-Z_]|[^a-zA-Z0-9_]`)

// identifier is a name that an expression can spell.
func identifier(name string) string {
	const longest = 56
	name = cmp.Or(notInIdentifier.ReplaceAllString(name, "_"), "_")
	return name[:min(len(name), longest)]
}

func unused(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	taken[free] = true
	return free
}
