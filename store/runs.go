package store

import (
	"context"
	"time"
)

// Run is a run's row: what lists show, and what waking it needs. The rest is in its events.
type Run struct {
	ID     string
	Owner  string
	Origin string
	// ParentID and RootID are empty unless the run does a step of another.
	ParentID, RootID string
	// Private marks a thread's runs and their children.
	Private  bool
	ThreadID string
	Turn     int
	Kind     string
	// Agent is the name of the agent, or of the workflow.
	Agent  string
	Title  string
	Status string
	// Result is what a run that succeeded came to. A row from before results were kept has none.
	Result string
	// Active reports that the run itself has work to do, whatever its children have.
	Active bool
	// Holder is the node that advances the run, on a shared database.
	Holder string
	// Epoch rises with each write, so one made from an outdated view is refused.
	Epoch int64
	// WakeAt is when the run next needs an executor. It is zero while only a person
	// or a child can move it, and once it has ended and told its parent.
	WakeAt    time.Time
	CreatedAt time.Time
	EndedAt   time.Time
}

// RunFilter narrows a list of runs. Empty fields match all.
type RunFilter struct {
	Status, Kind, Agent, Text string
	From, Until               time.Time
	Reader                    *Reader
	// Result must be the run's, and NotResult must not.
	Result, NotResult string
}

// Reader limits a list to what one person may see: their own, and what is not private.
type Reader struct {
	Name string
	// WithCards adds every card, and the runs that have one.
	WithCards bool
}

// hasCards is a condition on a row of runs.
const hasCards = "EXISTS (SELECT 1 FROM approvals WHERE run_id = runs.id) OR EXISTS (SELECT 1 FROM approvals WHERE root_id = runs.id AND root_id <> '')"

// HasCards reports whether a run has had a card, or is the root of one that has.
func (db *DB) HasCards(ctx context.Context, runID string) (bool, error) {
	return orNotFound(scanValue[bool](db.QueryRow(ctx, "SELECT "+hasCards+" FROM runs WHERE id = $1", runID)))
}

const runColumns = "id, owner, origin, parent_id, thread_id, turn, kind, agent, title, status, epoch, wake_at, " +
	"created_at, ended_at, root_id, private, active, holder, result"

func scanRun(row scanner) (r Run, err error) {
	err = row.Scan(&r.ID, &r.Owner, &r.Origin, &r.ParentID, &r.ThreadID, &r.Turn, &r.Kind, &r.Agent, &r.Title,
		&r.Status, &r.Epoch, instant{&r.WakeAt}, instant{&r.CreatedAt}, instant{&r.EndedAt},
		&r.RootID, &r.Private, &r.Active, &r.Holder, &r.Result)
	return r, err
}

// SaveRun writes a run at its Epoch, which is 1 for a new one, and appends to its
// journal. It returns ErrStale unless the stored epoch is the one before, and ErrConflict
// if the run is new and its thread has an open run.
func (tx *Tx) SaveRun(r Run, events EventRow) (err error) {
	if r.Epoch == 1 {
		err = tx.changeOne(ErrConflict, "INSERT INTO runs ("+runColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, "+
			"$10, $11, $12, $13, $14, $15, $16, $17, $18, $19) ON CONFLICT DO NOTHING",
			r.ID, r.Owner, r.Origin, r.ParentID, r.ThreadID, r.Turn, r.Kind, r.Agent, r.Title, r.Status, r.Epoch,
			micros(r.WakeAt), micros(r.CreatedAt), micros(r.EndedAt), r.RootID, r.Private, r.Active, r.Holder, r.Result)
	} else {
		err = tx.changeOne(ErrStale, "UPDATE runs SET status = $1, wake_at = $2, ended_at = $3, epoch = epoch + 1, "+
			"active = $6, holder = $7, result = $8 WHERE id = $5 AND epoch = $4",
			r.Status, micros(r.WakeAt), micros(r.EndedAt), r.Epoch-1, r.ID, r.Active, r.Holder, r.Result)
	}
	if err != nil {
		return err
	}
	return tx.appendEvents(r.ID, events)
}

// Run returns a run's row. Read it before its events: they are then at least as new as its epoch.
func (db *DB) Run(ctx context.Context, id string) (Run, error) {
	return orNotFound(scanRun(db.QueryRow(ctx, "SELECT "+runColumns+" FROM runs WHERE id = $1", id)))
}

// Runs lists the runs that have no parent, newest first.
func (db *DB) Runs(ctx context.Context, filter RunFilter, page Page) (List[Run], error) {
	w := where{clauses: []string{"parent_id = ''"}}
	switch reader := filter.Reader; {
	case reader == nil:
	case reader.WithCards:
		w.and("(owner = ? OR NOT private OR "+hasCards+")", reader.Name)
	case filter.Status+filter.Result+filter.Kind+filter.Agent+filter.Text == "":
		// The same as below, spelt as the index runs_by_audience is.
		w.and("(CASE WHEN private THEN owner ELSE '' END) IN ('', ?)", reader.Name)
	default:
		w.and("(owner = ? OR NOT private)", reader.Name)
	}
	w.andIfSet("status = ?", filter.Status)
	w.andIfSet("result = ? AND result <> ''", filter.Result)
	w.andIfSet("result <> ?", filter.NotResult)
	if filter.Status+filter.Result+filter.Agent == "" {
		w.andIfSet("kind = ?", filter.Kind)
	} else {
		w.andIfSet("kind || '' = ?", filter.Kind) // so that the narrower filter's index is chosen
	}
	w.andIfSet("agent = ?", filter.Agent)
	w.andIfSet("id < ?", page.After)
	if !filter.From.IsZero() {
		w.and("id >= ?", firstIDAt(filter.From))
	}
	if !filter.Until.IsZero() {
		w.and("id < ?", firstIDAt(filter.Until))
	}
	runs := searched[Run]{searchRuns, "runs", runColumns, "id", scanRun, func(r Run) string { return r.ID }}
	return runs.list(ctx, db, w, filter.Text, page)
}

// ThreadRuns lists the runs of a thread's turns from first to last, oldest first.
func (db *DB) ThreadRuns(ctx context.Context, threadID string, first, last int) ([]Run, error) {
	return listAll(ctx, db, scanRun, "SELECT "+runColumns+" FROM runs WHERE thread_id = $1 AND thread_id <> '' AND turn BETWEEN $2 AND $3 ORDER BY turn, id", threadID, first, last)
}

// ExpectRunBefore returns ErrConflict unless previous is the thread's latest run apart from runID.
func (tx *Tx) ExpectRunBefore(threadID, runID, previous string) error {
	latest, err := scanValue[string](tx.QueryRow("SELECT coalesce(max(id), '') FROM runs WHERE thread_id = $1 AND thread_id <> '' AND turn <> 0 AND id <> $2", threadID, runID))
	if err == nil && latest != previous {
		return ErrConflict
	}
	return err
}

// OpenRun returns the run of a thread that has not ended.
func (db *DB) OpenRun(ctx context.Context, threadID string) (Run, error) {
	return orNotFound(scanRun(db.QueryRow(ctx, "SELECT "+runColumns+" FROM runs WHERE thread_id = $1 AND thread_id <> '' AND ended_at = 0", threadID)))
}
