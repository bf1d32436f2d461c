package agents

import (
	"context"
	"errors"
	"slices"

	"signoff/agents/tool"
	"signoff/store"
)

// write is a batch with the rows that follow from it.
type write struct {
	batch
	run       store.Run
	row       store.EventRow
	approvals []store.Approval
	// derived lists the runs whose status depends on a child's, the lowest first.
	derived []string
	text    string
	tally   store.Tally
}

// pending takes what is staged.
func (j *journal) pending() (*write, error) {
	r := j.run
	r.updateStatus()
	r.Epoch++
	w := &write{batch: j.take(), run: r.Run}
	j.release(w)
	w.row = store.EncodeEvents(w.events, w.audited)
	for _, card := range w.cards {
		data, err := tool.Encode(card)
		if err != nil {
			return w, err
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
	if w.ends {
		w.tally = r.tally()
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
	if r.ParentID == "" && r.State() == Failed && b.ends {
		news = append(news, Announcement{Run: r.Run, Error: r.Error})
	}
	return news
}

// store takes no context: a cancelled request must not keep a result from the journal.
func (w *write) store(db *store.DB) error {
	if w.also == nil {
		return db.WriteRepeatable(context.Background(), w.apply)
	}
	return db.Write(context.Background(), w.apply)
}

func (w *write) apply(tx *store.Tx) error {
	if err := tx.SaveRun(w.run, w.row); err != nil {
		return err
	}
	var errs []error
	for _, row := range w.approvals {
		errs = append(errs, tx.SaveApproval(row))
	}
	if w.text != "" {
		errs = append(errs, tx.IndexRun(w.run.ID, w.text))
	}
	if w.ends {
		errs = append(errs, tx.AddTally(w.tally))
	}
	for _, also := range w.also {
		errs = append(errs, also(tx))
	}
	for _, id := range w.derived {
		errs = append(errs, tx.DeriveStatus(id))
	}
	return errors.Join(errs...)
}

// Announcement is news for people who are not looking: a card waits, or a run has failed.
type Announcement struct {
	// Card is nil for a failed run, which has Error.
	Card  *Approval
	Run   store.Run
	Error string
}

// audited reports whether the audit may have something to say of the event: a card, an effect, or a failure, which a denial is.
func (e entry) audited() bool {
	switch change := e.change.(type) {
	case *stepStarted:
		return !change.ReadOnly
	case *stepEnded:
		return change.Status == Failed
	}
	return e.kind == CardMade
}
