package policy_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"signoff/agents/policy"
)

func mustNew(t *testing.T, rules ...policy.Rule) *policy.Policy {
	t.Helper()
	p, err := policy.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFirstMatchWins(t *testing.T) {
	p := mustNew(t,
		policy.Rule{Tool: "scale", When: "args.replicas == 0", Action: policy.Deny},
		policy.Rule{Tool: "scale", When: "args.replicas > 100", Action: policy.Ask},
		policy.Rule{Tool: "scale", Action: policy.Allow},
		policy.Rule{Tool: "read_*", When: `agent == "guest" && origin == "chat" && tool != "read_help"`, Action: policy.Deny},
		policy.Rule{Tool: "push", When: "args.force", Action: policy.Deny},
		policy.Rule{Tool: "drop", When: "any(args.rows, .id == 1)", Action: policy.Allow},
	)
	for _, c := range []struct {
		tool, args string
		want       policy.Action
		reason     string
	}{
		{"scale", `{"replicas":0}`, policy.Deny, "rule 1 (scale when args.replicas == 0)"},
		{"scale", `{"replicas":0.0}`, policy.Deny, "rule 1"},
		{"scale", `{"replicas":3}`, policy.Allow, "rule 3"},
		{"scale", `{"replicas":18446744073709551615}`, policy.Ask, "rule 2"},
		{"scale", `{"replicas":1e999}`, policy.Ask, "rule 2"},
		{"scale", `{"replicas":"many"}`, policy.Deny, "could not be evaluated"},
		{"scale", `{}`, policy.Deny, "could not be evaluated"},
		{"scale", `{"replicas"`, policy.Deny, "could not be evaluated"},
		{"read_file", `{}`, policy.Deny, "rule 4"},
		{"read_help", `{}`, policy.Allow, "default"},
		{"push", `{"force":true}`, policy.Deny, "rule 5"},
		{"push", `{"force":"yes"}`, policy.Deny, "could not be evaluated"},
		{"push", `{}`, policy.Ask, "default"},
		{"drop", `{"rows":[{"id":1}]}`, policy.Allow, "rule 6"},
	} {
		got := p.Decide(policy.Call{Tool: c.tool, Args: json.RawMessage(c.args), ReadOnly: strings.HasPrefix(c.tool, "read"), Agent: "guest", Origin: "chat"})
		if got.Action != c.want || !strings.Contains(got.Reason, c.reason) || got.Ruled == (c.reason == "default") {
			t.Errorf("%s %s: got %+v, want %s for %q", c.tool, c.args, got, c.want, c.reason)
		}
	}
}

func TestNilPolicyHasTheDefaults(t *testing.T) {
	var p *policy.Policy
	if read, write := p.Decide(policy.Call{ReadOnly: true}), p.Decide(policy.Call{}); read.Action != policy.Allow || write.Action != policy.Ask {
		t.Errorf("got %+v and %+v", read, write)
	}
}

func TestFaultyRulesAreRefused(t *testing.T) {
	for want, rule := range map[string]policy.Rule{
		"tool is missing":    {Action: policy.Deny},
		"pattern":            {Tool: "a[", Action: policy.Deny},
		"allow, ask or deny": {Tool: "a", Action: "block"},
		"unknown name arg":   {Tool: "a", When: "arg.x == 1", Action: policy.Deny},
		"expected bool":      {Tool: "a", When: "tool", Action: policy.Deny},
	} {
		_, err := policy.New([]policy.Rule{{Tool: "*", Action: policy.Ask}, rule})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "rule 2") {
			t.Errorf("%+v: got %v, want %q", rule, err, want)
		}
	}
}

func TestNeighbouringIntegersAreToldApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		id := int64(1<<53) + random.Int64N(1<<62)
		p := mustNew(t, policy.Rule{Tool: "*", When: fmt.Sprintf("args.id == %d && args.id in [%[1]d]", id), Action: policy.Allow})
		for _, given := range []int64{id - 1, id, id + 1} {
			if got := p.Decide(policy.Call{Tool: "t", Args: fmt.Appendf(nil, `{"id":%d}`, given)}); got.Ruled != (given == id) {
				t.Fatalf("rule for %d, call with %d: %+v", id, given, got)
			}
		}
	}
}
