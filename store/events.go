package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Event is one entry of a run's journal, numbered from 1 within the run.
type Event struct {
	Seq int
	At  time.Time
	// Type needs no escaping in JSON.
	Type string
	Step string
	// Data is JSON, and comes back byte for byte.
	Data []byte
}

// The events of one write share a row, as a JSON list: a row costs far more than its bytes.
type storedEvent struct {
	At   int64           `json:"at"`
	Type string          `json:"type"`
	Step string          `json:"step"`
	Data json.RawMessage `json:"data"`
}

// EncodeEvents makes the row for events whose numbers follow each other. Call it outside
// the write, which others wait for.
// audited marks events that hold a card, an effect or a refusal.
func EncodeEvents(events []Event, audited bool) EventRow {
	if len(events) == 0 {
		return EventRow{}
	}
	const overhead = 72
	size := 0
	for _, e := range events {
		size += len(e.Data) + len(e.Step) + overhead
	}
	var list strings.Builder
	list.Grow(size)
	before := "["
	for _, e := range events {
		step, _ := json.Marshal(e.Step) // a string always encodes
		fmt.Fprintf(&list, `%s{"at":%d,"type":"%s","step":%s,"data":`, before, micros(e.At), e.Type, step)
		list.Write(e.Data)
		before = "},"
	}
	list.WriteString("}]")
	return EventRow{first: events[0].Seq, list: list.String(), audited: audited}
}

// EventRow is events that are ready to be stored. Its zero value has none.
type EventRow struct {
	first   int
	list    string
	audited bool
}

func (tx *Tx) appendEvents(runID string, row EventRow) error {
	if row.first == 0 {
		return nil
	}
	return tx.run("INSERT INTO events (run_id, seq, audited, list) VALUES ($1, $2, $3, $4)", runID, row.first, row.audited, row.list)
}

// Events returns a run's journal, oldest first.
func (db *DB) Events(ctx context.Context, runID string) (events []Event, err error) {
	lists, err := listAll(ctx, db, scanValue[[]byte], "SELECT list FROM events WHERE run_id = $1 ORDER BY seq", runID)
	for _, list := range lists {
		var stored []storedEvent
		if err := json.Unmarshal(list, &stored); err != nil {
			return nil, fmt.Errorf("read the journal of run %s: %w", runID, err)
		}
		for _, e := range stored {
			events = append(events, Event{Seq: len(events) + 1, At: time.UnixMicro(e.At), Type: e.Type, Step: e.Step, Data: e.Data})
		}
	}
	return events, err
}
