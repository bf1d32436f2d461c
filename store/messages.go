package store

import (
	"context"
	"errors"
	"strconv"
)

// Message is one entry of a thread. A turn is a person's message and all that follows from it.
type Message struct {
	Seq  int
	Turn int
	// RunID is empty for an imported message.
	RunID string
	Role  string
	Text  string
	// Detail is the rest of the message, as JSON.
	Detail []byte
}

const messageColumns = "seq, turn, run_id, role, text, detail"

func scanMessage(row scanner) (m Message, err error) {
	err = row.Scan(&m.Seq, &m.Turn, &m.RunID, &m.Role, &m.Text, &m.Detail)
	return m, err
}

// AppendMessages adds to the end of a thread, and numbers the messages itself.
func (tx *Tx) AppendMessages(threadID string, messages []Message) error {
	seq, err := scanValue[int](tx.QueryRow("SELECT coalesce(max(seq), 0) FROM messages WHERE thread_id = $1", threadID))
	for _, m := range messages {
		if err != nil {
			break
		}
		seq++
		err = tx.run("INSERT INTO messages (thread_id, "+messageColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7)",
			threadID, seq, m.Turn, m.RunID, m.Role, m.Text, string(m.Detail))
		if err == nil && m.Role != "tool" {
			err = tx.index(searchThreads, threadID, seq, m.Text)
		}
	}
	return err
}

// DropTurns removes a thread's messages from a turn on. The turns' runs stay in
// the history, and are no longer part of any turn.
func (tx *Tx) DropTurns(threadID string, from int) error {
	return errors.Join(
		tx.run("DELETE FROM search_entries WHERE ref = $1 AND part IN (SELECT seq FROM messages WHERE thread_id = $1 AND turn >= $2)", threadID, from),
		tx.run("DELETE FROM messages WHERE thread_id = $1 AND turn >= $2", threadID, from),
		tx.run("UPDATE runs SET turn = 0 WHERE thread_id = $1 AND thread_id <> '' AND turn >= $2 AND ended_at <> 0", threadID, from),
	)
}

// DropReply removes the assistant's words from the end of a thread. Calls stay,
// since their results follow them.
func (tx *Tx) DropReply(threadID string) error {
	const kept = "(SELECT max(seq) FROM messages WHERE thread_id = $1 AND role <> 'assistant')"
	return errors.Join(
		tx.run("DELETE FROM search_entries WHERE ref = $1 AND part > "+kept, threadID),
		tx.run("DELETE FROM messages WHERE thread_id = $1 AND seq > "+kept, threadID),
	)
}

const lastTurnQuery = "SELECT coalesce(max(turn), 0) FROM messages WHERE thread_id = $1"

// ExpectLastTurn returns ErrConflict unless turn is still the thread's last.
func (tx *Tx) ExpectLastTurn(threadID string, turn int) error {
	last, err := scanValue[int](tx.QueryRow(lastTurnQuery, threadID))
	if err == nil && last != turn {
		return ErrConflict
	}
	return err
}

// LastTurn is the number of a thread's last turn, or 0 if it has none.
func (db *DB) LastTurn(ctx context.Context, threadID string) (int, error) {
	return scanValue[int](db.QueryRow(ctx, lastTurnQuery, threadID))
}

// TurnMessages returns the messages of a thread's turns from first to last, oldest first.
func (db *DB) TurnMessages(ctx context.Context, threadID string, first, last int) ([]Message, error) {
	return listAll(ctx, db, scanMessage, "SELECT "+messageColumns+" FROM messages WHERE thread_id = $1 AND turn BETWEEN $2 AND $3 ORDER BY turn, seq", threadID, first, last)
}

// Messages lists what the person and the agent said in a thread, oldest first.
func (db *DB) Messages(ctx context.Context, threadID string, page Page) (List[Message], error) {
	w := where{clauses: []string{"role <> 'tool'", "text <> ''"}}
	w.and("thread_id = ?", threadID)
	if page.After != "" {
		after, err := strconv.Atoi(page.After)
		if err != nil {
			return List[Message]{}, ErrBadCursor
		}
		w.and("seq > ?", after)
	}
	return listPage(ctx, db, "SELECT "+messageColumns+" FROM messages", w, "seq", page, scanMessage, func(m Message) string { return strconv.Itoa(m.Seq) })
}
