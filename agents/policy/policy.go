// Package policy decides whether a tool call runs, asks a person, or is refused.
package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/expr-lang/expr/vm"
)

// Action is what happens to a call.
type Action string

// The actions, as the configuration spells them.
const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// Rule gives an action to some calls.
type Rule struct {
	// Tool is a name, or a pattern as path.Match reads it.
	Tool string `json:"tool"`
	// When is an optional expr-lang condition over args, tool, agent and origin.
	When   string `json:"when,omitempty"`
	Action Action `json:"action"`
}

// Covers reports whether the rule is about the named tool.
func (r Rule) Covers(toolName string) bool {
	matched, _ := path.Match(r.Tool, toolName) // New refuses a bad pattern
	return matched
}

// Validate reports why New would refuse the rule.
func (r Rule) Validate() error {
	_, err := r.compile()
	return err
}

func (r Rule) compile() (*vm.Program, error) {
	if r.Tool == "" {
		return nil, errors.New(`tool is missing: give a tool's name, or a pattern such as "*"`)
	}
	if _, err := path.Match(r.Tool, ""); err != nil {
		return nil, fmt.Errorf("tool %q: %w", r.Tool, err)
	}
	if r.Action != Allow && r.Action != Ask && r.Action != Deny {
		return nil, fmt.Errorf("action must be allow, ask or deny, not %q", r.Action)
	}
	return compileCondition(r.When)
}

// Call is what rules can see.
type Call struct {
	Tool     string
	Args     json.RawMessage
	ReadOnly bool
	Agent    string
	Origin   string
}

// Verdict is the answer for one call.
type Verdict struct {
	Action Action
	// Reason names the rule or the default, for people.
	Reason string
	// Ruled is true if a rule decided, and false if the default did.
	Ruled bool
}

// Policy is an ordered list of rules, safe for concurrent use. A nil Policy has none.
type Policy struct{ rules []compiledRule }

type compiledRule struct {
	Rule
	label     string
	condition *vm.Program
}

// New compiles rules. Its error names the first faulty one, counting from 1.
func New(rules []Rule) (*Policy, error) {
	p := &Policy{}
	for i, rule := range rules {
		condition, err := rule.compile()
		if err != nil {
			return nil, fmt.Errorf("policy rule %d: %w", i+1, err)
		}
		subject := rule.Tool
		if rule.When != "" {
			subject += " when " + rule.When
		}
		p.rules = append(p.rules, compiledRule{rule, fmt.Sprintf("policy rule %d (%s)", i+1, subject), condition})
	}
	return p, nil
}

// Decide applies the first rule that matches; one that cannot be evaluated
// denies. With no match, a read-only tool is allowed and any other asks.
func (p *Policy) Decide(call Call) Verdict {
	if p != nil {
		for _, rule := range p.rules {
			if !rule.Covers(call.Tool) {
				continue
			}
			holds, err := evaluate(rule.condition, call)
			if err != nil {
				return Verdict{Deny, fmt.Sprintf("%s could not be evaluated, so the call is denied: %v", rule.label, err), true}
			}
			if holds {
				return Verdict{rule.Action, fmt.Sprintf("%s says %s", rule.label, rule.Action), true}
			}
		}
	}
	if call.ReadOnly {
		return Verdict{Action: Allow, Reason: "read-only tools run unasked by default"}
	}
	return Verdict{Action: Ask, Reason: "tools that can change something ask by default"}
}
