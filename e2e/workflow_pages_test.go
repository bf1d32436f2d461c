package e2e

import (
	"fmt"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
	"signoff/e2e/rig"
)

const rollout = `description: Sizes a service, and notes it.
input: {service: {type: string}, replicas: {type: integer, minimum: 1}}
steps:
  - id: notes
    tool: read_file
    args: {path: "${{ input.service }}.md"}
    on_failure:
      - {id: none, value: no notes}
  - id: apply
    if: input.replicas > 0
    tool: scale
    args: {replicas: "${{ input.replicas }}"}
  - id: after
    parallel:
      record:
        - {id: log, workflow: note, input: {text: "sized ${{ input.service }}"}}
      tell:
        - {id: who, ask: Who should hear of it?, answer: {team: {type: string}}}
output: ${{ steps.who.output.team }}
`

const note = `input: {text: {type: string}}
steps:
  - {id: save, tool: write_file, args: {path: log.txt, content: "${{ input.text }}"}}
`

func startRun(s *rig.Server, workflow, input string) rig.Run {
	return rig.API[rig.Run](s, "POST", "/workflows/"+workflow+"/runs?wait=60s", `{"input":`+input+`}`)
}

func TestAWorkflowIsRunFromItsFormAndDecidedOnItsDiagram(t *testing.T) {
	s := withScale(rig.New(t, says("unused"))).Write("workflows/rollout.yaml", rollout).Write("workflows/note.yaml", note).Start()
	tab := s.Open("/workflows/rollout")
	contains(t, tab.Text(".diagram"), "Only if input.replicas > 0", "On failure of notes", "Workflow note", "record", "tell")
	contains(t, tab.Text("#node-apply"), "Asks")
	contains(t, tab.Text("#node-log"), "May ask")
	equal(t, "a read asks", strings.Contains(tab.Text("#node-notes"), "sks"), false)

	tab.Type("[name='arg.service']", "api")
	tab.Type("[name='arg.replicas']", "0\r")
	tab.AwaitText("#run-form [role=alert]", "replicas")
	equal(t, "typed", tab.Values("#run-form input"), []string{"api", "0"})
	equal(t, "runs", len(rig.Items[rig.Run](s, "/runs")), 0)
	tab.Audit()

	tab.Type("[name='arg.replicas']", "3\r")
	tab.AwaitText(".card", "Cannot be undone")
	tab.Click(".card [value=approve]")
	tab.AwaitText(".card", "note asks")
	tab.AwaitCount(".card", 2)
	contains(t, tab.Text("#run"), "from form", "from the workflow")
	tab.Audit()
	tab.Type("[name='arg.team']", "ops\r")
	tab.AwaitCount(".card", 1)
	tab.Click(".card [value=approve]")
	tab.AwaitText(".output", "ops")
	equal(t, "effects", scaleCalls(s)+" "+s.Read("workspace/log.txt"), "3 sized api")

	tab.Click("#node-log .node-head")
	tab.Click("#state summary")
	tab.AwaitText("#state", "steps.apply")
	tab.Audit()
	first := rig.Eval[string](tab, "location.pathname + location.search")
	tab.Click("#picked-step a.button")
	tab.AwaitText(".facts", "Step log of its parent run")

	tab.Go(first).Click("[data-again]")
	tab.AwaitText("#node-apply", "Kept from an earlier run")
	tab.AwaitText(".card", "note asks")
	equal(t, "calls", scaleCalls(s), "3")
	tab.Click(".heading .danger")
	tab.AwaitText(".facts", "Cancelled")

	tab.Go("/workflows/rollout").AwaitText(".figures", "50% of the last 2")
	tab.Audit()
	tab.Go("/runs?kind=workflow&agent=rollout").AwaitCount("#run-list .row", 2)
	tab.Go("/runs?kind=chat").AwaitText("main", "No run matches")
}

func TestTheListShowsSchedulesAndBrokenFiles(t *testing.T) {
	const timed = "webhook: true\nschedule: {cron: '0 9 1 1 *', timezone: Europe/Oslo}\nsteps:\n  - {id: list, tool: list_files}\n"
	s := rig.New(t, says("unused")).Start()
	tab := s.Open("/workflows")
	tab.AwaitText("#workflow-triage", "Built in")
	s.Write("workflows/timed.yaml", timed)
	tab.AwaitText("#workflow-timed", "No runs")
	contains(t, tab.Text("#workflow-timed"), "0 9 1 1 * Europe/Oslo", "Next", "Webhook", "Data folder")

	s.Write("workflows/timed.yaml", strings.Replace(timed, "list_files", "list_file", 1))
	tab.AwaitText(".broken", "last good version still runs")
	contains(t, tab.Text(".broken"), "Line 4", "list_files")
	equal(t, "run", startRun(s, "timed", "{}").Status, "succeeded")
	tab.Await("#workflow-timed .mark.succeeded")
	tab.Audit()

	viewer, member := s.Add("vi", "viewer"), s.Add("mem", "member")
	equal(t, "a viewer's form", strings.Contains(viewer.Do("GET", "/workflows/timed", "").Body, "run-form"), false)
	equal(t, "a viewer's run", viewer.Post("/workflows/timed/run").Status, 403)
	for _, path := range []string{"/edit/workflows", "/edit/agents", "/edit/workflows/check", "/edit/workflows/delete"} {
		equal(t, path, member.Post(path, "name", "timed", "text", timed).Status, 403)
	}
	equal(t, "a member's editor", member.Do("GET", "/edit/workflows?name=timed", "").Status, 403)
}

func TestLargeRunsAreSummarisedAndPaged(t *testing.T) {
	long := "steps:\n"
	for i := range 1000 {
		long += fmt.Sprintf("  - {id: s%d, value: %d}\n", i, i)
	}
	const loop = "steps:\n  - id: each\n    for_each: ${{ 1..10000 }}\n    steps:\n      - {id: twice, value: '${{ item * 2 }}'}\n"
	s := rig.New(t, says("unused")).Write("workflows/long.yaml", long).Write("workflows/loop.yaml", loop).Start()
	steps, rounds := "/runs/"+startRun(s, "long", "{}").ID, "/runs/"+startRun(s, "loop", "{}").ID
	for path, want := range map[string]string{
		"/workflows/long": "960 later steps", steps: "960 earlier steps", steps + "?step=s500": "481 earlier results",
		rounds: "10,000 succeeded", rounds + "?step=each[4320].twice&events=200": "8642",
	} {
		page := s.Do("GET", path, "").Body
		contains(t, page, want)
		if len(page) > 150_000 {
			t.Errorf("%s has %d bytes", path, len(page))
		}
	}
	tab := s.Open(rounds)
	tab.Click(".round:last-child")
	tab.AwaitText(".loop", "Round 10,000 of 10,000")
	tab.Audit()
}

func TestAnAskedAgentsCardIsDecidedInTheChat(t *testing.T) {
	ask, size := rig.Calls(llmtest.Call("ask_ops", `{"message":"Scale to 3"}`)), rig.Calls(scale(3))
	s := withScale(rig.New(t, func(req llm.Request) llmtest.Turn {
		if strings.Contains(req.Messages[0].Text, "You size services") {
			return size(req)
		}
		return ask(req)
	})).Write("agents/lead.yaml", "prompt: You delegate.\ntools: [ask_ops]\n").Start()
	tab := s.Open("/?thread=" + s.Ask("lead", "chat", "Scale to 3").ThreadID)
	tab.AwaitText(".step .card", "ops asks")
	tab.Audit()
	tab.Click(".step .card [value=approve]")
	tab.AwaitText(".reply", "Finished.")
	equal(t, "calls", scaleCalls(s), "3")
}
