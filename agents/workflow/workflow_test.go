package workflow_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
)

func problemsOf(yaml string) string {
	type scaling struct {
		Name     string `json:"name"`
		Replicas int    `json:"replicas,omitempty"`
	}
	judge, _ := spec.ParseAgent("judge.yaml", []byte("prompt: x\ninput: {text: {type: string}}\noutput: {urgent: {type: boolean}}"))
	d, problems := workflow.Parse("flow.yaml", []byte(yaml))
	if d == nil {
		return problems.Error()
	}
	return d.Check(workflow.Catalogue{
		Tools:  map[string]*tool.Tool{"scale": tool.Func("scale", "", func(context.Context, scaling) (int, error) { return 0, nil })},
		Agents: map[string]*spec.Agent{"judge": judge}, Workflows: map[string]*workflow.Definition{"flow": d},
	}).Error()
}

const start = "input: {name: {type: string}, n: {type: integer}, tags: {type: array, items: {type: string}}}\nsteps:\n- {id: first, agent: judge, input: {text: x}}\n"

var faults = map[string]string{
	"- {id: a, tool: scale, args: {name: '${{ input.name }}', replicas: '${{ input.n * 2 }}'}, if: steps.first.output.urgent}": "",
	`- {id: a, value: "${{ {a: {b: '}}'}} }} and ${{ steps['first'].status }}"}`:                                               "",
	"- {id: a, tool: scael}": `:4: unknown tool "scael"; did you mean "scale"?`,
	"- {id: a, tol: scale}":  `did you mean "tool"?`,
	"- {id: a, tool: scale}": ":4: args.name is missing",
	"- id: a\n  tool: scale\n  args:\n    name: x\n    replica: 1":                                `:8: args has no field "replica"; did you mean "replicas"?`,
	"- id: a\n  tool: scale\n  args:\n    name: x\n    replicas: ${{ 1 + }}":                      ":8: ${{ 1 + }}",
	"- {id: a, tool: scale, args: {name: 1.10}}":                                                  "must be of type string, and this is of type number; quote it",
	"- {id: a, tool: scale, args: {name: x, replicas: '${{ input.name }}'}}":                      "must be of type integer, and this is of type string",
	"- {id: a, tool: scale, args: {name: x}, retry: {attempts: 2}}":                               "not safe",
	"- {id: a, value: '${{ input.nmae }}'}":                                                       `input has no field "nmae"; did you mean "name"?`,
	"- {id: a, value: '${{ steps.frist.output }}'}":                                               `unknown step "frist"; did you mean "first"?`,
	"- {id: a, value: '${{ steps.first.output.urgnet }}'}":                                        `did you mean "urgent"?`,
	"- {id: a, value: '${{ steps.first.outptu }}'}":                                               `did you mean "output"?`,
	"- {id: a, value: '${{ steps.b.output }}'}\n- {id: b, value: 1}":                              "it comes later",
	"- {id: a, value: '${{ steps[input.name] }}'}":                                                "name the step",
	"- {id: a, value: '${{ secrets.key }}'}":                                                      "unknown name secrets",
	"- {id: a, value: '${{ item }}'}":                                                             "only in the steps of a for_each",
	"- {id: a, value: '${{ 1'}":                                                                   "never closed",
	"- {id: a, value: 1, if: input.name}":                                                         "if must be of type boolean",
	"- {id: a, for_each: '${{ input.tags }}', steps: [{id: b, if: item, ask: x}]}":                "if must be of type boolean",
	"- {id: a, for_each: '${{ input.n }}', steps: [{id: b, value: 1}]}":                           "for_each must be of type array",
	"- {id: a, parallel: {l: [{id: b, value: 1}], r: [{id: c, value: '${{ steps.b.output }}'}]}}": "another branch",
	"- {id: first, value: 1}":                                                                     "also on line 3",
	"- {id: a, value: 1, tool: scale}":                                                            "either value or tool",
	"- {id: a, workflow: flow}":                                                                   "leads back",
	"- {id: a, agent: judeg}":                                                                     `did you mean "judge"?`,
	"schedule: {cron: '* * *'}":                                                                   "schedule's input",
	"- {id: a, value: 1, timeout: soon}":                                                          "length of time",
}

func TestProblemsAreFoundBeforeAnythingRuns(t *testing.T) {
	for steps, want := range faults {
		for _, yaml := range []string{start + steps, "\ufeff" + strings.ReplaceAll(start+steps, "\n", "\r\n")} {
			if got := problemsOf(yaml); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%q:\n got %s\nwant %s", yaml, got, want)
			}
		}
	}
}

func TestSchedulesFollowTheirZone(t *testing.T) {
	schedule, err := workflow.NewSchedule("0 9 * * *", "Europe/Oslo", nil)
	if err != nil {
		t.Fatal(err)
	}
	for day, hour := range map[int]int{27: 8, 28: 7} { // summer time begins on the 28th
		if got := schedule.Next(time.Date(2027, 3, day, 0, 0, 0, 0, time.UTC)).UTC(); got.Hour() != hour {
			t.Errorf("on the %dth the tick is at %v", day, got)
		}
	}
	for fields, zone := range map[string]string{"0 9 * * *": "Mars/Base", "0 9 30 2 *": "UTC", "often": "UTC", "": "UTC"} {
		if _, err := workflow.NewSchedule(fields, zone, nil); err == nil {
			t.Errorf("%q in %s was taken", fields, zone)
		}
	}
}

func TestEscapedTextComesBackAsItIs(t *testing.T) {
	pieces, random := []string{"${{", "}}", "$", "{", "}", " ", "'", `"`, "input", "\n"}, rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := ""
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		value, err := workflow.NewValue(workflow.Escape(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, err := value.Evaluate(&workflow.Scope{}); err != nil || tool.Text(got) != text {
			t.Fatalf("%q came back as %s, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for steps := range faults {
		f.Add(start + steps)
	}
	f.Fuzz(func(t *testing.T, yaml string) {
		problemsOf(yaml)
		d, _ := workflow.Parse("flow.yaml", []byte(yaml))
		if d == nil {
			return
		}
		stored, err := json.Marshal(d)
		var back workflow.Definition
		if err != nil || json.Unmarshal(stored, &back) != nil {
			t.Fatalf("a sound definition cannot be stored and read: %v", err)
		}
	})
}
