package plan

import (
	"encoding/json"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// Proposed is a model's call before the checks in code.
type Proposed struct {
	llm.Call
	Changes []Change `json:"changes,omitempty"`
}

// Call is a proposed tool call after the checks in code.
type Call struct {
	Tool string `json:"tool"`
	// Args fit the tool's schema unless Problem, Question or Open is set.
	Args json.RawMessage `json:"args"`
	// Sources has an entry for the path of each value in Args.
	Sources map[string]Source `json:"sources,omitempty"`
	// LeftOut holds the model's own values for quoted parameters, which were
	// removed from Args. A card offers to put them back.
	LeftOut []Value `json:"left_out,omitempty"`
	// Changes is empty if the call is the model's own.
	Changes []Change `json:"changes,omitempty"`
	// AfterRead reports that a read's result may have suggested the call.
	AfterRead bool `json:"after_read,omitempty"`
	// Repeats reports that the same effect has run for this request already.
	Repeats bool `json:"repeats,omitempty"`
	// Question is what a person must answer before the call can be prepared.
	Question string `json:"question,omitempty"`
	// Open lists the parameters that wait for earlier steps' results; see Session.Fill.
	Open []Open `json:"open,omitempty"`
	// Problem says why the call cannot run. It is worded for model and person alike.
	Problem string `json:"problem,omitempty"`
	// Echo is llm.Call.Echo.
	Echo json.RawMessage `json:"echo,omitempty"`

	// invalid marks a Problem with the tool's name or schema, as against one of policy or a lost call.
	invalid bool
}

// HasSource reports whether any value came from elsewhere than the model or the schema.
func (c Call) HasSource() bool {
	for _, source := range c.Sources {
		if source != FromModel && source != FromSchema {
			return true
		}
	}
	return false
}

// WhyAsk says why a person must see the call if it has an effect, whatever rule or grant allows it. It is empty for most calls.
func (c Call) WhyAsk() string {
	switch {
	case slices.ContainsFunc(c.Changes, func(change Change) bool { return change.By == TextCall }):
		return "The model wrote this call as text, and may not have meant to make it."
	case c.Repeats:
		return "The same call has already run for this request."
	case c.AfterRead:
		return "This step was proposed after a read, whose result may have suggested it."
	}
	return ""
}

// Value is one value of a call, by its path. Path.Set puts it back.
type Value struct {
	Path  tool.Path `json:"path"`
	Value any       `json:"value"`
}

// Open is a parameter without a value yet.
type Open struct {
	Param string `json:"param"`
	// Step, counted from 1, is the step whose whole result is the value. Zero
	// leaves the value to the executor.
	Step int `json:"step,omitempty"`
}

func (c Call) equals(other Call) bool {
	return keyOf(c.Tool, c.Args) == keyOf(other.Tool, other.Args) &&
		slices.Equal(c.Open, other.Open) && c.Question == other.Question && c.Problem == other.Problem
}

// keyOf is equal for calls that are the same.
func keyOf(name string, args []byte) string { return name + string(encode(decode(args))) }

func hasProblem(c Call) bool  { return c.Problem != "" }
func hasQuestion(c Call) bool { return c.Question != "" }

func count(calls []Call, matches func(Call) bool) (n int) {
	for _, call := range calls {
		if matches(call) {
			n++
		}
	}
	return n
}
