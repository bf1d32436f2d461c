// Package audit reads the journal as a record of calls: who asked, what was shown,
// who decided, what ran and what came back.
package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"signoff/agents"
	"signoff/agents/policy"
)

// Entry is one call. Its JSON is the export's, and is what retention keeps.
type Entry struct {
	// ID is the run's id and the step's place in it. Entries sort by it.
	ID     string `json:"id"`
	RunID  string `json:"run_id"`
	RootID string `json:"root_id"`
	Step   string `json:"step"`
	// At and LastAt are the times of the call's first and latest event.
	At     time.Time `json:"at"`
	LastAt time.Time `json:"last_at"`

	AskedBy string `json:"asked_by"`
	Origin  string `json:"origin"`
	// Agent is the name of the agent, or of the workflow.
	Agent   string `json:"agent"`
	Request string `json:"request"`

	Tool     string `json:"tool"`
	Sentence string `json:"sentence"`
	// Rule is the gate's last word on the call.
	Rule string `json:"rule"`
	// Proposed holds the arguments as first asked for, and Args those that ran or would have.
	Proposed json.RawMessage `json:"proposed"`
	Args     json.RawMessage `json:"args"`
	Cards    []Card          `json:"cards"`
	// Attempts is empty if the tool was never called.
	Attempts []Attempt `json:"attempts"`

	Status agents.Status   `json:"status"`
	Output json.RawMessage `json:"output"`
	Error  string          `json:"error"`
	// Pruned reports that the run is gone, and that long values have been shortened.
	Pruned bool `json:"pruned"`

	// audited is false for a read that nobody was asked about.
	audited bool
	// judged holds the call as rules see it: as it was asked for, and as it was prepared.
	judged []policy.Call
}

// Card is what people were shown once, and what they said.
type Card struct {
	ID        string            `json:"id"`
	Kind      agents.CardKind   `json:"kind"`
	Status    agents.CardStatus `json:"status"`
	ShownAt   time.Time         `json:"shown_at"`
	Sentence  string            `json:"sentence"`
	Args      json.RawMessage   `json:"args"`
	Preview   string            `json:"preview"`
	Question  string            `json:"question,omitempty"`
	Unsourced []string          `json:"unsourced"`
	Digest    string            `json:"digest"`
	Rule      string            `json:"rule"`
	Quorum    int               `json:"quorum"`
	Decisions []Decision        `json:"decisions"`
	// Closure says why the card lapsed, expired or was withdrawn.
	Closure string `json:"closure,omitempty"`
}

// Decision is one person's vote or answer.
type Decision struct {
	By      string         `json:"by"`
	At      time.Time      `json:"at"`
	Verdict agents.Verdict `json:"verdict"`
	Note    string         `json:"note"`
}

// Attempt is one call of the tool, and who or what let it run.
type Attempt struct {
	At        time.Time `json:"at"`
	Authority string    `json:"authority"`
}

// Of lists a run's calls that had an effect or a card, or that a rule denied, in the order of its steps.
func Of(run *agents.Run) []Entry {
	return slices.DeleteFunc(calls(run), func(e Entry) bool { return !e.audited })
}

// calls lists the steps that have reached the gate or a person.
func calls(run *agents.Run) (entries []Entry) {
	events := map[string][]agents.Event{}
	for _, event := range run.Events {
		events[event.Step] = append(events[event.Step], event)
	}
	for i, step := range run.Steps {
		e := Entry{
			ID: fmt.Sprintf("%s.%06d", run.ID, i+1), RunID: run.ID, RootID: run.Root(), Step: step.ID,
			AskedBy: run.Owner, Origin: run.Origin, Agent: run.Agent, Request: run.Title,
			Tool: step.Call.Tool, Sentence: step.Sentence, Proposed: step.Proposed, Args: step.Args, Cards: []Card{}, Attempts: []Attempt{},
			Status: step.Status, Output: step.Output, Error: step.Error,
		}
		for _, event := range events[step.ID] {
			e.note(event, step)
		}
		if e.audited || len(e.Attempts) > 0 {
			e.judged = run.AsPolicySees(step)
			entries = append(entries, e)
		}
	}
	return entries
}

func (e *Entry) note(event agents.Event, step *agents.Step) {
	e.At, e.LastAt = cmp.Or(e.At, event.At.UTC()), event.At.UTC()
	switch event.Type {
	case agents.CardMade:
		e.Cards, e.audited = append(e.Cards, cardOf(event.Card)), true
		if event.Card.Kind == agents.KindCall {
			e.Rule = event.Card.Why
		}
	case agents.StepStarted:
		if len(e.Attempts) == 0 && !step.Card.Approved() {
			e.Rule = event.Reason
		}
		e.Attempts, e.audited = append(e.Attempts, Attempt{event.At.UTC(), event.Reason}), e.audited || !step.ReadOnly
	case agents.StepEnded:
		if step.DeniedBy != "" {
			e.Rule, e.audited = step.DeniedBy, true
		}
	}
}

func cardOf(a *agents.Approval) Card {
	card := Card{
		ID: a.ID, Kind: a.Kind, Status: a.Status, ShownAt: a.CreatedAt.UTC(), Sentence: a.Sentence, Args: a.Args, Preview: a.Preview.String(),
		Unsourced: a.Unsourced(), Digest: a.Digest, Rule: a.Why, Quorum: a.Terms.Quorum(), Decisions: []Decision{}, Closure: a.Closure,
	}
	if a.Question != nil {
		card.Question = a.Question.Text
	}
	for _, vote := range a.Votes {
		card.Decisions = append(card.Decisions, Decision{vote.By, vote.At.UTC(), a.Kind.Consent(), vote.Note})
	}
	if a.Verdict != "" && a.Verdict != a.Kind.Consent() {
		card.Decisions = append(card.Decisions, Decision{a.DecidedBy, a.ClosedAt.UTC(), a.Verdict, a.Note})
	}
	return card
}

// Decisions lists what people said on all of the call's cards, in order.
func (e Entry) Decisions() (all []Decision) {
	for _, card := range e.Cards {
		all = append(all, card.Decisions...)
	}
	return all
}
