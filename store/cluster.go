package store

import (
	"context"
	"database/sql"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	heartbeat = 2 * time.Second
	// lease is how long after its last heartbeat a node keeps its runs.
	lease = 10 * time.Second
)

// Shared reports whether other nodes may be using the database too.
func (db *DB) Shared() bool {
	_, shared := db.dialect.(*postgres)
	return shared
}

// Participant is what a node does for the cluster. Its methods must be quick.
type Participant interface {
	// Advance is called for a run that was enqueued.
	Advance(runID string)
	// Hear is given what each node broadcasts, this one's too.
	Hear(message string)
	// Missed is called once broadcasts are heard again after a gap.
	Missed()
}

// Node is this process among those that share a database.
type Node struct {
	// ID is new at each start, so a restarted node holds none of its earlier runs.
	ID string

	participant Participant
	db          *DB
	postgres    *postgres
	queue       *river.Client[*sql.Tx]
	stop        context.CancelFunc
	leave       func() error
	background  sync.WaitGroup
}

type advanceJob struct {
	Run string `json:"run"`
}

func (advanceJob) Kind() string { return "advance" }

// sweepJob is made by River's leader, and enqueues the runs that are due and that no living node holds.
type sweepJob struct{}

func (sweepJob) Kind() string { return "sweep" }

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func riverLogger() *slog.Logger { return slog.New(warningsOnly{slog.Default().Handler()}) }

// NewNode makes a node of a Shared database. It takes no work before Join.
func (db *DB) NewNode(participant Participant) *Node {
	n := &Node{ID: NewID(), participant: participant, db: db, postgres: db.dialect.(*postgres)}
	n.leave = sync.OnceValue(n.withdraw)
	n.postgres.nodes = append(n.postgres.nodes, n)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[advanceJob]) error {
		participant.Advance(job.Args.Run)
		return nil
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[sweepJob]) error { return n.sweep(ctx) }))
	// A job only hands a run to its node. If it is lost the next sweep makes another, so none is retried or kept long.
	var err error
	n.queue, err = river.NewClient(riverdatabasesql.New(db.writes), &river.Config{
		ID: n.ID, Workers: workers, Logger: riverLogger(), Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 100}},
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond, MaxAttempts: 1,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Hour,
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(heartbeat),
			func() (river.JobArgs, *river.InsertOpts) { return sweepJob{}, nil }, &river.PeriodicJobOpts{RunOnStart: true})},
	})
	if err != nil {
		panic(err) // only the fixed configuration above can be at fault
	}
	return n
}

// Join shows the node as alive, and takes work and broadcasts until Leave.
func (n *Node) Join(ctx context.Context) error {
	joined, stop := context.WithCancel(context.WithoutCancel(ctx))
	n.stop = stop
	listener, err := n.listener(ctx)
	if err != nil {
		return err
	}
	n.background.Go(func() { n.listen(joined, listener) })
	if err := n.beat(ctx); err != nil {
		return err
	}
	n.background.Go(func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-joined.Done():
				return
			case <-ticks:
				_ = n.beat(joined) // if it keeps failing, the other nodes take over
				n.remind(joined)
			}
		}
	})
	return n.queue.Start(joined)
}

// Rest leaves the queue to the other nodes, while this one finishes what it has begun.
func (n *Node) Rest() {
	ctx, cancel := context.WithTimeout(context.Background(), lease/2)
	defer cancel()
	_ = n.queue.Stop(ctx) // a job that it still takes is made again by a sweep
}

// Leave hands the node's unfinished runs to the others. Call it once it advances none.
func (n *Node) Leave() error { return n.leave() }

func (n *Node) withdraw() error {
	if n.stop == nil {
		return nil
	}
	n.Rest()
	n.stop()
	n.background.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), lease/2)
	defer cancel()
	if _, err := n.db.writes.ExecContext(ctx, "DELETE FROM nodes WHERE id = $1", n.ID); err != nil {
		return err
	}
	return n.sweep(ctx)
}

// beat moves the leases' clock on, by little more than one heartbeat at most, and renews this node's lease.
func (n *Node) beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, lease/2)
	defer cancel()
	_, err := n.db.writes.ExecContext(ctx, `WITH moved AS (
			UPDATE lease_clock SET seconds = seconds + least(greatest(extract(epoch FROM now() - moved_at), 0), $3), moved_at = now() RETURNING seconds
		) INSERT INTO nodes (id, lease_end, seen_at) SELECT $1, seconds + $2, now() FROM moved
		ON CONFLICT (id) DO UPDATE SET lease_end = excluded.lease_end, seen_at = excluded.seen_at`, n.ID, lease.Seconds(), 1.25*heartbeat.Seconds())
	return err
}

// remind wakes the runs that this node holds, which no sweep looks at. It may have taken one in a write whose answer was lost.
func (n *Node) remind(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	held, _ := listAll(ctx, n.db, scanValue[string], "SELECT id FROM runs WHERE wake_at <> 0 AND wake_at <= $1 AND holder = $2", micros(time.Now()), n.ID) // else next time
	for _, id := range held {
		n.participant.Advance(id)
	}
}

// living is a condition on a row of nodes.
const living = "lease_end > (SELECT seconds FROM lease_clock)"

// Alive reports whether a node has had a heartbeat within its lease.
func (n *Node) Alive(ctx context.Context, id string) (bool, error) {
	return scanValue[bool](n.db.QueryRow(ctx, "SELECT EXISTS (SELECT 1 FROM nodes WHERE id = $1 AND "+living+")", id))
}

// Enqueue has some node advance a run, once tx is committed.
func (n *Node) Enqueue(tx *Tx, runID string) error {
	_, err := n.queue.InsertTx(tx.ctx, tx.inner, advanceJob{runID}, nil)
	return tx.watch(err)
}

func (n *Node) sweep(ctx context.Context) error {
	const most = 5000
	orphans, err := listAll(ctx, n.db, func(row scanner) (river.InsertManyParams, error) {
		id, err := scanValue[string](row)
		return river.InsertManyParams{Args: advanceJob{id}}, err
	}, "SELECT id FROM runs WHERE wake_at <> 0 AND wake_at <= $1 AND holder NOT IN (SELECT id FROM nodes WHERE "+living+") ORDER BY wake_at LIMIT $2", micros(time.Now()), most)
	if err == nil && len(orphans) > 0 {
		_, err = n.queue.InsertMany(ctx, orphans)
	}
	if err == nil {
		_, err = n.db.writes.ExecContext(ctx, "DELETE FROM nodes WHERE NOT "+living+"; DELETE FROM allowances WHERE full_at < now()")
	}
	return err
}
