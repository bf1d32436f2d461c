package store

import (
	"context"
	"errors"
)

// Claim ties a key to the one run that answers for it: an idempotency key, a
// schedule's tick, or the undo of a step. It goes when its run does.
type Claim struct {
	Key, RunID string
	// Value tells a repeated request from another one under the same key.
	Value string
	// Undoes is the run whose step is taken back, if the claim is an undo's.
	Undoes string
}

// ErrClaimed means that a key belongs to another run.
var ErrClaimed = errors.New("the key is claimed")

// InsertClaim takes a key that is free, or that the run named by previous holds.
func (tx *Tx) InsertClaim(c Claim, previous string) error {
	return tx.changeOne(ErrClaimed, "INSERT INTO claims (name, run_id, value, undoes) VALUES ($1, $2, $3, $4)"+
		" ON CONFLICT (name) DO UPDATE SET run_id = $2, value = $3, undoes = $4 WHERE claims.run_id = $5", c.Key, c.RunID, c.Value, c.Undoes, previous)
}

// Claim returns the claim on a key.
func (db *DB) Claim(ctx context.Context, key string) (c Claim, err error) {
	err = db.QueryRow(ctx, "SELECT name, run_id, value, undoes FROM claims WHERE name = $1", key).Scan(&c.Key, &c.RunID, &c.Value, &c.Undoes)
	return orNotFound(c, err)
}

// UndosInThread lists the runs that undo steps of a thread's turns, or of their child runs, oldest first.
func (db *DB) UndosInThread(ctx context.Context, threadID string) ([]Run, error) {
	return db.undos(ctx, Unit{roots: ThreadUnit.roots + " AND turn <> 0"}, threadID)
}

// UndosInTree lists the runs that undo steps of a root run, or of the runs under it, oldest first.
func (db *DB) UndosInTree(ctx context.Context, rootID string) ([]Run, error) {
	return db.undos(ctx, TreeUnit, rootID)
}

func (db *DB) undos(ctx context.Context, u Unit, id string) ([]Run, error) {
	claimants := "SELECT run_id FROM claims WHERE undoes <> '' AND undoes IN (" + u.runs() + ")"
	return listAll(ctx, db, scanRun, "SELECT "+runColumns+" FROM runs WHERE id IN ("+claimants+") ORDER BY id", id)
}
