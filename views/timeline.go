package views

import (
	"cmp"
	"fmt"
	"strconv"

	"signoff/agents"
)

const eventsShown = 100

// timelinePage is the stretch of events that ends at upTo, or else the latest.
func timelinePage(upTo string, total int) (first, end int) {
	if end, _ = strconv.Atoi(upTo); end < 1 || end > total {
		end = total
	}
	return max(end-eventsShown, 0), end
}

// moment is a line of a run's timeline.
type moment struct {
	status      agents.Status
	title, took string
}

// momentOf words an event. It is false for one that another line already tells.
func momentOf(run *agents.Run, e agents.Event) (moment, bool) {
	step := "Step " + e.Step
	switch e.Type {
	case agents.RunStarted:
		return moment{status: agents.Pending, title: fmt.Sprintf("Started by %s, from %s", run.Owner, run.Origin)}, true
	case agents.ModelAsked:
		return exchangeMoment(e.Exchange), true
	case agents.ModelReplied, agents.CardReached:
		return moment{}, false
	case agents.PlanReviewed:
		return moment{status: agents.Pending, title: fmt.Sprintf("Draft %d checked: %s", e.Review.Round, Count(len(e.Review.Objections), "objection"))}, true
	case agents.PlanDrafted:
		return moment{status: agents.Pending, title: "Drafted " + Count(len(e.Proposal.Steps), "step")}, true
	case agents.ReviewEnded:
		return moment{status: agents.Pending, title: "The review was ended by " + e.Reason}, true
	case agents.CallsProposed:
		return moment{status: agents.Pending, title: "Proposed " + Count(len(e.Proposal.Steps), "step")}, true
	case agents.ContextTrimmed:
		return moment{status: agents.Pending, title: "The thread was shortened to fit the model's window"}, true
	case agents.StepFilled:
		return moment{status: agents.Pending, title: step + " got its values"}, true
	case agents.StepDeferred:
		return moment{status: agents.Pending, title: step + " waits for its turn"}, true
	case agents.CardMade:
		return moment{status: agents.Waiting, title: step + " asked: " + e.Card.Sentence}, true
	case agents.CardAnswered:
		return moment{status: verdictStatus(e.Card.Verdict), title: step + ": " + verdictWords[e.Card.Verdict] + " by " + e.Card.DecidedBy, took: between(e.Card.CreatedAt, e.At)}, true
	case agents.CardClosed:
		return moment{status: agents.Skipped, title: fmt.Sprintf("%s: its card is %s", step, e.Card.Status)}, true
	case agents.StepStarted:
		return moment{status: agents.Pending, title: step + " called " + cmp.Or(run.Step(e.Step).Call.Tool, "its function")}, true
	case agents.StepBegun:
		// Any other step's next event says more.
		return moment{status: agents.Pending, title: step + " began"}, len(run.Step(e.Step).Node.Branches) > 0
	case agents.ChildStarted:
		return moment{status: agents.Pending, title: step + " started a run of its own"}, true
	case agents.StepRetried:
		return moment{status: agents.Waiting, title: step + " will be tried again"}, true
	case agents.StateSet:
		if e.Reason != "" {
			return moment{status: agents.Failed, title: step + " could not set the state"}, true
		}
		return moment{status: agents.Pending, title: step + " set the state"}, true
	case agents.RunParked:
		if e.Reason == "" {
			return moment{status: agents.Pending, title: "Its Go functions are back, so the run goes on"}, true
		}
		return moment{status: agents.Waiting, title: "On hold, since a Go function is gone"}, true
	case agents.CardVoted:
		return moment{status: agents.Waiting, title: fmt.Sprintf("%s: %s gave one of %s", step, e.Value(), Count(e.Card.Terms.Quorum(), "approval"))}, true
	case agents.CardCarried:
		return moment{status: agents.Pending, title: step + " keeps its card: only the plan's own steps changed its target"}, true
	case agents.StepEnded:
		return moment{status: e.Status, title: fmt.Sprintf("%s: %s", step, e.Status), took: between(run.Step(e.Step).StartedAt, e.At)}, true
	case agents.RunStopping:
		return moment{status: agents.Cancelled, title: "Stopping"}, true
	case agents.RunEnded:
		status := shownStatus(run.Run)
		return moment{status: agents.Status(status), title: "Run " + status, took: between(run.CreatedAt, e.At)}, true
	}
	return moment{status: agents.Pending, title: string(e.Type)}, true
}

func exchangeMoment(exchange *agents.Exchange) moment {
	m := moment{status: agents.Succeeded, title: Capital(string(exchange.Role)) + " asked " + shortModel(exchange.Model), took: between(exchange.StartedAt, exchange.EndedAt)}
	switch {
	case exchange.EndedAt.IsZero():
		m.status = agents.Running
	case exchange.Error != "":
		m.status = agents.Failed
	}
	return m
}

func verdictStatus(verdict agents.Verdict) agents.Status {
	switch verdict {
	case agents.Reject, agents.Fail:
		return agents.Rejected
	case agents.Skip:
		return agents.Skipped
	default:
		return agents.Succeeded
	}
}
