package agents_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/policy"
	"signoff/store"
	"signoff/store/storetest"
)

// randomSteps writes a list of steps in which each write has a name of its own in every round.
func (k *walk) randomSteps(depth int, round string) string {
	var steps []string
	for range 1 + k.random.IntN(2) {
		n := k.names.Add(1)
		name := fmt.Sprintf("'%s-%d'", round, n)
		step := "tool: write, args: {name: " + name + "}"
		switch roll := k.random.IntN(9); {
		case depth == 0:
		case roll == 0:
			step = "tool: look, retry: {backoff: 1ms}, args: {name: " + name + "}"
		case roll < 3:
			step = fmt.Sprintf("parallel: {a: %s, b: %s}", k.randomSteps(depth-1, round), k.randomSteps(depth-1, round))
		case roll < 5:
			step = fmt.Sprintf("for_each: ['%[1]sa', '%[1]sb'], concurrency: %d, steps: %s", round, 1+k.random.IntN(2), k.randomSteps(depth-1, "${{ item }}"))
		case roll < 7:
			k.define("input: {round: {type: string}}\nsteps: "+k.randomSteps(depth-1, "${{ input.round }}"), fmt.Sprint("inner", n))
			step = fmt.Sprintf("workflow: inner%d, input: {round: '%s'}", n, round)
		}
		if depth > 0 && k.random.IntN(4) == 0 {
			step += ", on_failure: " + k.randomSteps(0, round)
		}
		if k.random.IntN(12) == 0 {
			step += ", timeout: 25ms"
		}
		steps = append(steps, fmt.Sprintf("{id: s%d, %s}", n, step))
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

// nextStatuses is the state machine of a step, as docs/runs.md gives it.
var nextStatuses = map[agents.Status][]agents.Status{
	agents.Pending: {agents.Running, agents.Succeeded, agents.Failed, agents.Skipped, agents.Rejected},
	agents.Running: {agents.Running, agents.Succeeded, agents.Failed, agents.Unknown, agents.Rejected, agents.Skipped},
	agents.Unknown: {agents.Running, agents.Succeeded, agents.Failed, agents.Unknown, agents.Rejected, agents.Skipped},
}

func TestAnyWorkflowEndsAndRepeatsNoEffect(t *testing.T) {
	for seed := range storetest.Seeds(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			k := &walk{random: rand.New(rand.NewPCG(seed, 2)), allowed: map[string]int{}, world: newWorld(t)}
			k.inCalls(k.dawdle)
			k.rule(policy.Rule{Tool: "write", When: `args.name endsWith "3"`, Action: policy.Allow})
			k.define("steps: " + k.randomSteps(3, "r"))
			id := k.begin("")
			for r := k.settle(id); !r.Ended(); r = k.settle(id) {
				if len(r.Open()) == 0 {
					t.Fatalf("the run waits for nothing: %s", states(r))
				}
				for _, card := range r.Open() {
					k.stir(id, card)
				}
			}
			for _, call := range k.ran() {
				if k.allowed[call]--; strings.HasPrefix(call, "write") && k.allowed[call] < -strings.Count(call[len(call)-1:], "3") {
					t.Errorf("%s ran more often than it was let", call)
				}
			}
			k.checkTree(id)
			k.equal(must(k.CountApprovals(k.ctx, store.ApprovalFilter{})), 0)
		})
	}
}

// stir mostly approves, and does not wait for the engine.
func (k *walk) stir(rootID string, card *agents.Approval) {
	verdicts, roll := card.Kind.Verdicts(), k.random.IntN(30)
	verdict := verdicts[max(0, roll-27)]
	if card.Kind == agents.KindOutcome {
		verdict = verdicts[roll%3]
	}
	err := k.try(card, agents.Decision{Verdict: verdict})
	if err == nil && (verdict == agents.Approve || verdict == agents.Retry) {
		k.allowed[strings.NewReplacer(`{"name":"`, "write ", `"}`, "").Replace(string(card.Args))]++
	}
	switch roll := k.random.IntN(40); {
	case roll == 0:
		_, err = k.Cancel(k.ctx, rootID, "ada")
	case roll < 8:
		k.restart()
	}
	if !errors.Is(err, agents.ErrConflict) {
		k.ok(err)
	}
}

func (k *walk) checkTree(id string) {
	r := must(k.Run(k.ctx, id))
	if !r.Ended() || r.Status != must(k.db.Run(k.ctx, id)).Status || strings.Contains(r.Error, "a fault in") {
		k.t.Errorf("the run is %s: %s", states(r), r.Error)
	}
	status := map[string]agents.Status{}
	for _, e := range r.Events {
		next := map[agents.EventType]agents.Status{agents.StepStarted: agents.Running, agents.ChildStarted: agents.Running, agents.StepEnded: e.Status}[e.Type]
		switch {
		case e.Type == agents.StepBegun && status[e.Step] == "" || e.Type == agents.StepRetried && status[e.Step] == agents.Failed:
			status[e.Step] = agents.Pending
		case next != "" && slices.Contains(nextStatuses[status[e.Step]], next):
			status[e.Step] = next
		case next != "" || e.Type == agents.StepBegun:
			k.t.Errorf("step %s went from %s to %s by %s", e.Step, status[e.Step], next, e.Type)
		}
		if e.Type == agents.ChildStarted {
			k.checkTree(r.Step(e.Step).ChildID)
		}
	}
	for _, s := range r.Steps {
		if !s.Settled() && s.Status != agents.Unknown || !s.ReadOnly && s.Status == agents.Skipped && slices.Contains(k.keys, r.ID+"/"+s.ID) {
			k.t.Errorf("step %s of the run %s", s.ID, states(r))
		}
	}
}
