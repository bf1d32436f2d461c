package agents

import (
	"strings"
	"sync"

	"signoff/agents/llm"
	"signoff/agents/plan"
)

// Partial is a reply that a model is still writing. It exists only in memory.
type Partial struct {
	// Exchange is the Seq of the exchange that it will complete.
	Exchange       int
	Text, Thinking string
	// Draft is the calls so far; see Engine.Sketch.
	Draft string
}

type stream struct {
	exchange int
	// mirrored marks another node's.
	mirrored              bool
	mu                    sync.Mutex
	text, thinking, draft strings.Builder
}

// add appends a chunk if the stream has at bytes, and so lacks none before it. It returns the stream's size.
func (s *stream) add(at int, chunk llm.Chunk) (size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text.Len()+s.thinking.Len()+s.draft.Len() == at {
		s.text.WriteString(chunk.Text)
		s.thinking.WriteString(chunk.Thinking)
		s.draft.WriteString(chunk.Draft)
	}
	return s.text.Len() + s.thinking.Len() + s.draft.Len()
}

// Partial returns what a run's model has written so far, or the zero Partial.
func (e *Engine) Partial(runID string) Partial {
	value, _ := e.streams.Load(runID)
	s, ok := value.(*stream)
	if !ok {
		return Partial{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return Partial{Exchange: s.exchange, Text: s.text.String(), Thinking: s.thinking.String(), Draft: s.draft.String()}
}

// Sketch has a sentence for each call that a model has begun to write. It reads
// only the start of a long reply, so showing one as it grows costs linear time.
func (e *Engine) Sketch(partial Partial) []string {
	const longest = 16 << 10
	text := partial.Draft
	if text == "" {
		text = partial.Text
	}
	return e.Tell(plan.Sketch(prefix(text, longest)))
}

// Tell has a sentence for each call whose tool exists.
func (e *Engine) Tell(calls []llm.Call) (sentences []string) {
	for _, call := range calls {
		if t := e.Tool(call.Name); t != nil {
			sentences = append(sentences, t.Tell(call.Args))
		}
	}
	return sentences
}
