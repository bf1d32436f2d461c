// Package plan turns a model's replies into checked calls: one turn at a time
// for chat, or a whole reviewed plan. It stores nothing and runs no tool.
package plan

import (
	"context"
	"encoding/json"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// Role is the part that a model plays in one request.
type Role string

// The roles. Assistant's text is meant for the person; the others' is shown as work in progress.
const (
	Assistant Role = "assistant"
	Planner   Role = "planner"
	Reviewer  Role = "reviewer"
	Executor  Role = "executor"
)

// Session is everything that working on one request needs.
type Session struct {
	// Ask makes one model request. The caller records and streams it, and may
	// leave out old turns to fit the window.
	Ask func(ctx context.Context, role Role, req llm.Request) (llm.Reply, error)
	// Messages is the system prompt, the earlier turns, the person's request,
	// and whatever has been called and returned since.
	Messages []llm.Message
	// Succeeded holds the ids of the calls in Messages that did.
	Succeeded map[string]bool
	// Request is the person's request in their own words, with any later notes.
	Request string
	// Instructed reports that the person's message begins with a skill's instructions.
	Instructed bool
	// Tools is the agent's whitelist, in the order to offer it.
	Tools []*tool.Tool
	// Spare is the rest of the whitelist: accepted, and not offered for want of room.
	Spare []*tool.Tool
	// NativeTools is false for a model without tool calling.
	NativeTools bool
	// Evidence is what values may be quoted from.
	Evidence []Evidence
	// Denied, if set, gives the reason why policy refuses a call, or "".
	Denied func(name string, args json.RawMessage) string
	// Reviewed, if set, hears of each draft as soon as it has been judged.
	Reviewed func(Review)
}

// Source is where a value came from. It does not say that the value is right.
type Source string

// The sources, in the order in which they are tried.
const (
	FromPerson    Source = "person"
	FromSelection Source = "selection"
	FromResult    Source = "result"
	FromSchema    Source = "schema"
	// FromWorkflow is for a value that a workflow's definition gives.
	FromWorkflow Source = "workflow"
	FromModel    Source = "model"
)

// Evidence is a text that values may be quoted from.
type Evidence struct {
	Source Source `json:"source"`
	Text   string `json:"text"`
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

// Turn is one reply in chat mode: text, calls or both, and never neither.
type Turn struct {
	Text  string
	Calls []Call
}

// Plan is the planner's answer: steps, or else Text, which answers directly,
// asks one question or says that no tool fits.
type Plan struct {
	Text  string
	Steps []Call
	// Objections are the doubts that refining did not settle.
	Objections []string
}

// Review is the judgement of one draft.
type Review struct {
	Round int `json:"round"`
	// Draft has one sentence for each step.
	Draft []string `json:"draft"`
	// Objections come from the checks in code and from the reviewer.
	Objections []string `json:"objections,omitempty"`
	// Kept is false for a revision that failed the checks and was discarded.
	Kept bool `json:"kept"`
}
