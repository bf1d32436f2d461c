package agents

import (
	"context"
	"errors"
	"slices"
	"time"

	"signoff/agents/tool"
	"signoff/store"
)

// batch is what has been applied to a run in memory, and is not yet stored. Nobody
// outside sees it, and nothing is done on the strength of it, before it is flushed.
type batch struct {
	events []store.Event
	cards  []*Approval
	// opened holds the cards that began to wait for a person.
	opened  []*Approval
	also    []func(*store.Tx) error
	reindex bool
}

// mostStaged bounds a batch, so that a run of steps that wait for nothing holds up no other.
const mostStaged = 512

// Announcement is news for people who are not looking: a card waits, or a run has failed.
type Announcement struct {
	// Card is nil for a failed run, which has Error.
	Card  *Approval
	Run   store.Run
	Error string
}

// newJournal stages the first event of a run that was drafted.
func (e *Engine) newJournal(run *Run) (*journal, error) {
	j := &journal{engine: e, id: run.ID, run: run}
	definition := run.Definition
	return j, j.stage([]entry{{RunStarted, "", &definition}})
}

// launch stores a drafted run, with whatever else must be in the same transaction, and wakes it.
func (e *Engine) launch(run *Run, also func(*store.Tx) error) (store.Run, error) {
	j, err := e.newJournal(run)
	if err == nil {
		err = j.commit(nil, also)
	}
	if err != nil {
		return store.Run{}, err
	}
	row := run.Run
	e.waker.wake(run.ID)
	return row, nil
}

// stage applies entries to the run. They are stored by the next flush, which comes
// before the run does anything slow, acts or rests.
func (j *journal) stage(entries []entry, also ...func(*store.Tx) error) error {
	r, b, now := j.run, &j.staged, time.Now().Truncate(time.Microsecond)
	for _, each := range entries {
		data, err := tool.Encode(each.change)
		if err != nil {
			j.discard()
			return err
		}
		stored := store.Event{Seq: len(r.Events) + 1, At: now, Type: string(each.kind), Step: each.step, Data: data}
		r.apply(stored, each.change)
		b.events, b.reindex = append(b.events, stored), b.reindex || each.kind == CallsProposed || each.kind == RunStarted
		if card := r.Events[len(r.Events)-1].Card; card != nil && !slices.Contains(b.cards, card) {
			b.cards = append(b.cards, card)
		}
		if each.kind == CardMade || each.kind == CardReached {
			b.opened = append(b.opened, r.Events[len(r.Events)-1].Card)
		}
	}
	b.also = append(b.also, also...)
	j.signal()
	if len(b.events) >= mostStaged {
		return j.flush()
	}
	return nil
}

// commit is stage and flush.
func (j *journal) commit(entries []entry, also ...func(*store.Tx) error) error {
	if err := j.stage(entries, also...); err != nil {
		return err
	}
	return j.flush()
}

// discard forgets what is staged. The run is then ahead of the store, and is read again.
func (j *journal) discard() { j.staged, j.outdated, j.checkedFor = batch{}, true, nil }

// flush stores what is staged. Subscribers hear of it afterwards.
func (j *journal) flush() error {
	if j.staged.events == nil && j.staged.also == nil {
		return nil
	}
	statusBefore := j.run.Status
	w, err := j.pending()
	if err == nil {
		// A cancelled request must not keep a result from the journal.
		err = j.engine.db.Write(context.Background(), w.apply)
	}
	if err != nil {
		j.discard()
		return err
	}
	r, e := j.run, j.engine
	e.Publish(r.topics()...)
	if r.Status != statusBefore || r.Ended() || r.hasChildren {
		e.Publish(TopicRuns)
	}
	if len(w.cards) > 0 {
		e.Publish(TopicApprovals)
	}
	if r.WakeAt.After(r.CreatedAt) && r.Parked == "" {
		e.waker.wakeAt(r.WakeAt)
	}
	return nil
}

// topics are those of the run and of all that show it.
func (r *Run) topics() []string {
	topics := []string{TopicChanged(r.ID), TopicChanged(r.rootThread())}
	for _, id := range r.Definition.Above.Runs {
		topics = append(topics, TopicChanged(id))
	}
	return topics
}

// write is a batch with the rows that follow from it.
type write struct {
	batch
	run       store.Run
	approvals []store.Approval
	// derived lists the runs whose status depends on a child's, the lowest first.
	derived []string
	text    string
}

// pending takes what is staged.
func (j *journal) pending() (*write, error) {
	r := j.run
	r.updateStatus()
	r.Epoch++
	w := &write{batch: j.staged, run: r.Run}
	j.staged = batch{}
	for _, card := range w.cards {
		data, err := tool.Encode(card)
		if err != nil {
			return nil, err
		}
		w.approvals = append(w.approvals, store.Approval{
			ID: card.ID, RunID: r.ID, RootID: r.RootID, Owner: r.Owner, Private: r.Private, Kind: string(card.Kind),
			Tool: card.Call.Tool, Agent: card.Asker.Agent, Status: string(card.Status), ClosedAt: card.ClosedAt, Card: data,
		})
	}
	if w.derived = slices.Clone(r.Definition.Above.Runs); r.hasChildren {
		w.derived = append(w.derived, r.ID)
	}
	slices.Reverse(w.derived)
	// Indexing stays off the way from an approval to its call.
	if r.ParentID == "" && (w.reindex || r.State() != Running) {
		if text := r.searchText(); text != j.indexed {
			w.text, j.indexed = text, text
		}
	}
	if announce := j.engine.setup.Load().Announce; announce != nil {
		for _, news := range r.news(w.batch) {
			w.also = append(w.also, func(tx *store.Tx) error { return announce(tx, news) })
		}
	}
	return w, nil
}

func (r *Run) news(b batch) (news []Announcement) {
	for _, card := range b.opened {
		if card.Status == CardOpen {
			news = append(news, Announcement{Card: card, Run: r.Run})
		}
	}
	if r.ParentID == "" && r.State() == Failed && slices.ContainsFunc(b.events, func(e store.Event) bool { return EventType(e.Type) == RunEnded }) {
		news = append(news, Announcement{Run: r.Run, Error: r.Error})
	}
	return news
}

func (w *write) apply(tx *store.Tx) error {
	if err := tx.SaveRun(w.run, w.events); err != nil {
		return err
	}
	var errs []error
	for _, row := range w.approvals {
		errs = append(errs, tx.SaveApproval(row))
	}
	if w.text != "" {
		errs = append(errs, tx.IndexRun(w.run.ID, w.text))
	}
	for _, also := range w.also {
		errs = append(errs, also(tx))
	}
	for _, id := range w.derived {
		errs = append(errs, tx.DeriveStatus(id))
	}
	return errors.Join(errs...)
}
