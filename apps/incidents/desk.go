// Package incidents opens incidents from alerts and a form, and triages each with
// a workflow. It uses only Signoff's exported API.
package incidents

import (
	"context"
	"strconv"

	"signoff/agents"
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
