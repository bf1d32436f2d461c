package views

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/a-h/templ"

	"signoff/agents"
)

// longestOpenBlock is the size up to which an unfinished block is rendered again
// as it grows. Past it only its new text is sent, so a reply costs linear bytes.
const longestOpenBlock = 1500

// StreamKind says which text of a reply a Stream shows, and how.
type StreamKind string

// The kinds of Stream.
const (
	StreamMarkdown StreamKind = "reply"
	StreamPlain    StreamKind = "text"
	StreamThinking StreamKind = "thinking"
	// StreamCalls has a sentence for each call that has been begun.
	StreamCalls StreamKind = "calls"
)

// Stream is one browser's view of a text that a model is still writing.
type Stream struct {
	RunID    string
	Exchange int
	Kind     StreamKind

	// seen bytes have been sent: finished of them as closed blocks. The lines in
	// the first scanned have been searched for the ends of blocks.
	seen, finished, scanned int
	fence                   string
	afterBlank, openIsPlain bool
	// engine words the calls, and sketched is how they were last sent.
	engine   *agents.Engine
	sketched string
}

// Growth brings a Stream's element up to date.
type Growth struct {
	ID string `json:"id"`
	// Finished is HTML to append, once.
	Finished string `json:"finished,omitempty"`
	// Open, unless it is nil, is the HTML that replaces the unfinished block.
	Open *string `json:"open,omitempty"`
	// More is text to append to the unfinished block.
	More string `json:"more,omitempty"`
}

// ID is that of the stream's element.
func (s *Stream) ID() string { return fmt.Sprintf("%s-%s-%d", s.Kind, s.RunID, s.Exchange) }

// Advance returns what the browser lacks of a reply. It is nil if there is nothing
// new, and live is false once the reply is over.
func (s *Stream) Advance(partial agents.Partial) (growth *Growth, live bool) {
	if partial.Exchange != s.Exchange {
		// The request is on record a moment before its stream exists.
		return nil, s.seen == 0 && partial.Exchange < s.Exchange
	}
	if s.Kind == StreamCalls {
		return s.advanceCalls(partial), true
	}
	text := partial.Text
	if s.Kind == StreamThinking {
		text = partial.Thinking
	}
	if len(text) == s.seen {
		return nil, true
	}
	growth = &Growth{ID: s.ID()}
	if end := s.endOfBlocks(text); end > s.finished {
		growth.Finished = markdownHTML(text[s.finished:end])
		s.finished, s.openIsPlain = end, false
	}
	switch open := text[s.finished:]; {
	case s.openIsPlain:
		growth.More = text[s.seen:]
	case s.Kind != StreamMarkdown || len(open) > longestOpenBlock:
		growth.Open, s.openIsPlain = new(plainHTML(open)), true
	default:
		growth.Open = new(markdownHTML(open))
	}
	s.seen = len(text)
	return growth, true
}

func (s *Stream) advanceCalls(partial agents.Partial) *Growth {
	size := len(partial.Text) + len(partial.Draft)
	if size == s.seen {
		return nil
	}
	s.seen = size
	var html strings.Builder
	_ = sketch(s.engine.Sketch(partial)).Render(context.Background(), &html) // a builder takes any write
	if html.String() == s.sketched {
		return nil
	}
	s.sketched = html.String()
	return &Growth{ID: s.ID(), Open: new(s.sketched)}
}

// endOfBlocks finds where the last block starts: at an unindented line after a blank one, outside code.
func (s *Stream) endOfBlocks(text string) int {
	end := s.finished
	if s.Kind != StreamMarkdown {
		return end
	}
	for line := range strings.Lines(text[s.scanned:]) {
		bare := strings.TrimSpace(line)
		if s.afterBlank && bare != "" && line[0] != ' ' && line[0] != '\t' {
			end = s.scanned
		}
		if !strings.HasSuffix(line, "\n") {
			break
		}
		switch marks := bare[:len(bare)-len(strings.TrimLeft(bare, "`~"))]; {
		case s.fence == "" && len(marks) >= 3 && !strings.Contains(bare[len(marks):], "`"):
			s.fence = marks
		case s.fence != "" && marks == bare && strings.HasPrefix(marks, s.fence):
			s.fence = ""
		}
		s.afterBlank = bare == "" && s.fence == ""
		s.scanned += len(line)
	}
	return end
}

// streaming shows what has been written so far, and has the socket send the rest.
func streaming(runID string, exchange int, kind StreamKind) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		site, stream := SiteOf(ctx), &Stream{RunID: runID, Exchange: exchange, Kind: kind}
		stream.engine = site.Engine
		var finished, open string
		if growth, _ := stream.Advance(site.Engine.Partial(runID)); growth != nil {
			finished, open = growth.Finished, *growth.Open
		}
		if site.Follow != nil {
			site.Follow(stream)
		}
		_, err := fmt.Fprintf(w, `<div id="%s" class="markdown stream" aria-busy="true">%s<div class="open">%s</div></div>`, stream.ID(), finished, open)
		return err
	})
}
