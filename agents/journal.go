package agents

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"signoff/agents/tool"
	"signoff/store"
)

// journal is a run that is being written to. Everyone in this process shares one
// journal for a run, and holds its lock except inside outside. It is dropped with
// its last user, so a waiting run takes no memory.
type journal struct {
	engine *Engine
	id     string
	users  int // guarded by journals.mu

	mu  sync.Mutex
	run *Run
	// outdated is set when a failed write left run ahead of the store.
	outdated bool
	// interrupt cancels what the executor is doing outside the lock.
	interrupt context.CancelFunc
}

type journals struct {
	mu   sync.Mutex
	open map[string]*journal
}

// withJournal runs f with the run's journal locked and up to date.
func (e *Engine) withJournal(ctx context.Context, runID string, f func(*journal) error) error {
	e.journals.mu.Lock()
	j := e.journals.open[runID]
	if j == nil {
		if e.journals.open == nil {
			e.journals.open = map[string]*journal{}
		}
		j = &journal{engine: e, id: runID, outdated: true}
		e.journals.open[runID] = j
	}
	j.users++
	e.journals.mu.Unlock()
	defer func() {
		e.journals.mu.Lock()
		defer e.journals.mu.Unlock()
		if j.users--; j.users == 0 {
			delete(e.journals.open, runID)
		}
	}()

	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.refresh(ctx); err != nil {
		return err
	}
	return f(j)
}

func (j *journal) refresh(ctx context.Context) error {
	if !j.outdated {
		return nil
	}
	run, err := j.engine.Run(ctx, j.id)
	if err == nil {
		j.run, j.outdated = run, false
	}
	return err
}

// outside runs slow work without the lock, so that decisions and cancelling stay
// quick. Whatever was read from the run before it has to be checked afterwards.
func (j *journal) outside(parent context.Context, work func(ctx context.Context)) error {
	ctx, cancel := context.WithCancel(parent)
	j.interrupt = cancel
	j.mu.Unlock()
	func() {
		defer j.mu.Lock()
		defer cancel()
		work(ctx)
	}()
	j.interrupt = nil
	return j.refresh(context.WithoutCancel(parent))
}

// undisturbed reports whether work begun on a step at its change number seq is still wanted.
func (j *journal) undisturbed(stepID string, seq int) bool {
	return j.run.Step(stepID).lastChange == seq && j.run.stopping == "" && j.engine.working.Err() == nil
}

// commit appends to the journal, with whatever else must be in the same transaction.
// The run's row and its cards' rows follow from the events. Subscribers hear of it afterwards.
func (j *journal) commit(entries []entry, also ...func(*store.Tx) error) error {
	r, statusBefore := j.run, j.run.Status
	j.outdated = true
	events := make([]store.Event, len(entries))
	var cards []*Approval
	now := time.Now().Truncate(time.Microsecond)
	for i, each := range entries {
		data, err := tool.Encode(each.change)
		if err != nil {
			return err
		}
		events[i] = store.Event{Seq: len(r.Events) + 1, At: now, Type: string(each.kind), Step: each.step, Data: data}
		r.apply(events[i], each.change)
		if card := r.Events[len(r.Events)-1].Card; card != nil && !slices.Contains(cards, card) {
			cards = append(cards, card)
		}
	}
	r.updateStatus()
	r.Epoch++
	rows, err := r.approvalRows(cards)
	if err != nil {
		return err
	}
	statusChanged := r.Status != statusBefore
	// Indexing stays off the way from an approval to its call.
	reindex := r.State() != Running || slices.ContainsFunc(entries, func(each entry) bool { return each.kind == CallsProposed })
	// A cancelled request must not keep a result from the journal.
	err = j.engine.db.Write(context.Background(), func(tx *store.Tx) error {
		if err := tx.SaveRun(r.Run, events); err != nil {
			return err
		}
		var errs []error
		for _, row := range rows {
			errs = append(errs, tx.SaveApproval(row))
		}
		if reindex {
			errs = append(errs, tx.IndexRun(r.ID, r.searchText()))
		}
		for _, write := range also {
			errs = append(errs, write(tx))
		}
		return errors.Join(errs...)
	})
	if err != nil {
		return err
	}
	j.outdated = false
	j.publish(statusChanged, len(cards) > 0)
	return nil
}

// record is commit for work that runs outside the lock.
func (j *journal) record(each entry, also ...func(*store.Tx) error) (seq int, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.refresh(context.Background()); err != nil {
		return 0, err
	}
	err = j.commit([]entry{each}, also...)
	return len(j.run.Events), err
}

func (j *journal) publish(statusChanged, cardsChanged bool) {
	j.engine.Publish(TopicChanged(j.id), TopicChanged(j.run.ThreadID))
	if statusChanged {
		j.engine.Publish(TopicRuns)
	}
	if cardsChanged {
		j.engine.Publish(TopicApprovals)
	}
}

func (r *Run) approvalRows(cards []*Approval) ([]store.Approval, error) {
	rows := make([]store.Approval, len(cards))
	for i, card := range cards {
		data, err := tool.Encode(card)
		if err != nil {
			return nil, err
		}
		rows[i] = store.Approval{
			ID: card.ID, RunID: r.ID, RootID: r.RootID, Owner: r.Owner, Private: r.Private, Kind: string(card.Kind), Tool: card.Call.Tool, Agent: card.Asker.Agent,
			Status: string(card.Status), ClosedAt: card.ClosedAt, Card: data,
		}
	}
	return rows, nil
}
