package audit

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"signoff/agents"
	"signoff/store"
)

// Log reads the audit of all runs.
type Log struct {
	DB     *store.DB
	Engine *agents.Engine
}

// Period keeps the calls that were under way at some time from From and before Until. A zero time sets no bound.
type Period struct{ From, Until time.Time }

func (p Period) holds(e Entry) bool {
	return !e.LastAt.Before(p.From) && (p.Until.IsZero() || e.At.Before(p.Until))
}

// Entries yields the audit, the newest run first, from the entry below the id after if that is set.
// It holds one run in memory, and no database connection between two.
func (l Log) Entries(ctx context.Context, period Period, after string) iter.Seq2[Entry, error] {
	return l.walk(ctx, period, after, false, l.read)
}

// List is one page of Entries.
func (l Log) List(ctx context.Context, period Period, page store.Page) (store.List[Entry], error) {
	list := store.List[Entry]{Items: []Entry{}}
	if runID, _, _ := strings.Cut(page.After, "."); page.After != "" && !store.IsID(runID) {
		return list, store.ErrBadCursor
	}
	for entry, err := range l.Entries(ctx, period, page.After) {
		if err != nil {
			return list, err
		}
		if len(list.Items) == page.Size() {
			list.Next = list.Items[len(list.Items)-1].ID
			break
		}
		list.Items = append(list.Items, entry)
	}
	return list, nil
}

func (l Log) walk(ctx context.Context, period Period, after string, allRuns bool, read func(context.Context, string) ([]Entry, error)) iter.Seq2[Entry, error] {
	const runsAtOnce = 100
	return func(yield func(Entry, error) bool) {
		// An entry's id sorts just above its run's, so the first query includes that run.
		for before := after; ; {
			ids, err := l.DB.AuditedRuns(ctx, period.From, period.Until, before, allRuns, runsAtOnce)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, before = range ids {
				entries, err := read(ctx, before)
				if err != nil && !errors.Is(err, store.ErrNotFound) {
					yield(Entry{}, err)
					return
				}
				for _, entry := range slices.Backward(entries) {
					if period.holds(entry) && (after == "" || entry.ID < after) && !yield(entry, nil) {
						return
					}
				}
			}
			if len(ids) < runsAtOnce {
				return
			}
		}
	}
}

// read tries the journal first, so a run that is pruned meanwhile is found in one place or the other.
func (l Log) read(ctx context.Context, runID string) (entries []Entry, err error) {
	run, err := l.Engine.Run(ctx, runID)
	if err == nil {
		return Of(run), nil
	}
	if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	record, err := l.DB.AuditRecord(ctx, runID)
	if err == nil {
		err = json.Unmarshal(record, &entries)
	}
	return entries, err
}
