package views

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"signoff/agents"
	"signoff/agents/workflow"
	"signoff/store"
)

// OriginTest marks the run of a draft from the editor.
const OriginTest = "test"

var kindIcons = map[workflow.Kind]string{
	workflow.Tool: "settings", workflow.Agent: "chat", workflow.Ask: "people", workflow.Workflow: "flow", workflow.ForEach: "history",
	workflow.Parallel: "menu", workflow.Compute: "table", workflow.Function: "file", workflow.Undo: "history",
}

var outlookWords = map[agents.Outlook]string{agents.Asks: "Asks", agents.MayAsk: "May ask", agents.Denied: "Denied by policy"}

// brief is a value as it was written, on one short line.
func brief(v *workflow.Value) string {
	text := v.String()
	if inner, ok := strings.CutPrefix(text, "${{"); ok && strings.HasSuffix(inner, "}}") && !strings.Contains(inner, "${{") {
		text = strings.TrimSuffix(inner, "}}")
	}
	return oneLine(text)
}

func oneLine(text string) string {
	const longest = 90
	shown, left := excerpt(text, longest)
	if shown = strings.Join(strings.Fields(shown), " "); left > 0 {
		shown += "…"
	}
	return shown
}

// nodeWords says what a step does. Once a call has its values, those say it better.
func nodeWords(node *workflow.Step, s *agents.Step) string {
	switch {
	case s != nil && (s.Call.Tool != "" && s.Args != nil || s.Text != "" && node.Kind == workflow.Ask):
		return oneLine(s.Sentence)
	case node.Kind == workflow.Ask:
		return "Ask a person: " + brief(node.Text)
	case node.Kind == workflow.ForEach:
		return "For each of " + brief(node.Input)
	case node.Kind == workflow.Parallel:
		return "Branches side by side"
	case node.Kind == workflow.Compute:
		return "Value " + brief(node.Input)
	}
	return Capital(string(node.Kind)) + " " + node.Target
}

func nodeTags(node *workflow.Step) (tags []string) {
	if node.Kind == workflow.ForEach && node.Concurrency > 1 {
		tags = append(tags, fmt.Sprintf("%d at once", node.Concurrency))
	}
	if node.Retry != nil {
		tags = append(tags, "Up to "+Count(node.Retry.Attempts, "attempt"))
	}
	if node.Timeout > 0 {
		tags = append(tags, "Limit "+span(node.Timeout))
	}
	if node.OnFailure != nil && len(node.OnFailure.Steps) == 0 {
		tags = append(tags, "Goes on if it fails")
	}
	return tags
}

// mayRunAgain is false for a draft's run, since the saved workflow would run in its place.
func mayRunAgain(ctx context.Context, run *agents.Run) bool {
	_, err := SiteOf(ctx).Engine.Workflow(run.Agent)
	return err == nil && run.Kind == agents.KindWorkflow && run.Origin != OriginTest && run.Ended() && Can(ctx, store.Member) && SiteOf(ctx).MayChange(run.Run)
}

// sharedAfter is a Go workflow's state once a step has ended, or nil for a workflow without one.
func sharedAfter(run *agents.Run, s *agents.Step) json.RawMessage {
	latest := &agents.Step{Shared: run.Definition.Shared}
	for _, each := range run.Steps {
		if each.Shared != nil && !each.EndedAt.After(s.EndedAt) && !each.EndedAt.Before(latest.EndedAt) {
			latest = each
		}
	}
	return latest.Shared
}

// resultsAfter lists the steps whose results the step after s can read. It keeps the latest, and counts the rest.
func resultsAfter(run *agents.Run, s *agents.Step) (latest []*agents.Step, earlier int) {
	const mostShown = 20
	for _, each := range run.Steps {
		round := strings.TrimSuffix(each.ID, each.Node.ID)
		if each.Status == agents.Succeeded && !each.EndedAt.After(s.EndedAt) && strings.HasPrefix(s.ID, round) {
			latest = append(latest, each)
		}
	}
	if at := slices.Index(latest, s); at >= 0 { // steps that are stored together end at the same instant
		latest = slices.Concat(latest[:at+1], slices.DeleteFunc(latest[at+1:], func(each *agents.Step) bool { return each.EndedAt.Equal(s.EndedAt) }))
	}
	slices.SortStableFunc(latest, func(a, b *agents.Step) int { return cmp.Compare(a.EndedAt.UnixNano(), b.EndedAt.UnixNano()) })
	earlier = max(len(latest)-mostShown, 0)
	return latest[earlier:], earlier
}
