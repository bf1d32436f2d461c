package agents

import (
	"context"
	"time"

	"signoff/store"
)

// On a shared database a run that has work is held by one node. Taking and giving up
// a run are writes like any other, so a node that has lost it can store nothing more,
// and begins no call, since each is stored first.

// busyNode is how many runs a node advances before it leaves new work to the queue.
const busyNode = 256

// slowWrite is well under the time in which a node can lose its runs.
const slowWrite = 2 * time.Second

// hold reports whether this node may advance the run. If it is free, or its holder is dead, it is taken:
// with the write of what is staged, or else now, so that two nodes do not both ask the model.
func (j *journal) hold() (bool, error) {
	node, r := j.engine.node, j.run
	if node == nil || r.Holder == node.ID {
		return true, nil
	}
	if r.Holder != "" {
		if alive, err := node.Alive(j.engine.acting, r.Holder); alive || err != nil {
			return false, err
		}
	}
	r.Holder, j.resumed = node.ID, j.resumed || r.Holder != ""
	if !j.staged.empty() {
		return true, nil
	}
	err := j.commit(nil, func(*store.Tx) error { return nil })
	return err == nil && !j.lost(), err
}

// flushAndHold is flush before an effect. If the write was slow the node may have been paused in it, and
// a person may since have been asked whether the call happened, so it looks again whose the run is.
func (j *journal) flushAndHold() error {
	began := time.Now().Round(0) // the monotonic clock stops while a machine sleeps
	if err := j.flush(); err != nil || j.engine.node == nil || time.Since(began) < slowWrite {
		return err
	}
	row, err := j.engine.db.Run(j.engine.acting, j.id)
	if err == nil && row.Holder != j.engine.node.ID {
		j.overtaken()
		return store.ErrStale
	}
	return err
}

// catchUp notices what other nodes have written.
func (j *journal) catchUp(ctx context.Context) error {
	if j.engine.node == nil || j.outdated || j.run.Epoch == 0 {
		return nil
	}
	row, err := j.engine.db.Run(ctx, j.id)
	if err == nil && row.Epoch != j.run.Epoch {
		j.overtaken()
	}
	return missing(err, "run", j.id)
}

// overtaken drops what is staged only if there is any, so that work which has stored all of its own goes on.
func (j *journal) overtaken() {
	if j.outdated = true; !j.staged.empty() {
		j.discard(store.ErrStale)
	}
}

// lost reports that the run is not this node's to advance, as after a pause.
func (j *journal) lost() bool { return j.engine.node != nil && j.run.Holder != j.engine.node.ID }

// release gives the run up, takes it or queues it, in the write that is being made.
func (j *journal) release(w *write) {
	node, r := j.engine.node, j.run
	due := r.WakeAt.Equal(r.CreatedAt)
	switch {
	case node == nil:
	case !due && r.Holder == node.ID:
		r.Holder, w.run.Holder = "", ""
	case due && r.Holder == "" && j.engine.hasRoom():
		r.Holder, w.run.Holder = node.ID, node.ID
	case due && r.Holder == "":
		w.also = append(w.also, func(tx *store.Tx) error { return node.Enqueue(tx, w.run.ID) })
	}
}

func (e *Engine) hasRoom() bool {
	return e.started.Load() && !e.Draining() && e.waker.load() < busyNode
}
