package agents

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"signoff/store"
)

// Bounds on the journals that are kept in memory while nobody uses them.
const (
	mostIdleJournals = 256
	mostIdleBytes    = 4 << 20
)

// journals holds each journal that is in use, and the most recent others. Past
// those, a waiting run takes no memory.
type journals struct {
	mu   sync.Mutex
	byID map[string]*journal
	// idle maps the id of an unused journal to its size.
	idle      *simplelru.LRU[string, int]
	idleBytes int
	// cards spares a decision on a recent card the query for its run.
	cards *lru.Cache[string, cardPlace]
}

type cardPlace struct{ runID, rootID string }

func newJournals() *journals {
	all := &journals{byID: map[string]*journal{}}
	all.cards, _ = lru.New[string, cardPlace](mostIdleJournals)                  // the size is valid
	all.idle, _ = simplelru.NewLRU(mostIdleJournals, func(id string, size int) { // the size is valid
		if all.idleBytes -= size; all.byID[id].users == 0 {
			delete(all.byID, id)
		}
	})
	return all
}

// pin returns a run's journal, which stays the only one until unpin.
func (e *Engine) pin(runID string) *journal {
	e.journals.mu.Lock()
	defer e.journals.mu.Unlock()
	j := e.journals.byID[runID]
	if j == nil {
		j = &journal{engine: e, id: runID, outdated: true, changed: make(chan struct{}, 1)}
		e.journals.byID[runID] = j
	}
	j.users++
	e.journals.idle.Remove(runID)
	return j
}

func (j *journal) unpin() {
	all := j.engine.journals
	all.mu.Lock()
	defer all.mu.Unlock()
	if j.users--; j.users > 0 {
		return
	}
	last := j.stored.Load()
	if last == nil || last.bytes > mostIdleBytes {
		delete(all.byID, j.id)
		return
	}
	all.idle.Add(j.id, last.bytes)
	for all.idleBytes += last.bytes; all.idleBytes > mostIdleBytes; {
		all.idle.RemoveOldest()
	}
}

// stored is a run as its journal last read or wrote it. It never changes, so readers need no lock.
type stored struct {
	row    store.Run
	events []Event
	bytes  int
	// alone reports that nothing but the journal writes to the run's row.
	alone bool
}

// remember shows readers the run as it is now. It must be what the store holds.
func (j *journal) remember() {
	r := j.run
	j.stored.Store(&stored{row: r.Run, events: r.Events[:len(r.Events):len(r.Events)], bytes: r.bytes, alone: !r.Ended() && !r.hasChildren && j.engine.node == nil})
}

// recall returns what is in memory of a run, or nil. current reports that the store has nothing newer.
func (e *Engine) recall(runID string) (last *stored, current bool) {
	e.journals.mu.Lock()
	j := e.journals.byID[runID]
	e.journals.mu.Unlock()
	if j == nil {
		return nil, false
	}
	writing := j.writing.Load()
	last = j.stored.Load()
	return last, last != nil && last.alone && !writing
}

// runOfCard returns the id of a card's run, and that run's RootID.
func (e *Engine) runOfCard(ctx context.Context, id string) (runID, rootID string, err error) {
	if place, ok := e.journals.cards.Peek(id); ok {
		e.journals.cards.Remove(id)
		return place.runID, place.rootID, nil
	}
	return e.db.RunOfApproval(ctx, id)
}

// row reads a run's row.
func (e *Engine) row(ctx context.Context, id string) (store.Run, error) {
	if last, current := e.recall(id); current {
		return last.row, nil
	}
	row, err := e.db.Run(ctx, id)
	return row, missing(err, "run", id)
}

// replay is Run without the children.
func (e *Engine) replay(ctx context.Context, id string) (*Run, error) {
	row, err := e.row(ctx, id)
	if err != nil {
		return nil, err
	}
	return e.replayRow(ctx, row)
}

func (e *Engine) replayRow(ctx context.Context, row store.Run) (*Run, error) {
	if last, _ := e.recall(row.ID); last != nil && last.row.Epoch == row.Epoch {
		return fold(row, last.events), nil
	}
	rows, err := e.db.Events(ctx, row.ID)
	if err == nil && len(rows) == 0 {
		err = missing(store.ErrNotFound, "run", row.ID)
	}
	if err != nil {
		return nil, err
	}
	events, err := decodeEvents(row.ID, rows)
	if err != nil {
		return nil, err
	}
	return fold(row, events), nil
}
