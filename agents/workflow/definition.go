// Package workflow holds workflows as plain data, reads them from YAML, and checks
// them before anything runs. The engine runs them.
package workflow

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"signoff/agents/tool"
)

// Limits on a definition and on what it iterates over.
const (
	MaxItems       = 10_000
	maxConcurrency = 64
	MaxAttempts    = 20
)

// Definition is a workflow. A run stores it, so it never changes once in use.
type Definition struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Input is nil for a workflow that takes none.
	Input *tool.Schema `json:"input,omitempty"`
	// State, if set, gives the first value of state, which steps then replace.
	State *Value  `json:"state,omitempty"`
	Steps []*Step `json:"steps"`
	// Output is the last step's if nil.
	Output *Value `json:"output,omitempty"`
	// Title is the run's line in the history; the workflow's name if nil.
	Title *Value `json:"title,omitempty"`

	Schedule *Schedule `json:"-"`
	// Webhook lets a token that is good for hooks alone start the workflow.
	Webhook bool `json:"-"`
	// Source is the file's path, spec.BuiltIn, or empty for a workflow made in Go.
	Source string `json:"-"`
	// Functions holds the Go functions that the Values name.
	Functions map[string]Func `json:"-"`
}

// Func is a Go function of a workflow. It may be called again after a crash.
type Func func(ctx context.Context, in Arguments) (json.RawMessage, error)

// Arguments are what a Func is given. Output is set only for a Step's State.
type Arguments struct{ Input, State, Output json.RawMessage }

// Kind says what a step does. It is also the key that says so in YAML.
type Kind string

// The kinds of step. Function and Undo have no form in YAML.
const (
	Tool     Kind = "tool"
	Agent    Kind = "agent"
	Ask      Kind = "ask"
	Workflow Kind = "workflow"
	ForEach  Kind = "for_each"
	Parallel Kind = "parallel"
	Compute  Kind = "value"
	Function Kind = "function"
	Undo     Kind = "undo"
)

// Step is one step of a definition. Its ID is unique in the whole workflow.
type Step struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Target names the tool, agent, workflow or function.
	Target string `json:"target,omitempty"`
	If     *Value `json:"if,omitempty"`
	// Input is a tool's arguments, an agent's or workflow's input, a loop's list, or the value.
	Input *Value `json:"input,omitempty"`
	// Text is a question, or a message to an agent.
	Text *Value `json:"text,omitempty"`
	// Answer is what a question asks for.
	Answer *tool.Schema `json:"answer,omitempty"`
	// Branches holds a loop's body as its only entry, or the branches that run side by side.
	Branches    []Branch `json:"branches,omitempty"`
	Concurrency int      `json:"concurrency,omitempty"`
	// State gives the workflow's state once the step has succeeded.
	State *Value `json:"state,omitempty"`
	// Undoes is the step that an Undo takes back.
	Undoes *Undone `json:"undoes,omitempty"`

	Timeout time.Duration `json:"timeout,omitempty"`
	Retry   *Retry        `json:"retry,omitempty"`
	// OnFailure, if set, runs when the step has failed. If it succeeds, the workflow goes on.
	OnFailure *Branch `json:"on_failure,omitempty"`

	// Line is where the step is in its file.
	Line       int `json:"-"`
	targetLine int
}

// Branch is steps that run in order.
type Branch struct {
	Name  string  `json:"name,omitempty"`
	Steps []*Step `json:"steps"`
}

// Undone is a step of an earlier run, with what policy knew of it.
type Undone struct {
	Run  string `json:"run"`
	Step string `json:"step"`
	// Agent or Workflow made the call, and policy judges its undo as theirs.
	Agent    string          `json:"agent,omitempty"`
	Workflow string          `json:"workflow,omitempty"`
	Args     json.RawMessage `json:"args"`
}

// Retry repeats a step that failed, where that is safe.
type Retry struct {
	// Attempts counts the first one too.
	Attempts int           `json:"attempts"`
	Backoff  time.Duration `json:"backoff"`
}

// Pause is the wait after the given number of failures: Backoff, doubled each time, up to an hour.
func (r Retry) Pause(failures int) time.Duration {
	return max(r.Backoff, min(min(r.Backoff, time.Hour)<<min(failures-1, MaxAttempts), time.Hour))
}

// All yields every step, each before those inside it.
func (d *Definition) All() iter.Seq[*Step] {
	return func(yield func(*Step) bool) { walk(d.Steps, yield) }
}

func walk(steps []*Step, yield func(*Step) bool) bool {
	for _, s := range steps {
		if !yield(s) {
			return false
		}
		for _, branch := range s.Branches {
			if !walk(branch.Steps, yield) {
				return false
			}
		}
		if s.OnFailure != nil && !walk(s.OnFailure.Steps, yield) {
			return false
		}
	}
	return true
}

// FunctionNames lists the Go functions that a run needs.
func (d *Definition) FunctionNames() (names []string) {
	values := []*Value{d.State, d.Output, d.Title}
	for s := range d.All() {
		if values = append(values, s.If, s.Input, s.Text, s.State); s.Kind == Function {
			names = append(names, s.Target)
		}
	}
	for _, v := range values {
		if v != nil && v.function != "" {
			names = append(names, v.function)
		}
	}
	return names
}

// CheckIDs reports a step whose id is not valid, or not its own. Parse does so for a file.
func (d *Definition) CheckIDs() error {
	seen := map[string]bool{}
	for s := range d.All() {
		if !stepID.MatchString(s.ID) || seen[s.ID] {
			return fmt.Errorf("step %q: give each step an id of its own, of letters, digits, _ or -", s.ID)
		}
		seen[s.ID] = true
	}
	return nil
}
