// Package retention deletes old runs and threads, keeps their audit, and gives the disk back.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"signoff/agents"
	"signoff/agents/audit"
	"signoff/store"
)

const (
	// unitsAtOnce keeps each write short, since people's decisions queue behind it.
	unitsAtOnce = 10
	pruneEvery  = time.Hour
)

// Pruner needs DB and Engine.
type Pruner struct {
	DB     *store.DB
	Engine *agents.Engine
	// ForgetCall is optional. It deletes what an app stored under the key of a call that is being pruned.
	ForgetCall func(tx *store.Tx, key string) error
}

// Run prunes at once, each hour, and when keep changes, until ctx ends. While keep gives 0 nothing is deleted.
func (p Pruner) Run(ctx context.Context, keep func() time.Duration) {
	changes := p.Engine.Subscribe(agents.TopicSetup)
	defer changes.Close()
	tick := time.NewTicker(pruneEvery)
	defer tick.Stop()
	for last := time.Duration(0); ; {
		if now := keep(); now != last {
			if last = now; now > 0 {
				p.pruneAndTell(ctx, time.Now().Add(-now))
			}
		}
		select {
		case <-tick.C:
			last = 0
		case <-changes.Ready:
		case <-ctx.Done():
			return
		}
	}
}

func (p Pruner) pruneAndTell(ctx context.Context, cutoff time.Time) {
	switch runs, err := p.Prune(ctx, cutoff); {
	case err != nil && ctx.Err() == nil:
		slog.Error("pruning stopped, and will be tried again within the hour", "runs", runs, "error", err)
	case runs > 0:
		slog.Info("old runs were pruned", "runs", runs)
	}
}

// Prune deletes what has not been used since cutoff, and counts the runs that went.
func (p Pruner) Prune(ctx context.Context, cutoff time.Time) (runs int, err error) {
	found := false
	for _, kind := range []store.Unit{store.ThreadUnit, store.TreeUnit} {
		for after := ""; ; {
			ids, err := p.DB.Expired(ctx, kind, cutoff, after, unitsAtOnce)
			if err != nil {
				return runs, err
			}
			if len(ids) == 0 {
				break
			}
			gone, err := p.pruneBatch(ctx, kind, ids, cutoff)
			if err != nil {
				return runs, err
			}
			for _, u := range gone {
				runs, found = runs+u.runs, true
				p.Engine.Publish(agents.TopicRuns, agents.TopicThreads, agents.TopicChanged(u.id), agents.TopicTurns(u.id))
			}
			after = ids[len(ids)-1]
		}
	}
	if !found {
		return 0, nil
	}
	return runs, p.DB.Shrink(ctx)
}

// unit is a thread or a tree of runs, as it was read.
type unit struct {
	id     string
	runs   int
	epochs int64
	// also holds the writes that go with its deletion.
	also []func(*store.Tx) error
}

func (p Pruner) pruneBatch(ctx context.Context, kind store.Unit, ids []string, cutoff time.Time) (gone []unit, err error) {
	var units []unit
	for _, id := range ids {
		switch u, err := p.read(ctx, kind, id); {
		case err == nil:
			units = append(units, u)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !errors.Is(err, store.ErrNotFound):
			slog.Warn("a run or thread cannot be read, and so is not pruned", "id", id, "error", err)
		}
	}
	err = p.DB.Write(ctx, func(tx *store.Tx) error {
		for _, u := range units {
			err := tx.Prune(kind, u.id, u.epochs, cutoff)
			if errors.Is(err, store.ErrConflict) {
				continue
			}
			for _, also := range u.also {
				err = errors.Join(err, also(tx))
			}
			if err != nil {
				return err
			}
			gone = append(gone, u)
		}
		return nil
	})
	return gone, err
}

func (p Pruner) read(ctx context.Context, kind store.Unit, id string) (unit, error) {
	ids, err := p.DB.RunsOf(ctx, kind, id)
	u := unit{id: id, runs: len(ids)}
	for _, runID := range ids {
		run, err := p.Engine.Run(ctx, runID)
		if err != nil {
			return u, err
		}
		u.epochs += run.Epoch
		row, entries := run.Run, audit.Of(run)
		if len(entries) == 0 {
			continue
		}
		record, err := audit.Record(entries)
		if err != nil {
			return u, err
		}
		u.also = append(u.also, func(tx *store.Tx) error { return tx.InsertAuditRecord(row, record) })
		for _, entry := range entries {
			if key := agents.CallKey(runID, entry.Step); p.ForgetCall != nil {
				u.also = append(u.also, func(tx *store.Tx) error { return p.ForgetCall(tx, key) })
			}
		}
	}
	return u, err
}
