package agents_test

import (
	"encoding/json"
	"testing"

	"signoff/agents"
	"signoff/agents/llm/llmtest"
	"signoff/agents/recipe"
	"signoff/agents/spec"
	"signoff/agents/workflow"
)

func (w *world) approveToTheEnd(r *agents.Run) *agents.Run {
	for !r.Ended() {
		r = w.decide(r.Open()[0], agents.Approve)
	}
	return r
}

// repeat runs a saved workflow, which must ask no model.
func (w *world) repeat(text, input string) {
	w.t.Helper()
	d, problems := workflow.Parse("saved.yaml", []byte(text))
	w.ok(problems.Err())
	w.ok(d.Check(w.Catalogue()).Err())
	asked := len(w.model.Requests())
	row := must(w.StartWorkflow(w.ctx, agents.Start{Draft: d, Input: json.RawMessage(input), By: "ada"}))
	w.equal(w.approveToTheEnd(w.settle(row.ID)).Status, "succeeded")
	w.equal(len(w.model.Requests()), asked)
}

func TestASavedPlanKeepsItsReferencesAndNames(t *testing.T) {
	w := newWorld(t)
	r := w.approveToTheEnd(w.plan("look at grace, write that down, remove grace, and scale to 3",
		calls(`look {"name":"grace"}`), calls(`write {"name":"RESULT_OF_STEP_1"}`, `remove {"name":"grace"}`, `scale {"replicas":3}`)))
	w.wantStates(r, "succeeded: succeeded succeeded succeeded succeeded")
	saved := must(recipe.Of(w.Engine, r))
	w.equal(saved.Steps[2].Values[0].Name, saved.Steps[0].Values[0].Name)

	w.repeat(must(saved.YAML(map[string]string{"look.name": "who", "remove.name": "who"})), `{"who":"alan"}`)
	w.wantRan("look grace", "write notes on grace", "remove [1]", "scale 3",
		"look alan", "write notes on alan", "remove [2]", "scale 3")

	_, err := saved.YAML(map[string]string{"look.name": "x", "scale.replicas": "x"})
	w.wantRefused(err, agents.ErrInvalid, "both named x")
}

func TestASavedRunSaysWhatOnlyAModelCouldWorkOut(t *testing.T) {
	w := newWorld(t)
	r := w.chat("look at a, and sum it up", calls(`look {"name":"a"}`), calls(`write {"name":"in short: ${{ input.x }}"}`, `write {"name":"unwanted"}`), llmtest.Turn{Text: "Done."})
	_, err := recipe.Of(w.Engine, r)
	w.wantRefused(err, agents.ErrInvalid, "succeeded")

	w.decide(r.Open()[1], agents.Skip)
	text := must(must(recipe.Of(w.Engine, w.approveToTheEnd(w.settle(r.ID)))).YAML(nil))
	w.wantIn(text, `# "name" is fixed. The model chose it after reading earlier results`)
	w.repeat(text, `{}`)
	w.wantRan("look a", "write in short: ${{ input.x }}", "look a", "write in short: ${{ input.x }}")
}

func TestAskingAnAgentIsSavedAsAnAgentStep(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.setup.Agents[0].Tools = []string{"ask_scribe"}
		w.setup.Agents = append(w.setup.Agents, &spec.Agent{Name: "scribe", Prompt: "You write."})
	})
	text := must(must(recipe.Of(w.Engine, w.chat("have hello written", calls(`ask_scribe {"message":"hello"}`)))).YAML(nil))
	w.wantIn(text, "agent: scribe\n    message: hello\n")
}
