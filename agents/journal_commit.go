package agents

import (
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
	opened                 []*Approval
	also                   []func(*store.Tx) error
	audited, reindex, ends bool
	receipt                *receipt
	// paid lists the keys of Engine.owed that the batch stores.
	paid []string
}

// receipt tells those who wait for a batch how its write went.
type receipt struct {
	done chan struct{}
	err  error
}

func (r *receipt) settle(err error) {
	if r != nil {
		r.err = err
		close(r.done)
	}
}

// longestStaged is how long events wait for others to share their write.
const longestStaged = 5 * time.Millisecond

// mostStaged bounds a batch, so that a run of steps that wait for nothing holds up no other.
const mostStaged = 512

// open stages the first event of a run that was drafted.
func (j *journal) open(run *Run) error {
	const usualEvents = 16
	j.run, j.outdated, run.Events = run, false, make([]Event, 0, usualEvents)
	return j.stage([]entry{{RunStarted, "", new(run.Definition)}})
}

// launch stores a drafted run, with whatever else must be in the same transaction, and wakes it.
// That may refuse the run, unless the run opens a thread.
func (e *Engine) launch(run *Run, also func(*store.Tx) error) (store.Run, error) {
	row := run.Run
	row.Status = string(Queued)
	j := e.pin(run.ID)
	defer j.unpin()
	if err := j.open(run); err != nil { // nobody else knows the id yet
		return store.Run{}, err
	}
	return row, e.withJournal(e.acting, run.ID, func(j *journal) error {
		if also != nil {
			j.staged.also = append(j.staged.also, also)
		}
		if also == nil || run.opening != nil {
			j.handOver()
			return nil
		}
		err := j.flush() // nothing begins before it
		if err == nil {
			e.waker.wake(run.ID)
		}
		return err
	})
}

// handOver wakes the run, and lets what is staged share a write with what the executor
// does first. withJournal still returns only once it is stored.
func (j *journal) handOver() {
	if j.staged.receipt == nil {
		j.staged.receipt = &receipt{done: make(chan struct{})}
	}
	j.flushSoon()
	if e := j.engine; e.node == nil || e.waker.load() < busyNode || e.waker.advancing(j.id) {
		e.waker.wake(j.id)
	}
}

func (j *journal) flushSoon() {
	if j.flusher == nil && !j.staged.empty() {
		j.flusher = time.AfterFunc(longestStaged, func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			_ = j.flush() // whoever staged it finds it discarded
		})
	}
}

func (b *batch) empty() bool { return b.events == nil && b.also == nil && b.receipt == nil }

// take empties what is staged.
func (j *journal) take() batch {
	if j.flusher != nil {
		j.flusher.Stop()
	}
	taken := j.staged
	j.staged, j.flusher = batch{}, nil
	return taken
}

// stage applies entries to the run. They are stored by the next flush, which comes
// before the run acts or rests, and otherwise within longestStaged.
func (j *journal) stage(entries []entry, also ...func(*store.Tx) error) error {
	r, b, now := j.run, &j.staged, time.Now().Truncate(time.Microsecond)
	for _, each := range entries {
		data, err := tool.Encode(each.change)
		if err != nil {
			j.discard(err)
			return err
		}
		row := store.Event{Seq: len(r.Events) + 1, At: now, Type: string(each.kind), Step: each.step, Data: data}
		r.apply(eventOf(row, each.change))
		b.events, b.reindex = append(b.events, row), b.reindex || each.kind == CallsProposed || each.kind == RunStarted
		if card := r.Events[len(r.Events)-1].Card; card != nil && !slices.Contains(b.cards, card) {
			b.cards = append(b.cards, card)
		}
		b.audited = b.audited || each.audited()
		b.ends = b.ends || each.kind == RunEnded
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
func (j *journal) discard(cause error) {
	j.take().receipt.settle(cause)
	j.stored.Store(nil)
	j.outdated, j.checkedFor, j.discardCause = true, nil, cause
	j.discards++
	j.engine.hub.publish([]string{TopicChanged(j.id)}) // the write may have gone through after all
}

// flush stores what is staged. Subscribers hear of it afterwards.
func (j *journal) flush() error {
	if j.staged.empty() {
		return nil
	}
	statusBefore := j.run.Status
	j.writing.Store(true)
	w, err := j.pending()
	if err == nil {
		err = w.store(j.engine.db)
	}
	if err != nil {
		j.discard(err)
	} else {
		j.remember()
	}
	j.writing.Store(false)
	if w.receipt.settle(err); err != nil {
		return err
	}
	r, e := j.run, j.engine
	for _, key := range w.paid {
		e.owed.Delete(key)
	}
	for _, card := range w.opened {
		e.journals.cards.Add(card.ID, cardPlace{r.ID, r.RootID})
	}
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
