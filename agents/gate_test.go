package agents_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"signoff/agents"
	"signoff/agents/plan"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/tool/secret"
)

func (w *world) rule(rules ...policy.Rule) {
	w.setup.Policy = must(policy.New(rules))
	w.ok(w.Configure(w.setup))
}

func TestAChangedGuardRenewsTheCard(t *testing.T) {
	for name, d := range map[string]agents.Decision{
		"as it is":           {Verdict: agents.Approve},
		"with the args":      withArgs(agents.Approve, `{"ids":[1]}`),
		"with the name":      withArgs(agents.Approve, `{"name":"grace"}`),
		"with another value": withArgs(agents.Approve, `{"ids":[1],"reason":"left"}`),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			first := w.card(w.chat("remove grace", calls(`remove {"name":"grace"}`)))
			w.changeTarget()
			second := w.card(w.decideWith(first, d))
			w.wantRan()
			w.equal(fmt.Sprintln(second.Renewed, second.Digest != first.Digest, second.Preview.Text), "true true version 1\n")
			w.decide(second, agents.Approve)
			w.wantRan("remove [1]")
		})
	}
}

func TestAnApprovalAheadLapsesIfAnEarlierStepMovesItsTarget(t *testing.T) {
	w := newWorld(t)
	r := w.plan("write a and remove grace", calls(`write {"name":"a"}`, `remove {"name":"grace"}`))
	w.decide(r.Steps[1].Card, agents.Approve)
	w.inCalls(func(context.Context, string) error { w.changeTarget(); return nil })
	w.equal(w.card(w.decide(w.card(r), agents.Approve)).Renewed, true)
	w.wantRan("write a")
}

func TestAChangedToolRenewsTheCard(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("go", calls(`write {"name":"a"}`)))
	w.crash()
	w.toolNamed("write").Behaviour = "another command"
	w.start()
	w.equal(w.card(w.decide(card, agents.Approve)).Renewed, true)
	w.wantRan()
}

func TestAnEditOfPreparedArgumentsIsResolvedAfresh(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("remove grace", calls(`remove {"name":"grace","reason":"made up"}`)))
	card = w.card(w.decideWith(card, withArgs(agents.Edit, `{"ids":[1],"name":"alan","reason":"made up"}`)))
	w.equal(card.Args, `{"ids":[2],"reason":"made up"}`)
	w.equal(card.Call.Sources, map[string]plan.Source{"name": plan.FromPerson, "reason": plan.FromModel})

	card = w.card(w.decideWith(card, withArgs(agents.Edit, `{"ids":[2]}`)))
	w.equal(string(card.Call.Args)+string(card.Args), `{"name":"alan"}{"ids":[2]}`)
	w.decideWith(card, withArgs(agents.Approve, `{"ids":[7]}`))
	w.wantRan("remove [7]")
}

func TestAChoiceReplacesTheArguments(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.toolNamed("add").Prepare = func(_ context.Context, args json.RawMessage) (tool.Prepared, error) {
			if strings.Contains(string(args), "oslo") {
				return tool.Prepared{}, &tool.Question{Text: "Which?", Choices: []tool.Choice{{Label: "No city", Args: json.RawMessage(`{"name":"grace"}`)}}}
			}
			return tool.Prepared{}, nil
		}
	})
	card := w.card(w.chat("add grace of oslo", calls(`add {"name":"grace","city":"oslo"}`)))
	card = w.card(w.decideWith(card, agents.Decision{Verdict: agents.Answer, Args: card.Question.Choices[0].Args}))
	w.equal(string(card.Kind)+string(card.Args), `call{"name":"grace"}`)
}

func TestABlankAnswerDoesNotWidenACall(t *testing.T) {
	w := newWorld(t)
	card := w.card(w.chat("remove the admiral", calls(`remove {"name":"grace"}`)))
	for _, blank := range []string{`{}`, `{"name":null}`, `{"name":""}`, `{"reason":"left"}`} {
		w.wantRefused(w.try(card, withArgs(agents.Answer, blank)), agents.ErrInvalid, "without name")
	}
}

func TestABadDecisionLeavesTheCardOpen(t *testing.T) {
	w := newWorld(t)
	w.rule(policy.Rule{Tool: "scale", When: "args.replicas == 0", Action: policy.Deny})
	card := w.card(w.chat("go", calls(`scale {"replicas":2}`)))
	for _, verdict := range []agents.Verdict{agents.Approve, agents.Edit} {
		for args, words := range map[string]string{
			`{"replicas":0}`: "denied by policy", `{"replicas":0e5}`: "denied by policy", `{"replicas":"2"}`: "replicas", `{"replicas":`: "JSON",
			`[]`: "JSON", `{}`: "replicas", `{"replicas":2,"tool":"write"}`: "tool", `{"replicas":2,"Replicas":0}`: "Replicas",
		} {
			w.wantRefused(w.try(card, withArgs(verdict, args)), agents.ErrInvalid, words)
		}
	}
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Done}), agents.ErrInvalid, "approve")
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Edit}), agents.ErrInvalid, "needs args")
	w.wantRefused(w.try(card, withArgs(agents.Skip, `{}`)), agents.ErrInvalid, "no args")
	w.wantRefused(w.try(card, agents.Decision{Verdict: agents.Reject, Note: strings.Repeat("x", 9000)}), agents.ErrTooLarge, "shorten")
	w.wantRefused(w.try(&agents.Approval{ID: card.ID}, agents.Decision{Verdict: agents.Approve}), agents.ErrInvalid, "digest")
	w.wantRefused(w.try(&agents.Approval{ID: card.ID, Digest: "other"}, agents.Decision{Verdict: agents.Approve}), agents.ErrConflict, "digest")
	w.wantRefused(w.try(&agents.Approval{ID: "none"}, agents.Decision{Verdict: agents.Approve}), agents.ErrNotFound, "no approval")
	w.decide(card, agents.Approve)
	w.wantRan("scale 2")
}

func TestPermissionsAreReadWhenTheCallRuns(t *testing.T) {
	w := newWorld(t)
	r := w.chat("go", calls(`write {"name":"a"}`, `scale {"replicas":2}`))
	w.setup.Agents = []*spec.Agent{{Name: agents.DefaultAgent, Prompt: "Changed.", Tools: []string{"scale", "add"}}}
	w.rule(policy.Rule{Tool: "scale", Action: policy.Deny}, policy.Rule{Tool: "add", Action: policy.Allow})
	w.decide(r.Open()[0], agents.Approve)
	w.wantStates(w.decide(r.Open()[1], agents.Approve), "succeeded: failed failed")
	w.wantIn(w.told(), systemPrompt, `no tool "write"`, "denied by policy")

	w.wantStates(w.chat("add grace", calls(`add {"name":"grace"}`)), "succeeded: succeeded")
	w.wantRan("add grace//")
}

func TestSecretsAreMaskedInResults(t *testing.T) {
	const value = "hunter2-hunter2"
	t.Setenv("TEST_KEY", value)
	w := newWorld(t, func(w *world) {
		w.setup.Secrets = must(secret.New(map[string]secret.Source{"key": {Env: "TEST_KEY"}}))
		w.toolNamed("look").Run = func(context.Context, json.RawMessage) (json.RawMessage, error) {
			return json.RawMessage(`"key=` + value + `"`), fmt.Errorf("bad key %s", value)
		}
		w.toolNamed("remove").Prepare = func(context.Context, json.RawMessage) (tool.Prepared, error) {
			return tool.Prepared{}, &tool.Question{Text: value, Choices: []tool.Choice{{Label: value, Args: json.RawMessage(`{"name":"` + value + `"}`)}}}
		}
	})
	r := w.chat("go", calls(`look {"name":"x"}`))
	all := w.told() + string(must(json.Marshal(r.Events)))
	all += string(must(json.Marshal(w.card(w.chat("go", calls(`remove {}`))))))
	if w.wantIn(all, "bad key", "key="); strings.Contains(all, value) {
		t.Error("the secret leaked")
	}
	w.wantStates(w.chat("go", calls(`write {"name":`+string(r.Steps[0].Output)+`}`)), "succeeded: failed")
}

func TestAPanicInAToolTakesDownOnlyItsRun(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.toolNamed("write").Sentence = func(json.RawMessage) string { panic("no words") }
	})
	w.wantStates(w.chat("go", calls(`write {"name":"a"}`)), "failed:")
	w.wantStates(w.plan("go", calls(`write {"name":"a"}`)), "failed:")
	w.inCalls(func(context.Context, string) error { panic("broken") })
	w.wantStates(w.chat("go", calls(`look {"name":"x"}`)), "succeeded: failed")
	w.wantIn(w.told(), "panicked: broken")
}
