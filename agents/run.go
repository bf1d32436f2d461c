package agents

import (
	"encoding/json"
	"slices"
	"time"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/spec"
	"signoff/agents/tool"
	"signoff/agents/workflow"
	"signoff/store"
)

// Status is the state of a run or a step; docs/runs.md has the transitions.
type Status string

// Runs use the first six. Steps use all but Queued and Cancelled.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Waiting   Status = "waiting"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Pending   Status = "pending"
	Skipped   Status = "skipped"
	Rejected  Status = "rejected"
	Unknown   Status = "unknown"
)

// The modes of a message, which are also the kinds of run.
const (
	ModeChat = "chat"
	ModePlan = "plan"
)

// The other kinds of run.
const (
	KindWorkflow = "workflow"
	KindUndo     = "undo"
)

// Definition is what a run was started with. It is stored in the journal, so
// editing an agent never changes a run in flight.
type Definition struct {
	// Agent is nil for a workflow or an undo, which have Bundle and Workflow.
	Agent *spec.Agent `json:"agent,omitempty"`
	// Prompt is the agent's, filled from Input.
	Prompt string          `json:"prompt,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
	// Model is empty for the default.
	Model string `json:"model,omitempty"`
	// AskReads makes read-only steps ask too.
	AskReads bool `json:"ask_reads,omitempty"`
	// WhyAsk is set for a sub-agent whose effects always ask, because those of the call that started it would.
	WhyAsk string `json:"why_ask,omitempty"`
	// Request is the person's message, shortened if its thread has the whole.
	Request string `json:"request,omitempty"`
	// Resumes is set when the run goes on with an earlier run's plan; Remaining
	// then holds the steps that failed or were not reached.
	Resumes   bool        `json:"resumes,omitempty"`
	Remaining []plan.Call `json:"remaining,omitempty"`
	// Editors changed one of Remaining, and so count as asking for them.
	Editors []string `json:"editors,omitempty"`

	Bundle   *Bundle `json:"bundle,omitempty"`
	Workflow string  `json:"workflow,omitempty"`
	Draft    bool    `json:"draft,omitempty"`
	// InputSources says where a sub-workflow's input came from, by field.
	InputSources map[string]plan.Source `json:"input_sources,omitempty"`
	// Shared is a Go workflow's first state.
	Shared json.RawMessage       `json:"state,omitempty"`
	Kept   map[string]keptResult `json:"kept,omitempty"`

	Above Ancestry `json:"above,omitzero"`
	// Evidence is what a child's model may quote from, beside its own results.
	Evidence []plan.Evidence `json:"evidence,omitempty"`
}

// Run is the state that a journal folds to.
type Run struct {
	store.Run
	Definition Definition
	Events     []Event
	Exchanges  []*Exchange
	Proposals  []*Proposal
	Steps      []*Step
	Approvals  []*Approval
	// Draft is the plan that the reviewer is looking at, or nil. Its steps have no cards yet.
	Draft *Proposal
	// Trimmed says what the model was not shown, for want of room.
	Trimmed Trimmed
	// Output is the closing reply: a JSON string, or an agent's typed answer.
	Output json.RawMessage
	Error  string
	// Shared is the state that a Go workflow's steps pass on.
	Shared json.RawMessage
	// Parked says which Go function the run waits for.
	Parked string

	// opening is the message of a run that this process began a thread with, if it has no files. The run need not wait to read it back.
	opening  *Message
	stopping *runStopping
	drafted  *planDrafted
	// reviewEnded reports that a person wants Draft as it is.
	reviewEnded bool
	byID        map[string]*Step
	// cards holds the undecided approvals, and those closed since undecided was last called.
	cards             []*Approval
	bytes, rejections int
	flow              *lane
	decoded           workflow.Decoded
	// children are the open ones, in a run that was read for showing.
	children              []*Run
	hasChildren, reported bool
}

// Exchange is one model request and its reply.
type Exchange struct {
	// Seq is that of the event that asked.
	Seq   int
	Role  plan.Role
	Model string
	// Stage counts the proposals made before it.
	Stage int
	Reply llm.Reply
	// Error says why the reply is not whole.
	Error string
	// Reviews are the judgements made between this exchange and the next.
	Reviews            []plan.Review
	StartedAt, EndedAt time.Time

	prompt string
}

// Trimmed is what a model's window had no room for.
type Trimmed struct {
	// Turns counts the thread's earliest turns that were left out. The first message is always kept.
	Turns int `json:"turns,omitempty"`
	// Summarised counts those of them, the latest, that the model got a line about.
	Summarised int `json:"summarised,omitempty"`
	// Texts reports that long messages, files or results were shortened.
	Texts bool `json:"texts,omitempty"`
}

// State is the run's status.
func (r *Run) State() Status { return Status(r.Status) }

// Ended reports whether the run has succeeded, failed or been cancelled.
func (r *Run) Ended() bool { return !r.EndedAt.IsZero() }

// Open lists the approvals that the run waits for, its children's too.
func (r *Run) Open() []*Approval {
	open := slices.DeleteFunc(slices.Clone(r.cards), func(a *Approval) bool { return a.Status != CardOpen })
	for _, child := range r.children {
		open = append(open, child.Open()...)
	}
	return open
}

func (r *Run) undecided() []*Approval {
	r.cards = slices.DeleteFunc(r.cards, func(a *Approval) bool { return !a.Undecided() })
	return r.cards
}

// Workflow is the definition that the run follows, or nil for an agent's run.
func (r *Run) Workflow() *workflow.Definition {
	if r.Definition.Bundle == nil {
		return nil
	}
	return r.Definition.Bundle.Workflows[r.Definition.Workflow]
}

func working(status string) bool { return Status(status) == Queued || Status(status) == Running }

// Usage adds up the run's tokens and the time that its models took.
func (r *Run) Usage() (usage llm.Usage, took time.Duration) {
	for _, exchange := range r.Exchanges {
		usage.Input += exchange.Reply.Usage.Input
		usage.Output += exchange.Reply.Usage.Output
		if !exchange.EndedAt.IsZero() {
			took += exchange.EndedAt.Sub(exchange.StartedAt)
		}
	}
	return usage, took
}

// Reply is the closing reply, or as much of it as was written before the run was
// stopped or cut off; whole says which.
func (r *Run) Reply() (text string, whole bool) {
	last := lastOf(r.Exchanges)
	current := last != nil && last.Stage == len(r.Proposals)
	switch {
	case r.Output != nil:
		return tool.Text(r.Output), !current || last.Role != plan.Assistant || !last.Reply.Truncated
	case current && last.Role == plan.Assistant:
		return last.Reply.Text, last.Error == ""
	}
	return "", true
}

// HadEffect reports whether a step that is not read-only was started.
func (r *Run) HadEffect() bool {
	return slices.ContainsFunc(r.Steps, (*Step).beganEffect)
}

// Step returns the step with an id, or nil.
func (r *Run) Step(id string) *Step { return r.byID[id] }

func (r *Run) addStep(s *Step) {
	if r.byID == nil {
		r.byID = map[string]*Step{}
	}
	r.Steps, r.byID[s.ID] = append(r.Steps, s), s
}

// Approval returns the approval with an id, or nil.
func (r *Run) Approval(id string) *Approval {
	for _, card := range slices.Backward(r.Approvals) {
		if card.ID == id {
			return card
		}
	}
	return nil
}

func lastOf[T any](list []*T) *T {
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1]
}
