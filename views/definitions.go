package views

import (
	"embed"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"signoff/agents"
	"signoff/agents/spec"
	"signoff/agents/workflow"
	"signoff/store"
)

// The kinds of definition, which are also the names of their folders and pages.
const (
	KindAgents    = "agents"
	KindWorkflows = "workflows"
)

// Home is where a definition comes from, as people are told.
type Home string

// The homes. Only the data folder's files are edited.
const (
	HomeData    Home = "Data folder"
	HomeProject Home = "Project"
	HomeBuiltIn Home = "Built in"
	HomeGo      Home = "Go"
)

// BrokenFile is a definition's file with errors or warnings. InForce says whether a version of it runs.
type BrokenFile struct {
	Kind, Name string
	Home       Home
	InForce    bool
	Problems   spec.Problems
}

// AgentSummary is a line of the list of agents.
type AgentSummary struct {
	*spec.Agent
	Home Home
}

// WorkflowSummary is a workflow with its latest runs, newest first.
type WorkflowSummary struct {
	*workflow.Definition
	Home     Home
	NextTick time.Time
	Runs     []store.Run
}

// record is what a workflow's ended runs add up to. Test runs were of drafts, and do not count.
type record struct {
	// ended is oldest first, and durations shortest first.
	ended     []store.Run
	durations []time.Duration
	succeeded int
}

func recordOf(runs []store.Run) (r record) {
	for _, run := range slices.Backward(runs) {
		if run.EndedAt.IsZero() || run.Origin == OriginTest {
			continue
		}
		r.ended, r.durations = append(r.ended, run), append(r.durations, run.EndedAt.Sub(run.CreatedAt))
		if agents.Status(run.Status) == agents.Succeeded {
			r.succeeded++
		}
	}
	slices.Sort(r.durations)
	return r
}

// percentile is by nearest rank.
func (r record) percentile(percent int) time.Duration {
	return r.durations[(len(r.durations)*percent+99)/100-1]
}

// barHeight is out of 100, and never too small to see.
func (r record) barHeight(run store.Run) int {
	const least = 6
	return max(int(100*run.EndedAt.Sub(run.CreatedAt)/max(r.percentile(100), 1)), least)
}

// Draft is what the editor holds.
type Draft struct {
	Kind, Name, Text string
	// Seen has the version of the file that was opened, and is nil for a new one.
	Seen []string
	// ReadOnly is the home of a file that is only shown. Namesake is that of another definition with this name.
	ReadOnly, Namesake Home

	Problems spec.Problems
	// Agent or Workflow is set if Text is sound.
	Agent    *spec.Agent
	Workflow *workflow.Definition
	// Newer is the file's version if it has changed since it was opened, and Difference a diff from it to Text.
	Newer, Difference string
	TestRun           templ.Component
}

// Noun is "agent" or "workflow".
func (d Draft) Noun() string { return strings.TrimSuffix(d.Kind, "s") }

// Title heads the editor.
func (d Draft) Title() string {
	switch {
	case d.ReadOnly != "":
		return d.Name
	case d.Seen != nil:
		return "Edit " + d.Name
	}
	return "New " + d.Noun()
}

func editURL(kind, param, value string) string {
	return "/edit/" + kind + "?" + url.Values{param: {value}}.Encode()
}

// usersOf names the workflows that have a step for the draft's agent or workflow.
func usersOf(engine *agents.Engine, draft Draft) (names []string) {
	for _, d := range engine.Workflows() {
		for step := range d.All() {
			if string(step.Kind) == draft.Noun() && step.Target == draft.Name {
				names = append(names, d.Name)
			}
		}
	}
	return slices.Compact(names)
}

//go:embed starters
var starters embed.FS

// Starters names the templates of a kind, simplest first.
func Starters(kind string) (names []string) {
	files, _ := fs.Glob(starters, "starters/"+kind+"/*") // a fixed pattern, which is valid
	for _, file := range files {
		names = append(names, spec.NameOf(path.Base(file)))
	}
	return names
}

// Starter is a template's text, or the first one's for an unknown name.
func Starter(kind, name string) string {
	if names := Starters(kind); !slices.Contains(names, name) {
		name = names[0]
	}
	text, _ := starters.ReadFile("starters/" + kind + "/" + name + ".yaml") // it was just listed
	return string(text)
}

func starterLabel(name string) string {
	_, words, _ := strings.Cut(name, "-")
	return Capital(strings.ReplaceAll(words, "-", " "))
}
