// Package agents is Signoff's engine: runs, the gate that every tool call
// passes, approvals, threads and live events.
//
// A run is a journal in the store. Its state is a fold of that journal, what it
// does next is a function of that state, and so a restart is nothing special.
package agents

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"signoff/store"
)

// Engine advances runs. It is safe for concurrent use.
type Engine struct {
	db        *store.DB
	setup     atomic.Pointer[setup]
	hub       hub
	journals  *journals
	waker     *waker
	models    modelState
	modelLoad modelLoad
	// node and relay are nil unless the database is shared.
	node  *store.Node
	relay *relay
	// owed maps an attempt at a step to the stepEnded of its effect, until that is stored.
	owed    sync.Map
	started atomic.Bool
	// streams maps a run's id to the *stream that its model is writing.
	streams sync.Map

	// working ends when the engine stops taking up work, and acting when it
	// stops waiting for the tool calls under way.
	working, acting         context.Context
	stopWorking, stopActing context.CancelFunc
	background              sync.WaitGroup
	// enlisting keeps background from growing once Shutdown waits for it.
	enlisting sync.Mutex
}

// New returns an engine on db. Call Configure, then Start.
func New(db *store.DB) *Engine {
	e := &Engine{db: db, journals: newJournals()}
	e.setup.Store(&setup{})
	e.acting, e.stopActing = context.WithCancel(context.Background())
	e.working, e.stopWorking = context.WithCancel(e.acting)
	e.waker = newWaker(e.working, db, e.advance)
	if db.Shared() {
		e.relay = &relay{engine: e, ready: make(chan struct{}, 1), topics: map[string]bool{}}
		e.node = db.NewNode(e.relay)
	}
	return e
}

// Start takes up the runs that were under way when the last engine stopped, and
// loads the default model in the background.
func (e *Engine) Start(ctx context.Context) error {
	if e.node != nil {
		e.background.Go(func() { e.relay.send(e.acting) })
		if err := e.node.Join(ctx); err != nil {
			return fmt.Errorf("join the other nodes: %w", err)
		}
	}
	e.started.Store(true)
	if err := cmp.Or(e.waker.start(ctx), e.wakeParked(ctx)); err != nil {
		return fmt.Errorf("resume runs: %w", err)
	}
	e.background.Go(e.preload)
	return nil
}

// enlist has Shutdown wait for the caller's background.Done. It reports false if it is too late for that.
func (e *Engine) enlist() bool {
	e.enlisting.Lock()
	defer e.enlisting.Unlock()
	if e.acting.Err() != nil {
		return false
	}
	e.background.Add(1)
	return true
}

// inBackground starts work that Shutdown waits for, so it must end with working or acting. After Shutdown it starts none, and reports false.
func (e *Engine) inBackground(work func()) bool {
	if !e.enlist() {
		return false
	}
	go func() {
		defer e.background.Done()
		work()
	}()
	return true
}

// Draining reports whether Shutdown has begun.
func (e *Engine) Draining() bool { return e.working.Err() != nil }

// Shutdown starts no more work, and waits for the tool calls under way until ctx
// ends. Model requests are dropped at once, since the next engine repeats them.
func (e *Engine) Shutdown(ctx context.Context) {
	e.stopWorking()
	defer context.AfterFunc(ctx, e.stopActing)()
	if e.node != nil {
		e.background.Go(e.node.Rest)
	}
	e.waker.wait()
	e.enlisting.Lock()
	e.stopActing()
	e.enlisting.Unlock()
	e.background.Wait()
	if e.node == nil {
		return
	}
	if err := e.node.Leave(); err != nil {
		slog.Warn("the other nodes will take this one's runs once its lease has ended", "error", err)
	}
}
