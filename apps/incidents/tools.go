package incidents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"signoff/agents/tool"
)

const (
	classifyTool  = "classify_incident"
	assignTool    = "assign_incident"
	summarizeTool = "summarize_incident"
)

// Tools are those of the workflow and the agent. Each looks up what it needs in
// code, so a small model makes one call where it cannot chain two.
func (d *Desk) Tools() []*tool.Tool {
	return []*tool.Tool{
		lookup(d, "get_incident", "Show the incident's alerts, severity and status.", "Fetch", d.fetch),
		lookup(d, "find_runbook", "Find the runbook: the steps to fix the incident.", "Find a runbook for", d.findRunbook),
		lookup(d, "similar_incidents", "List similar past incidents.", "Look for incidents like", d.similar),
		lookup(d, "who_is_on_call", "Tell who is on call, and their channel.", "See who is on call for", d.whoIsOnCall),
		lookup(d, "draft_status_update", "Draft a status update. It is not sent.", "Draft a status update for", d.draft),
		bookkeeping(d, classifyTool, "Set the severity of an incident that has none.", "Classify incident %d", planSeverity),
		bookkeeping(d, assignTool, "Assign an incident that has no assignee to whoever is on call.", "Assign incident %d", planAssignee),
		bookkeeping(d, summarizeTool, "Save an incident's summary.", "Save the summary of incident %d", planSummary),
	}
}

func (s subject) number() int64 { return s.Incident }

// lookupArgs are for workflows. A model is offered none, since a small one makes the number up.
type lookupArgs struct {
	Incident int64 `json:"incident,omitempty" tool:"hidden"`
}

// lookup makes a read-only tool about one incident: the one that it is given, or else that of its run's input.
func lookup[Out any](d *Desk, name, description, sentence string, look func(context.Context, Incident) (Out, error)) *tool.Tool {
	return tool.Func(name, description, func(ctx context.Context, in lookupArgs) (out Out, err error) {
		if in.Incident == 0 {
			input, err := d.engine.InputOf(ctx)
			if err != nil {
				return out, err
			}
			if json.Unmarshal(input, &in) != nil || in.Incident == 0 {
				return out, errors.New("this run is about no incident: give its agent or workflow the input incident, an integer")
			}
		}
		incident, err := d.reader(ctx).incident(in.Incident)
		if err != nil {
			return out, err
		}
		return look(ctx, incident)
	}, tool.ReadOnly(), tool.WithSentence(func(in lookupArgs) string {
		if in.Incident == 0 {
			return sentence + " this incident"
		}
		return fmt.Sprintf("%s incident %d", sentence, in.Incident)
	}))
}
