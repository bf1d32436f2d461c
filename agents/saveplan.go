package agents

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// Recipe is the steps that succeeded in an agent's run, on their way to becoming a workflow.
type Recipe struct {
	Title string
	Steps []*RecipeStep
}

// RecipeStep is one call as it was asked for: with names, and not the ids that they led to.
type RecipeStep struct {
	ID, Sentence string
	// Tool is empty for a step that asked an Agent, the only kind that needs a model.
	Tool, Agent string
	Values      []*RecipeValue

	args map[string]any
	// message reports that args hold a message to the agent, and not its input.
	message bool
	output  any
	ran     *Step
}

// RecipeValue is one value of a call. It is fixed, unless it has a Reference or is made an input.
type RecipeValue struct {
	workflow.Given
	// Key tells it from the recipe's other values, and Name is a name to offer for it as an input.
	Key, Name string
	Path      tool.Path
	// Reference, if set, is the expression that gives it from an earlier result.
	Reference string
	// Caveat, if set, says why repeating the value may not do what the run did.
	Caveat string
}

// Repeatable reports whether the run has a Recipe.
func (r *Run) Repeatable() bool {
	return r.flow == nil && r.State() == Succeeded && slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.Status == Succeeded })
}

// Recipe reads a run that succeeded. The steps that were skipped, rejected or failed are left out.
func (e *Engine) Recipe(r *Run) (*Recipe, error) {
	if !r.Repeatable() {
		return nil, Refuse(ErrInvalid, "only a chat or plan that succeeded, and called a tool, can be saved as a workflow")
	}
	s, recipe, ids := e.setup.Load(), &Recipe{Title: r.Title}, map[string]bool{}
	for _, step := range r.Steps {
		if step.Status != Succeeded {
			continue
		}
		t := s.tools[step.Call.Tool]
		if t == nil {
			return nil, Refuse(ErrInvalid, "the tool %s is gone, so this run cannot be repeated: turn it on again first", step.Call.Tool)
		}
		next := &RecipeStep{ID: unused(identifier(t.Name), ids), Sentence: step.Sentence, Tool: t.Name, args: objectOf(step.Call.Args), output: valueOf(string(step.Output)), ran: step}
		if agent := s.delegates[t.Name]; agent != nil {
			next.Tool, next.Agent, next.message = "", agent.Name, agent.Input == nil
		}
		reader := valueReader{earlier: recipe.Steps, planned: r.plannedReferences(step), into: next, fields: t.Params.Fields(next.args), informed: r.sawResults(step)}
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
