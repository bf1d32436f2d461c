package config

import (
	"strings"

	"signoff/agents/policy"
	"signoff/agents/spec"
)

func readPolicy(c *Config, section *spec.Node) {
	var rules []policy.Rule
	for _, entry := range section.List() {
		fields := entry.Fields("tool", "agent", "origin", "when", "action", "approvers", "expires", "self_approval")
		rule := policy.Rule{
			Tool: fields["tool"].Text(), Agent: fields["agent"].Text(), Origin: fields["origin"].Text(), When: fields["when"].Text(), Action: policy.Action(fields["action"].Text()),
			Terms: policy.Terms{
				Approvers: fields["approvers"].Count(1), Expires: fields["expires"].Duration(),
				NoSelfApproval: fields["self_approval"] != nil && !fields["self_approval"].Bool(),
			},
		}
		if err := rule.Validate(); err != nil {
			entry.Errorf("%v", err)
			continue
		}
		if !c.mayHaveTool(rule.Tool) && !strings.HasPrefix(rule.Tool, (&spec.Agent{}).ToolName()) {
			fields["tool"].Warnf("this rule has no effect, as no tool is named %q; %s", rule.Tool, spec.Suggest(rule.Tool, c.knownTools()))
		}
		rules = append(rules, rule)
	}
	var err error
	if c.Policy, err = policy.New(rules); err != nil {
		section.Errorf("%v", err)
	}
}
