package agents

import (
	"context"
	"time"

	"signoff/store"
)

// tally is what an ended run adds to the history's chart. A child adds only its waiting.
func (r *Run) tally() store.Tally {
	t := store.Tally{At: r.EndedAt}
	if r.ParentID == "" {
		t.Runs = 1
		if r.State() == Failed || r.Result == ResultIncomplete {
			t.Failed = 1
		}
	}
	var counted time.Time // cards that are open together count once
	for _, card := range r.Approvals {
		if from := latest(card.CreatedAt, counted); card.ClosedAt.After(from) {
			t.Waited, counted = t.Waited+card.ClosedAt.Sub(from), card.ClosedAt
		}
	}
	return t
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Days gives a tally for each of the last days in the server's time zone, today last.
func (e *Engine) Days(ctx context.Context, count int) ([]store.Tally, error) {
	year, month, today := time.Now().Date()
	days := make([]store.Tally, count)
	for i := range days {
		days[i].At = time.Date(year, month, today-count+1+i, 0, 0, 0, 0, time.Local)
	}
	tallies, err := e.db.Tallies(ctx, days[0].At)
	day := 0
	for _, t := range tallies {
		for day+1 < count && !t.At.Before(days[day+1].At) {
			day++
		}
		days[day].Runs, days[day].Failed, days[day].Waited = days[day].Runs+t.Runs, days[day].Failed+t.Failed, days[day].Waited+t.Waited
	}
	return days, err
}
