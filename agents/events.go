package agents

import (
	"encoding/json"
	"fmt"
	"time"

	"signoff/agents/plan"
	"signoff/agents/tool"
	"signoff/store"
)

// EventType names a kind of journal entry. The names are stored, so they never change.
type EventType string

// The kinds of journal entry.
const (
	RunStarted     EventType = "run.started"
	RunStopping    EventType = "run.stopping"
	RunEnded       EventType = "run.ended"
	ContextTrimmed EventType = "context.trimmed"
	ModelAsked     EventType = "model.asked"
	ModelReplied   EventType = "model.replied"
	PlanReviewed   EventType = "plan.reviewed"
	PlanDrafted    EventType = "plan.drafted"
	ReviewEnded    EventType = "review.ended"
	CallsProposed  EventType = "calls.proposed"
	StepFilled     EventType = "step.filled"
	StepDeferred   EventType = "step.deferred"
	StepStarted    EventType = "step.started"
	StepEnded      EventType = "step.ended"
	CardMade       EventType = "card.made"
	CardReached    EventType = "card.reached"
	CardAnswered   EventType = "card.answered"
	CardClosed     EventType = "card.closed"
	CardVoted      EventType = "card.voted"
	CardCarried    EventType = "card.carried"
	ChildStarted   EventType = "child.started"
	StepBegun      EventType = "step.begun"
	StepRetried    EventType = "step.retried"
	StateSet       EventType = "state.set"
	RunParked      EventType = "run.parked"
)

// Event is one entry of a run's journal.
type Event struct {
	Seq  int             `json:"seq"`
	At   time.Time       `json:"at"`
	Type EventType       `json:"type"`
	Step string          `json:"step"`
	Data json.RawMessage `json:"data"`

	// What the event made or changed, for a timeline. The rest are nil or empty.
	Exchange *Exchange    `json:"-"`
	Proposal *Proposal    `json:"-"`
	Card     *Approval    `json:"-"`
	Review   *plan.Review `json:"-"`
	Status   Status       `json:"-"`
	Reason   string       `json:"-"`

	value  json.RawMessage
	change change
}

// Value is the arguments, result or state that the event set, as text. For a vote it is the voter.
func (e Event) Value() string { return tool.Text(e.value) }

// change is an event's data. Applying it is the only way that a Run changes. It is
// itself never changed once staged, since every fold of the run shares it.
type change interface {
	apply(r *Run, step *Step, e *Event)
}

// entry is an event that is not yet written.
type entry struct {
	kind   EventType
	step   string
	change change
}

func emptyChange(kind EventType) change {
	switch kind {
	case RunStarted:
		return &Definition{}
	case RunStopping:
		return &runStopping{}
	case RunEnded:
		return &runEnded{}
	case ContextTrimmed:
		return &Trimmed{}
	case ModelAsked:
		return &modelAsked{}
	case ModelReplied:
		return &modelReplied{}
	case PlanReviewed:
		return &planReviewed{}
	case PlanDrafted:
		return &planDrafted{}
	case ReviewEnded:
		return &reviewEnded{}
	case CallsProposed:
		return &callsProposed{}
	case StepFilled:
		return &stepFilled{}
	case StepDeferred:
		return &stepDeferred{}
	case StepStarted:
		return &stepStarted{}
	case StepEnded:
		return &stepEnded{}
	case CardMade:
		return &Approval{}
	case CardReached:
		return &cardReached{}
	case CardAnswered:
		return &cardAnswered{}
	case CardClosed:
		return &cardClosed{}
	case CardVoted:
		return &cardVoted{}
	case CardCarried:
		return &cardCarried{}
	case ChildStarted:
		return &childStarted{}
	case StepBegun:
		return &stepBegun{}
	case StepRetried:
		return &stepRetried{}
	case StateSet:
		return &stateSet{}
	case RunParked:
		return &runParked{}
	}
	return nil
}

func decodeEvents(runID string, rows []store.Event) ([]Event, error) {
	events := make([]Event, len(rows))
	for i, row := range rows {
		c := emptyChange(EventType(row.Type))
		if c == nil {
			return nil, fmt.Errorf("run %s has an event of the unknown type %q: run a newer Signoff", runID, row.Type)
		}
		if err := json.Unmarshal(row.Data, c); err != nil {
			return nil, fmt.Errorf("read event %d of run %s: %w", row.Seq, runID, err)
		}
		events[i] = eventOf(row, c)
	}
	return events, nil
}

func eventOf(row store.Event, c change) Event {
	return Event{Seq: row.Seq, At: row.At, Type: EventType(row.Type), Step: row.Step, Data: row.Data, change: c}
}

// fold replays a journal. The row gives what never changes, and the epoch.
func fold(row store.Run, events []Event) *Run {
	r := &Run{Run: row, Events: make([]Event, 0, len(events)), reported: !row.EndedAt.IsZero() && row.WakeAt.IsZero()}
	r.EndedAt = time.Time{}
	for _, e := range events {
		r.apply(Event{Seq: e.Seq, At: e.At, Type: e.Type, Step: e.Step, Data: e.Data, change: e.change})
	}
	r.updateStatus()
	return r
}

func (r *Run) apply(next Event) {
	r.Events, r.bytes = append(r.Events, next), r.bytes+len(next.Data)
	e := &r.Events[len(r.Events)-1]
	step := r.Step(e.Step)
	if step != nil {
		step.lastChange = e.Seq
	}
	e.change.apply(r, step, e)
}

// updateStatus derives an open run's status and wake time from what it would do
// next, so they are always written with the event that caused them.
func (r *Run) updateStatus() {
	next := r.agenda(time.Now(), nil)
	r.Active, r.WakeAt = next.active, next.wakeAt
	switch {
	case next.do != nil || r.Ended() && r.ParentID != "" && !r.reported:
		r.WakeAt = r.CreatedAt
	case r.Parked != "" && !r.Ended():
		r.WakeAt = store.Parked
	}
	switch {
	case r.Ended():
		r.Result = r.result()
	case len(r.Events) == 1:
		r.Status = string(Queued)
	case r.Active:
		r.Status = string(Running)
	default:
		r.Status = string(Waiting)
	}
}
