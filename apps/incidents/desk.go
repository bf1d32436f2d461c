// Package incidents opens incidents from alerts and a form, and triages each with
// a workflow. It uses only Signoff's exported API.
package incidents

import (
	"context"
	"embed"
	"io/fs"
	"slices"
	"strconv"

	"signoff/agents"
	"signoff/agents/policy"
	"signoff/agents/spec"
	"signoff/agents/tool/notify"
	"signoff/agents/workflow"
	"signoff/skills"
	"signoff/store"
)

// Triage names both the workflow that each incident starts, and the agent beside its page.
const Triage = "triage"

const (
	statusChannel = "status"

	topicList     = "incidents"
	topicRota     = "incidents/rota"
	topicResolved = "incidents/resolved"
)

func topicOf(id int64) string { return "incidents/" + strconv.FormatInt(id, 10) }

//go:embed migrations/*.sql agents/*.yaml workflows/*.yaml
var files embed.FS

func folder(name string) fs.FS {
	sub, _ := fs.Sub(files, name) // fails only for a malformed name
	return sub
}

// Agents holds the definitions of the app's agents, at its root.
func Agents() fs.FS { return folder("agents") }

// Workflow is the built-in triage. An operator's file of the same name takes its place.
func Workflow() (*workflow.Definition, error) {
	parsed, problems := spec.LoadFolder(files, "workflows", spec.BuiltIn, workflow.Parse)
	if err := spec.Problems(problems).Err(); err != nil {
		return nil, err
	}
	parsed[0].Source = spec.BuiltIn
	return parsed[0], nil
}

// ForChannels returns the workflows to put in force: the built-in triage loses its
// status post unless one of the channels is named status.
func ForChannels(workflows []*workflow.Definition, channels []string) []*workflow.Definition {
	at := slices.IndexFunc(workflows, func(d *workflow.Definition) bool { return d.Name == Triage && d.Source == spec.BuiltIn })
	if at < 0 || slices.Contains(channels, statusChannel) {
		return workflows
	}
	silent := *workflows[at]
	silent.Steps = slices.DeleteFunc(slices.Clone(silent.Steps), func(s *workflow.Step) bool { return s.Target == notify.ToolName })
	return slices.Replace(slices.Clone(workflows), at, at+1, &silent)
}

// DefaultRules let the triage workflow, and nothing else, keep an incident's record unasked.
func DefaultRules() (rules []policy.Rule) {
	for _, name := range []string{classifyTool, assignTool, summarizeTool} {
		rules = append(rules, policy.Rule{Tool: name, When: `workflow == "` + Triage + `"`, Action: policy.Allow})
	}
	return rules
}

// Options are the parts of a Desk. All are required.
type Options struct {
	DB     *store.DB
	Engine *agents.Engine
	// Skills gives the skills among which runbooks are found.
	Skills func() *skills.Snapshot
	// Channels gives the names of the channels that are configured now.
	Channels func() []string
}

// Desk holds the incidents and the rota. It is safe for concurrent use.
type Desk struct {
	db       *store.DB
	engine   *agents.Engine
	skills   func() *skills.Snapshot
	channels func() []string
}

// Open creates or migrates the tables. Run Watch beside the engine.
func Open(ctx context.Context, o Options) (*Desk, error) {
	if err := o.DB.Migrate(ctx, "incidents", folder("migrations")); err != nil {
		return nil, err
	}
	return &Desk{db: o.DB, engine: o.Engine, skills: o.Skills, channels: o.Channels}, nil
}

// edit is one transaction, and the topics to publish once it has committed.
type edit struct {
	*store.Tx
	topics []string
}

func (e *edit) reader() reader { return e.Query }

func (e *edit) touch(id int64) { e.topics = append(e.topics, topicList, topicOf(id)) }

// alter runs a statement, and reports whether it changed a row.
func (e *edit) alter(query string, args ...any) (bool, error) {
	result, err := e.Exec(query, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (d *Desk) write(ctx context.Context, change func(*edit) error) error {
	var e edit
	err := d.db.Write(ctx, func(tx *store.Tx) error {
		e = edit{Tx: tx}
		return change(&e)
	})
	if err == nil {
		d.engine.Publish(e.topics...)
	}
	return err
}

func invalid(format string, args ...any) error {
	return agents.Refuse(agents.ErrInvalid, format, args...)
}
