// Package policy decides whether a tool call runs, asks a person, or is refused.
package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"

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
	// Agent and Origin are optional names or patterns.
	Agent  string `json:"agent,omitempty"`
	Origin string `json:"origin,omitempty"`
	// When is an optional expr-lang condition over args, tool, agent, workflow and origin.
	When   string `json:"when,omitempty"`
	Action Action `json:"action"`
	Terms
}

// Covers reports whether the rule is about the named tool.
func (r Rule) Covers(toolName string) bool { return matches(r.Tool, toolName) }

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // New refuses a bad pattern
	return matched || pattern == ""
}

// String says which calls the rule is about.
func (r Rule) String() string {
	subject := r.Tool
	for _, part := range [][2]string{{" by ", r.Agent}, {" from ", r.Origin}, {" when ", r.When}} {
		if part[1] != "" {
			subject += part[0] + part[1]
		}
	}
	return subject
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
	for _, field := range [][2]string{{"tool", r.Tool}, {"agent", r.Agent}, {"origin", r.Origin}} {
		if _, err := path.Match(field[1], ""); err != nil {
			return nil, fmt.Errorf("%s %q: %w", field[0], field[1], err)
		}
	}
	if r.Action != Allow && r.Action != Ask && r.Action != Deny {
		return nil, fmt.Errorf("action must be allow, ask or deny, not %q", r.Action)
	}
	if r.Action != Ask && r.Terms != (Terms{}) {
		return nil, errors.New("approvers, expires and self_approval belong to a rule whose action is ask")
	}
	return compileCondition(r.When)
}

// Call is what rules can see.
type Call struct {
	Tool     string
	Args     json.RawMessage
	ReadOnly bool
	// Agent is empty for a workflow's own step, and Workflow for any other call.
	Agent, Workflow string
	Origin          string
}

// Verdict is the answer for one call.
type Verdict struct {
	Action Action
	// Reason names the rule or the default, for people.
	Reason string
	// Ruled is true if a rule decided, and false if the default did.
	Ruled bool
	Terms Terms
}

// And gives the stricter of two verdicts on forms of one call: a rule about a name holds, and so does one about
// the id that it led to. Between equal actions a rule beats the default, and otherwise later gives the reason.
func (v Verdict) And(later Verdict) Verdict {
	stricter := later
	if v.Action.strictness() > later.Action.strictness() || v.Action == later.Action && v.Ruled && !later.Ruled {
		stricter = v
	}
	if stricter.Action == Ask {
		stricter.Terms = v.Terms.And(later.Terms)
	}
	return stricter
}

func (a Action) strictness() int { return slices.Index([]Action{Allow, Ask, Deny}, a) }

// Policy is an ordered list of rules, safe for concurrent use. A nil Policy has none.
type Policy struct{ rules []compiledRule }

type compiledRule struct {
	Rule
	label     string
	condition *vm.Program
}

// New compiles rules. Its error names the first faulty one, counting from 1.
func New(rules []Rule) (*Policy, error) { return new(Policy).extended("policy rule", rules) }

// WithDefaults returns p followed by the program's own rules, which any of p's overrides.
func (p *Policy) WithDefaults(rules []Rule) (*Policy, error) {
	return cmp.Or(p, new(Policy)).extended("default rule", rules)
}

func (p *Policy) extended(kind string, rules []Rule) (*Policy, error) {
	longer := &Policy{rules: slices.Clone(p.rules)}
	for i, rule := range rules {
		condition, err := rule.compile()
		if err != nil {
			return nil, fmt.Errorf("%s %d: %w", kind, i+1, err)
		}
		longer.rules = append(longer.rules, compiledRule{rule, fmt.Sprintf("%s %d (%s)", kind, i+1, rule), condition})
	}
	return longer, nil
}

// Rules yields each rule in order, under the name that cards give it.
func (p *Policy) Rules() iter.Seq2[string, Rule] {
	return func(yield func(string, Rule) bool) {
		for _, rule := range cmp.Or(p, new(Policy)).rules {
			if !yield(rule.label, rule.Rule) {
				return
			}
		}
	}
}

// DecideAll gives the strictest verdict on the forms of one call.
func (p *Policy) DecideAll(forms []Call) (strictest Verdict) {
	for _, call := range forms {
		strictest = strictest.And(p.Decide(call))
	}
	return strictest
}

// Decide applies the first rule that matches; one that cannot be evaluated
// denies. With no match, a read-only tool is allowed and any other asks.
func (p *Policy) Decide(call Call) Verdict {
	if p != nil {
		for _, rule := range p.rules {
			if !rule.Covers(call.Tool) || !matches(rule.Agent, call.Agent) || !matches(rule.Origin, call.Origin) {
				continue
			}
			holds, err := evaluate(rule.condition, call)
			if err != nil {
				return Verdict{Deny, fmt.Sprintf("%s could not be evaluated, so the call is denied: %v", rule.label, err), true, Terms{}}
			}
			if holds {
				return Verdict{rule.Action, fmt.Sprintf("%s says %s", rule.label, rule.Action), true, rule.Terms}
			}
		}
	}
	if call.ReadOnly {
		return Verdict{Action: Allow, Reason: "read-only tools run unasked by default"}
	}
	return Verdict{Action: Ask, Reason: "tools that can change something ask by default"}
}
