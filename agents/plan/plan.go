// Package plan turns a model's replies into checked calls: one turn at a time
// for chat, or a whole reviewed plan. It stores nothing and runs no tool.
//
// A call that fits its schema comes out as the model made it, but for quoted
// values that nobody gave. Only a named Repair changes anything else.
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

// DefaultRounds is how often a model may call tools for one message, unless its agent says otherwise.
const DefaultRounds = 20

// Session is everything that working on one request needs.
type Session struct {
	// Ask makes one model request. The caller records and streams it, and may
	// leave out old turns to fit the window.
	Ask func(ctx context.Context, role Role, req llm.Request) (llm.Reply, error)
	// Messages is the system prompt, the earlier turns, the person's request,
	// and whatever has been called and returned since.
	Messages []llm.Message
	// Since counts the messages that follow the request.
	Since int
	// Succeeded holds the ids of the calls in Messages that did, and Declined those that a person turned down.
	Succeeded, Declined map[string]bool
	// Request is the person's request in their own words, with any later notes.
	Request string
	// Tools is the agent's whitelist, in the order to offer it.
	Tools []*tool.Tool
	// Spare is the rest of the whitelist: accepted, and not offered for want of room.
	Spare []*tool.Tool
	// Instructor names the tool whose results are instructions for the model, if there is one.
	Instructor string
	// Shorthands maps names in the prompt that a model may take for tools to the calls that they stand for.
	Shorthands map[string]llm.Call
	// Evidence is what values may be quoted from.
	Evidence []Evidence

	// NativeTools is false for a model without tool calling.
	NativeTools bool
	// Small reports a model that a stronger one could replace.
	Small bool
	// Repairs are those that may be made.
	Repairs []Repair
	// Rounds caps the turns of one draft. Zero means DefaultRounds.
	Rounds int

	// Read counts the plan's steps that have run already, all of them reads. The next ones are numbered on from there.
	Read int
	// Held is the Held of the Plan whose reads have just run.
	Held []Proposed

	// Denied, if set, gives the reason why policy refuses a call, or "".
	Denied func(name string, args json.RawMessage) string
	// Try, if set, has a tool look ahead at a call that policy does not deny, and returns why the tool would refuse it.
	Try func(ctx context.Context, name string, args json.RawMessage) error
	// Drafted, if set, hears of each draft that stands, before it is reviewed.
	Drafted func(Plan)
	// Reviewed, if set, hears of each draft as soon as it has been judged.
	Reviewed func(Review)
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
	// Reading reports that the steps only read, and that the planner is to be asked again with their results.
	Reading bool
	// Held are the calls that followed those reads in the same reply.
	Held []Proposed
	// Shortfall says why the job is not done even if every step succeeds: the draft was cut short,
	// or, for reads, an effect that could not run has given way to them.
	Shortfall string
	// Closing is what the model said once it had made its last call. It holds only if every step runs as planned.
	Closing string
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
