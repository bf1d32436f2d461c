package agents

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"signoff/agents/llm"
	"signoff/agents/tool"
	"signoff/store"
)

// bulletin is what a node tells the others.
type bulletin struct {
	From   string   `json:"from"`
	Topics []string `json:"topics,omitempty"`
	Tokens *delta   `json:"tokens,omitempty"`
}

// delta is the next part of a reply that a model is writing. One with no Exchange ends it.
type delta struct {
	Run      string `json:"run"`
	Exchange int    `json:"exchange,omitempty"`
	// At is how many bytes of text, thinking and draft came before.
	At       int    `json:"at,omitempty"`
	Text     string `json:"text,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	Draft    string `json:"draft,omitempty"`
}

// relay carries topics and tokens between the nodes. It is the node's store.Participant.
type relay struct {
	engine *Engine
	ready  chan struct{}

	mu     sync.Mutex
	topics map[string]bool
	deltas []*delta
}

// largestDelta leaves room for JSON's escapes, which take up to six bytes for one.
const largestDelta = store.MaxBroadcast / 8

// tell queues topics and, if it is not nil, a delta. A nil relay tells nobody.
func (r *relay) tell(topics []string, next *delta) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, topic := range topics {
		if topic != TopicSetup && topic != TopicModels { // each node has its own
			r.topics[topic] = true
		}
	}
	for next != nil {
		part, room := *next, largestDelta
		for _, text := range [][2]*string{{&part.Thinking, &next.Thinking}, {&part.Text, &next.Text}, {&part.Draft, &next.Draft}} {
			head := prefix(*text[1], room)
			*text[0], *text[1] = head, (*text[1])[len(head):]
			room, next.At = room-len(head), next.At+len(head)
		}
		r.deltas = append(r.deltas, &part)
		if next.Text == "" && next.Thinking == "" && next.Draft == "" {
			next = nil
		}
	}
	select {
	case r.ready <- struct{}{}:
	default:
	}
}

func prefix(text string, most int) string {
	if len(text) <= most {
		return text
	}
	for back := 0; back < utf8.UTFMax && most > 0 && !utf8.RuneStart(text[most]); back++ {
		most--
	}
	return text[:most]
}

// send goes on until ctx ends. What gathers during one broadcast shares the next.
func (r *relay) send(ctx context.Context) {
	for open := true; open; {
		select {
		case <-r.ready:
		case <-ctx.Done():
			open = false
		}
		messages, topics := r.take()
		if len(messages) > 0 && r.engine.node.Broadcast(context.WithoutCancel(ctx), messages) != nil && open {
			time.Sleep(firstRetry)
			r.tell(topics, nil)
		}
	}
}

func (r *relay) take() (messages, topics []string) {
	const topicsEach = 50
	r.mu.Lock()
	defer r.mu.Unlock()
	add := func(b bulletin) {
		b.From = r.engine.node.ID
		encoded, _ := tool.Encode(b) // strings and numbers always encode
		if len(encoded) <= store.MaxBroadcast {
			messages = append(messages, string(encoded))
		}
	}
	for _, d := range r.deltas {
		add(bulletin{Tokens: d})
	}
	for topic := range r.topics {
		topics = append(topics, topic)
	}
	for from := 0; from < len(topics); from += topicsEach {
		add(bulletin{Topics: topics[from:min(from+topicsEach, len(topics))]})
	}
	r.deltas = nil
	clear(r.topics)
	return messages, topics
}

func (r *relay) Advance(runID string) { r.engine.waker.wake(runID) }

func (r *relay) Hear(message string) {
	var b bulletin
	if json.Unmarshal([]byte(message), &b) != nil || b.From == r.engine.node.ID {
		return
	}
	if b.Tokens != nil {
		r.mirror(b.Tokens)
	}
	for _, topic := range b.Topics {
		if id, ok := strings.CutPrefix(topic, TopicChanged("")); ok {
			r.poke(id)
		}
	}
	r.engine.hub.publish(b.Topics)
}

func (r *relay) Missed() {
	r.engine.streams.Range(func(id, live any) bool {
		if live.(*stream).mirrored {
			r.engine.streams.Delete(id)
		}
		return true
	})
	for _, id := range r.engine.waker.active() {
		r.poke(id)
	}
	r.engine.hub.publish(r.engine.hub.topics())
}

// poke has a run that this node is advancing look at another node's write, which may be a decision or a stop.
func (r *relay) poke(runID string) {
	e := r.engine
	if !e.waker.advancing(runID) {
		return
	}
	e.inBackground(func() {
		// If this fails, the run's next write finds the change.
		_ = e.withJournal(e.acting, runID, func(j *journal) error {
			if j.run.stopping != nil && !j.stopSeen {
				j.interrupt()
			}
			j.interruptReview()
			j.signal()
			return nil
		})
	})
}

// mirror keeps another node's reply so far. After a gap it shows nothing more until the reply is stored.
func (r *relay) mirror(d *delta) {
	streams := &r.engine.streams
	value, _ := streams.Load(d.Run)
	live, _ := value.(*stream)
	switch {
	case d.Exchange == 0:
		if live != nil && live.mirrored {
			streams.Delete(d.Run)
		}
		return
	case d.At == 0 && (live == nil || live.mirrored):
		live = &stream{exchange: d.Exchange, mirrored: true}
		streams.Store(d.Run, live)
	case live == nil || live.exchange != d.Exchange:
		return
	}
	live.add(d.At, llm.Chunk{Text: d.Text, Thinking: d.Thinking, Draft: d.Draft})
}
