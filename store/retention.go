package store

import (
	"context"
	"errors"
	"time"
)

// Unit is a kind of record that retention deletes whole, with all of its runs.
type Unit struct {
	// expired selects ids above $2, of those last used before $1, at most $3.
	expired string
	// roots selects the root runs of the one whose id is $1.
	roots string
}

// The units. A thread keeps all of its runs while it is in use, since its page is made of them.
var (
	ThreadUnit = Unit{
		expired: "SELECT id FROM threads WHERE updated_at < $1 AND id > $2 ORDER BY id LIMIT $3",
		roots:   "SELECT id FROM runs WHERE thread_id = $1 AND thread_id <> ''",
	}
	// TreeUnit is a run outside any thread, with its children.
	TreeUnit = Unit{
		expired: "SELECT id FROM runs WHERE parent_id = '' AND thread_id = '' AND ended_at <> 0 AND ended_at < $1 AND id > $2 ORDER BY id LIMIT $3",
		roots:   "SELECT id FROM runs WHERE id = $1",
	}
)

func (u Unit) runs() string {
	return u.roots + " UNION ALL SELECT id FROM runs WHERE root_id <> '' AND root_id IN (" + u.roots + ")"
}

// Expired lists the ids above after of the units that look unused since cutoff. Prune has the last word.
func (db *DB) Expired(ctx context.Context, u Unit, cutoff time.Time, after string, limit int) ([]string, error) {
	return listAll(ctx, db, scanValue[string], u.expired, micros(cutoff), after, limit)
}

// RunsOf lists the ids of a unit's runs, children included.
func (db *DB) RunsOf(ctx context.Context, u Unit, id string) ([]string, error) {
	return listAll(ctx, db, scanValue[string], u.runs(), id)
}

// Prune deletes a unit whose runs' epochs add up to epochs, which shows that nothing was
// written since they were read. It returns ErrConflict, and changes nothing, if the unit:
//   - has changed, or was used after cutoff, or has a run that is open or has yet to tell its parent;
//   - is being undone, since the undo reads it;
//   - is the undo of a run that is still there, since its claim stops a second undo.
func (tx *Tx) Prune(u Unit, id string, epochs int64, cutoff time.Time) error {
	runs := "(" + u.runs() + ")"
	needed, err := scanValue[bool](tx.QueryRow(`SELECT (SELECT coalesce(sum(epoch), 0) FROM runs WHERE id IN `+runs+`) <> $2
		OR EXISTS (SELECT 1 FROM threads WHERE id = $1 AND updated_at >= $3)
		OR EXISTS (SELECT 1 FROM runs WHERE id IN `+runs+` AND (ended_at = 0 OR ended_at >= $3 OR wake_at <> 0))
		OR EXISTS (SELECT 1 FROM claims JOIN runs undoing ON undoing.id = claims.run_id
			WHERE claims.undoes <> '' AND undoing.ended_at = 0 AND claims.undoes IN `+runs+`)
		OR EXISTS (SELECT 1 FROM claims JOIN runs undone ON undone.id = claims.undoes WHERE claims.run_id IN `+runs+`)`, id, epochs, micros(cutoff)))
	if err != nil {
		return err
	}
	if needed {
		return ErrConflict
	}
	// Events, cards, claims, messages, files and grants go with the rows that they refer to.
	return errors.Join(
		tx.run("DELETE FROM search_entries WHERE ref = $1 OR ref IN "+runs, id),
		tx.run("DELETE FROM prompt_parts WHERE scope = $1", id),
		tx.run("DELETE FROM runs WHERE id IN "+runs, id),
		tx.run("DELETE FROM threads WHERE id = $1", id),
	)
}
