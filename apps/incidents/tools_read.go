package incidents

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"signoff/agents/tool/notify"
	"signoff/agents/tool/rank"
	"signoff/skills"
)

type fetched struct {
	Title    string `json:"title"`
	Status   string `json:"status"`
	Severity string `json:"severity"`
	// Labelled is the severity that the rules give.
	Labelled string `json:"labelled"`
	Assignee string `json:"assignee"`
	Report   string `json:"report"`
}

func (d *Desk) fetch(ctx context.Context, i Incident) (f fetched, err error) {
	f = fetched{Title: i.Title, Status: i.Status, Severity: i.Severity, Assignee: i.Assignee}
	if f.Labelled, err = d.reader(ctx).labelled(i.ID); err == nil {
		f.Report, err = d.reader(ctx).report(i)
	}
	return f, err
}

type runbook struct {
	Skill        string   `json:"skill,omitempty"`
	Instructions string   `json:"instructions,omitempty"`
	Others       []string `json:"other_matches,omitempty"`
	Note         string   `json:"note,omitempty"`
}

// findRunbook matches the title alone, since the rest of a report has words that every runbook shares.
func (d *Desk) findRunbook(ctx context.Context, i Incident) (runbook, error) {
	const mostOthers = 3
	found := slices.DeleteFunc(d.skills().Relevant(ctx, i.Title), func(s *skills.Skill) bool {
		words := strings.ToLower(s.Name + " " + s.Description)
		return !strings.Contains(words, "runbook") && !strings.Contains(words, "playbook")
	})
	if len(found) == 0 {
		return runbook{Note: "No runbook matches this incident. A runbook is a skill whose name or description has the word runbook, and the alert's name."}, nil
	}
	body, err := found[0].Body()
	best := runbook{Skill: found[0].Name, Instructions: clip(body, longestText)}
	for _, other := range found[1:min(len(found), 1+mostOthers)] {
		best.Others = append(best.Others, other.Name)
	}
	return best, err
}

// similar ranks the latest of the incidents before this one by their words.
func (d *Desk) similar(ctx context.Context, i Incident) (string, error) {
	const mostSearched, mostShown, longestSummary = 2000, 5, 300
	past, err := d.reader(ctx).incidents("WHERE id < $1 ORDER BY id DESC LIMIT $2", i.ID, mostSearched)
	items := make([]rank.Item, len(past))
	for at, other := range past {
		items[at] = rank.Item{Name: other.Title, Description: other.Description + " " + other.Summary}
	}
	var lines []string
	for _, at := range rank.New(items).Search(i.Title, mostShown) {
		other, state := past[at], "still open"
		if other.Status == statusResolved {
			state = "resolved after " + other.ResolvedAt.Sub(other.OpenedAt).Round(time.Second).String()
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("Incident %d of %s (%s, %s, assigned to %s): %s. %s", other.ID, other.OpenedAt.Format(time.DateOnly),
			other.Severity, state, cmp.Or(other.Assignee, "nobody"), other.Title, line(other.Summary, longestSummary))))
	}
	return cmp.Or(strings.Join(lines, "\n"), "No earlier incident is like this one."), err
}

type onCall struct {
	Name    string `json:"on_call"`
	Channel string `json:"channel,omitempty"`
	// Assignee may differ, after a hand-over.
	Assignee string `json:"assignee"`
	Note     string `json:"note,omitempty"`
}

const emptyRota = "The on-call rota is empty, so incidents go to the owner. Add people to it on the Incidents page."

func (d *Desk) whoIsOnCall(ctx context.Context, i Incident) (onCall, error) {
	rota, err := d.reader(ctx).rota()
	who := onCall{Name: rota.onCall().Name, Channel: rota.onCall().Channel, Assignee: i.Assignee}
	if len(rota.People) == 0 {
		who.Note = emptyRota
	} else if !slices.Contains(d.channels(), who.Channel) {
		who.Channel, who.Note = "", "They have no channel of their own. Add one to the rota on the Incidents page."
	}
	return who, err
}

type statusUpdate struct {
	Text   string `json:"text"`
	Status string `json:"status"`
}

// draft words the record as it stands, so it needs no model and claims nothing that is not in it.
func (d *Desk) draft(_ context.Context, i Incident) (statusUpdate, error) {
	const longestSummary = 600
	text := fmt.Sprintf("Incident %d is %s: %s\nSeverity: %s. Assigned to %s. Opened %s.",
		i.ID, i.Status, notify.Inert(i.Title), i.Severity, cmp.Or(i.Assignee, "nobody"), i.OpenedAt.Format("2006-01-02 15:04 MST"))
	if i.Summary != "" {
		text += "\nSummary by a model: " + notify.Inert(line(i.Summary, longestSummary))
	}
	return statusUpdate{Text: text, Status: i.Status}, nil
}
