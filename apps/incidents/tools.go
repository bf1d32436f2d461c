package incidents

import (
	"context"
	"fmt"

	"signoff/agents/tool"
)

const (
	classifyTool  = "classify_incident"
	assignTool    = "assign_incident"
	summarizeTool = "summarize_incident"
)

// Tools are those of the workflow and the agent. Each takes an incident's number and
// looks up the rest in code, so a small model needs one call where it cannot chain two.
func (d *Desk) Tools() []*tool.Tool {
	return []*tool.Tool{
		lookup(d, "get_incident", "Show what an incident is about: its alerts, severity and status.", "Fetch incident %d", d.fetch),
		lookup(d, "find_runbook", "Find the runbook for an incident.", "Find a runbook for incident %d", d.findRunbook),
		lookup(d, "similar_incidents", "List similar past incidents.", "Look for incidents like incident %d", d.similar),
		lookup(d, "who_is_on_call", "Tell who is on call, and their channel.", "See who is on call for incident %d", d.whoIsOnCall),
		lookup(d, "draft_status_update", "Draft a status update. It is not sent.", "Draft a status update for incident %d", d.draft),
		bookkeeping(d, classifyTool, "Set the severity of an incident that has none.", "Classify incident %d", planSeverity),
		bookkeeping(d, assignTool, "Assign an incident that has no assignee to whoever is on call.", "Assign incident %d", planAssignee),
		bookkeeping(d, summarizeTool, "Save an incident's summary.", "Save the summary of incident %d", planSummary),
	}
}

func (s subject) number() int64 { return s.Incident }

// lookup makes a read-only tool about one incident.
func lookup[Out any](d *Desk, name, description, sentence string, look func(context.Context, Incident) (Out, error)) *tool.Tool {
	return tool.Func(name, description, func(ctx context.Context, in subject) (out Out, err error) {
		incident, err := d.reader(ctx).incident(in.Incident)
		if err != nil {
			return out, err
		}
		return look(ctx, incident)
	}, tool.ReadOnly(), tool.WithSentence(func(in subject) string { return fmt.Sprintf(sentence, in.Incident) }))
}
