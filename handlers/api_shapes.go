package handlers

import (
	"encoding/json"
	"time"

	"signoff/agents"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

// The JSON of runs and cards. Users' programs depend on these names.

type runJSON struct {
	ID        string          `json:"id"`
	Status    string          `json:"status"`
	Output    json.RawMessage `json:"output"`
	Error     string          `json:"error"`
	Steps     []stepJSON      `json:"steps"`
	Approvals []*approvalJSON `json:"approvals"`
	Kind      string          `json:"kind"`
	Agent     string          `json:"agent"`
	Title     string          `json:"title"`
	ThreadID  string          `json:"thread_id"`
	Owner     string          `json:"owner"`
	Origin    string          `json:"origin"`
	ParentID  string          `json:"parent_id,omitempty"`
	// Parked names the Go function that the run waits for.
	Parked    string         `json:"parked,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
	EndedAt   time.Time      `json:"ended_at,omitzero"`
	Events    []agents.Event `json:"events,omitempty"`
	// Result is set for a run that succeeded, and Summary for one that has ended, except in a list.
	Result  string         `json:"result,omitempty"`
	Summary agents.Summary `json:"summary,omitzero"`
}

type stepJSON struct {
	ID       string          `json:"id"`
	Tool     string          `json:"tool"`
	Args     json.RawMessage `json:"args"`
	Status   agents.Status   `json:"status"`
	Output   json.RawMessage `json:"output"`
	Error    string          `json:"error"`
	Sentence string          `json:"sentence"`
	// RunID is the child run that does the step.
	RunID    string `json:"run_id,omitempty"`
	Undoable bool   `json:"undoable"`
	// Approval is set for a later step of a plan that can be decided already.
	Approval *approvalJSON `json:"approval,omitempty"`
}

type approvalJSON struct {
	ID         string            `json:"id"`
	RunID      string            `json:"run_id"`
	Kind       agents.CardKind   `json:"kind"`
	Tool       string            `json:"tool"`
	Args       json.RawMessage   `json:"args"`
	Digest     string            `json:"digest"`
	Preview    string            `json:"preview"`
	Unsourced  []string          `json:"unsourced"`
	StepID     string            `json:"step_id"`
	Status     agents.CardStatus `json:"status"`
	Sentence   string            `json:"sentence"`
	Why        string            `json:"why"`
	Question   *tool.Question    `json:"question,omitempty"`
	Changes    []plan.Change     `json:"changes"`
	LeftOut    []plan.Value      `json:"left_out,omitempty"`
	Objections []string          `json:"objections,omitempty"`
	Decision   agents.Verdict    `json:"decision,omitempty"`
	DecidedBy  string            `json:"decided_by,omitempty"`
	// Form is the schema of the answer to a workflow's question.
	Form         *tool.Schema  `json:"form,omitempty"`
	Change       string        `json:"change,omitempty"`
	Irreversible bool          `json:"irreversible"`
	Approvers    int           `json:"approvers"`
	Votes        []agents.Vote `json:"votes"`
	ExpiresAt    time.Time     `json:"expires_at,omitzero"`
	Grantable    bool          `json:"grantable"`
}

func runAsJSON(r *agents.Run) runJSON {
	return runJSON{
		ID: r.ID, Status: r.Status, Output: r.Output, Error: r.Error, Steps: mapAll(r.Steps, stepAsJSON), Approvals: mapAll(r.Open(), approvalAsJSON),
		Kind: r.Kind, Agent: r.Agent, Title: r.Title, ThreadID: r.ThreadID, Owner: r.Owner, Origin: r.Origin, ParentID: r.ParentID, Parked: r.Parked,
		CreatedAt: r.CreatedAt, EndedAt: r.EndedAt, Result: r.Result,
	}
}

func stepAsJSON(s *agents.Step) stepJSON {
	step := stepJSON{ID: s.ID, Tool: s.Call.Tool, Args: s.Args, Status: s.Status, Output: s.Output, Error: s.Error, Sentence: s.Sentence, RunID: s.ChildID, Undoable: s.Undoable()}
	if s.Card != nil && s.Card.Status == agents.CardAhead {
		step.Approval = approvalAsJSON(s.Card)
	}
	return step
}

func approvalAsJSON(a *agents.Approval) *approvalJSON {
	if a == nil {
		return nil
	}
	card := &approvalJSON{
		ID: a.ID, RunID: a.Asker.Root, Kind: a.Kind, Tool: a.Call.Tool, Args: a.Args, Digest: a.Digest, Preview: a.Preview.String(), Unsourced: a.Unsourced(),
		StepID: a.StepID, Status: a.Status, Sentence: a.Sentence, Why: a.Why, Question: a.Question, LeftOut: a.Call.LeftOut,
		Changes:    append([]plan.Change{}, a.Call.Changes...),
		Objections: a.Asker.Objections, Decision: a.Verdict, DecidedBy: a.DecidedBy, Form: a.Form, Change: a.Change, Irreversible: a.Irreversible,
		Approvers: a.Terms.Quorum(), Votes: append([]agents.Vote{}, a.Votes...), ExpiresAt: a.ExpiresAt, Grantable: a.Grantable != "",
	}
	if a.Question != nil {
		card.Preview = a.Question.Text
	}
	return card
}
