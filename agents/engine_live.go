package agents

import (
	"maps"
	"slices"
	"sync"
)

// Topics say what has changed, never how: a subscriber reads the new state.
const (
	TopicRuns      = "runs"
	TopicApprovals = "approvals"
	TopicThreads   = "threads"
	TopicModels    = "models"
	TopicSetup     = "setup"
)

// TopicChanged is published when a run, or the last turn of a thread, has a new event.
func TopicChanged(runOrThreadID string) string { return "changed:" + runOrThreadID }

// TopicTokens is published when a model has written more in a run or thread; see Engine.Partial.
func TopicTokens(runOrThreadID string) string { return "tokens:" + runOrThreadID }

// TopicTurns is published when a thread gains or loses a turn, or is renamed or deleted.
func TopicTurns(threadID string) string { return "turns:" + threadID }

type hub struct {
	mu          sync.RWMutex
	subscribers map[string]map[*Subscription]bool
}

// Subscription gathers the topics that changed. Repeats merge, so a slow reader
// holds up nobody and never falls more than one read behind.
type Subscription struct {
	// Ready receives when Take has something to return.
	Ready <-chan struct{}

	ready   chan struct{}
	hub     *hub
	topics  []string
	mu      sync.Mutex
	changed map[string]bool
}

// Subscribe starts listening. Read the state after it, and no change is missed.
func (e *Engine) Subscribe(topics ...string) *Subscription {
	ready := make(chan struct{}, 1)
	s := &Subscription{Ready: ready, ready: ready, hub: &e.hub, topics: topics, changed: map[string]bool{}}
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	if e.hub.subscribers == nil {
		e.hub.subscribers = map[string]map[*Subscription]bool{}
	}
	for _, topic := range topics {
		if e.hub.subscribers[topic] == nil {
			e.hub.subscribers[topic] = map[*Subscription]bool{}
		}
		e.hub.subscribers[topic][s] = true
	}
	return s
}

// Publish tells subscribers, on every node, of a committed change. Apps may use topics of their own.
func (e *Engine) Publish(topics ...string) {
	e.hub.publish(topics)
	e.relay.tell(topics, nil)
}

func (h *hub) topics() []string {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return slices.Collect(maps.Keys(h.subscribers))
}

func (h *hub) publish(topics []string) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, topic := range topics {
		for s := range h.subscribers[topic] {
			s.mu.Lock()
			s.changed[topic] = true
			s.mu.Unlock()
			select {
			case s.ready <- struct{}{}:
			default:
			}
		}
	}
}

// Take returns the topics published since the last Take.
func (s *Subscription) Take() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.changed
	s.changed = map[string]bool{}
	return changed
}

// Close stops listening.
func (s *Subscription) Close() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	for _, topic := range s.topics {
		delete(s.hub.subscribers[topic], s)
		if len(s.hub.subscribers[topic]) == 0 {
			delete(s.hub.subscribers, topic)
		}
	}
}
