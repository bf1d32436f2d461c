package recipe

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"signoff/agents"
	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

// sawResults reports whether a model had read a result when it gave the step's values.
func sawResults(r *agents.Run, s *agents.Step) bool {
	return !slices.Contains(r.Proposals[0].Steps, s) || slices.ContainsFunc(r.Events, func(e agents.Event) bool { return e.Type == agents.StepFilled && e.Step == s.ID })
}

// plannedReferences maps each parameter that the plan left open for a whole result to that result's step.
func plannedReferences(r *agents.Run, s *agents.Step) map[string]*agents.Step {
	planned := map[string]*agents.Step{}
	for _, proposal := range r.Proposals {
		if !slices.Contains(proposal.Steps, s) {
			continue
		}
		steps := proposal.Numbered()
		for _, open := range s.LeftOpen {
			if open.Step > 0 && open.Step <= len(steps) {
				planned[open.Param] = steps[open.Step-1]
			}
		}
	}
	return planned
}

// objectOf is nil for what is no JSON object.
func objectOf(raw json.RawMessage) map[string]any {
	object, _ := tool.DecodeArgs(raw)
	return object
}

// valueOf decodes any JSON with its numbers kept exact. What is no JSON is nil.
func valueOf(text string) any { return objectOf([]byte(`{"is":` + text + `}`))["is"] }

type valueReader struct {
	earlier  []*Step
	planned  map[string]*agents.Step
	into     *Step
	fields   []tool.Field
	informed bool
}

// read takes objects and lists of them apart. A list of plain values is one value.
func (v valueReader) read(path tool.Path, value any) {
	var leaves []tool.Field
	sources := map[plan.Source]bool{}
	for _, field := range v.fields {
		if field.Value != nil && len(field.Path) >= len(path) && slices.Equal(field.Path[:len(path)], path) {
			leaves, sources[v.into.ran.Call.Sources[field.Path.String()]] = append(leaves, field), true
		}
	}
	if leaves == nil {
		return
	}
	found := &Value{Key: v.into.ID + "." + path.String(), Path: path, Given: workflow.Given{Value: value, Schema: leaves[0].Schema}}
	derived := sources[plan.FromResult] || sources[plan.FromModel] && v.informed
	if derived && path != nil && !sources[plan.FromPerson] {
		found.Reference = v.referenceTo(path, value)
	}
	object, _ := value.(map[string]any)
	list, _ := value.([]any)
	switch {
	case found.Reference != "":
	case len(object) > 0:
		for _, name := range slices.Sorted(maps.Keys(object)) {
			v.read(append(slices.Clip(path), name), object[name])
		}
		return
	case slices.ContainsFunc(list, isContainer):
		for i, item := range list {
			v.read(append(slices.Clip(path), i), item)
		}
		return
	case leaves[0].Hidden:
		found.Caveat = "It points at the very record that was chosen in this run."
	case derived:
		found.Caveat = "The model chose it after reading earlier results. A workflow will not work it out again."
	case sources[plan.FromSelection]:
		found.Caveat = "It came from what was selected on the page at the time."
	}
	v.into.Values = append(v.into.Values, found)
}

func isContainer(value any) bool {
	_, isObject := value.(map[string]any)
	_, isList := value.([]any)
	return isObject || isList
}

// referenceTo finds the one earlier result, or field of one, that is the value. It never
// looks into a list, since which item to take was the model's judgement.
func (v valueReader) referenceTo(path tool.Path, value any) string {
	var found []string
	var look func(expression string, at any)
	look = func(expression string, at any) {
		if reflect.DeepEqual(at, value) {
			found = append(found, expression)
		}
		object, _ := at.(map[string]any)
		for name, inner := range object {
			if name == identifier(name) {
				look(expression+"."+name, inner)
			}
		}
	}
	text, _ := value.(string)
	planned := v.planned[path.String()]
	for _, step := range v.earlier {
		if planned != nil && planned != step.ran {
			continue
		}
		whole := "steps." + step.ID + ".output"
		if look(whole, step.output); isContainer(step.output) && text != "" && reflect.DeepEqual(valueOf(text), step.output) {
			found = append(found, "toJSON("+whole+")")
		}
	}
	if _, isFlag := value.(bool); len(found) != 1 || isFlag && planned == nil { // a flag matches by chance
		return ""
	}
	return found[0]
}
