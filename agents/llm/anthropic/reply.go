package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/packages/ssestream"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
	"signoff/agents/llm/internal/remote"
)

// event is one record of a streamed message.
type event struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Block   piece  `json:"content_block"`
	Delta   piece  `json:"delta"`
	Usage   *usage `json:"usage"`
	Message struct {
		Usage *usage `json:"usage"`
	} `json:"message"`
}

// piece is the start of a block, or an addition to a block or to the message.
type piece struct {
	Type        string          `json:"type"`
	Text        string          `json:"text"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	Data        string          `json:"data"`
	Name        string          `json:"name"`
	Input       json.RawMessage `json:"input"`
	PartialJSON string          `json:"partial_json"`
	StopReason  string          `json:"stop_reason"`
}

// usage holds running totals. Input is only the part that is neither read from the cache nor written to it.
type usage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

type block struct {
	piece
	// body is the thinking, or a call's arguments.
	body strings.Builder
}

// reply assembles a message from its events.
type reply struct {
	attempt *provider.Attempt
	prefix  string
	blocks  []*block
	usage   usage
	stop    string
}

func (r *reply) read(res *http.Response, emit func(llm.Chunk) error) (*llm.End, error) {
	events, open := ssestream.NewDecoder(res), map[int]*block{}
	for events.Next() {
		record := events.Event().Data
		if len(record) == 0 {
			continue
		}
		// Each record overwrites only the totals that it has.
		e := event{Usage: &r.usage}
		e.Message.Usage = &r.usage
		if err := json.Unmarshal(record, &e); err != nil {
			return nil, fmt.Errorf("%w by a record that is no event of a message: %w", llm.ErrCutOff, err)
		}
		var chunk llm.Chunk
		switch e.Type {
		case "error":
			return nil, &remote.Refusal{Message: remote.ErrorText(record)}
		case "content_block_start":
			open[e.Index] = &block{piece: e.Block}
			r.blocks = append(r.blocks, open[e.Index])
			chunk = open[e.Index].start()
		case "content_block_delta":
			chunk = cmp.Or(open[e.Index], &block{}).add(e.Delta)
		case "message_delta":
			r.stop = cmp.Or(e.Delta.StopReason, r.stop)
		}
		if err := emit(chunk); err != nil {
			return nil, err
		}
	}
	if r.stop == "" {
		return nil, provider.CutOff(events.Err())
	}
	return r.end()
}

func (b *block) start() llm.Chunk {
	b.body.WriteString(b.Thinking)
	if b.Type == "tool_use" {
		return llm.Chunk{Draft: remote.DraftHead(b.Name)}
	}
	return llm.Chunk{Text: b.Text, Thinking: b.Thinking}
}

func (b *block) add(delta piece) llm.Chunk {
	b.body.WriteString(delta.Thinking + delta.PartialJSON)
	b.Signature += delta.Signature
	return llm.Chunk{Text: delta.Text, Thinking: delta.Thinking, Draft: delta.PartialJSON}
}

func (r *reply) end() (*llm.End, error) {
	if r.stop == "refusal" {
		return nil, provider.Stopped(r.stop)
	}
	end := &llm.End{Truncated: r.stop == "max_tokens" || r.stop == "model_context_window_exceeded", Usage: llm.Usage{
		Input:  r.usage.Input + r.usage.CacheRead + r.usage.CacheWrite,
		Output: r.usage.Output, Cached: r.usage.CacheRead,
	}}
	var shape []object
	thought := false
	for _, b := range r.blocks {
		kept := object{"type": b.Type}
		switch b.Type {
		case "thinking":
			kept["thinking"], kept["signature"], thought = b.body.String(), b.Signature, true
		case "redacted_thinking":
			kept["data"], thought = b.Data, true
		case "tool_use":
			args := b.body.String()
			if args == "" && !end.Truncated { // some gateways give them whole, at the start
				args = string(b.Input)
			}
			end.Calls = append(end.Calls, provider.Call(b.Name, args, end.Truncated))
		case "text":
		default:
			continue
		}
		shape = append(shape, kept)
	}
	if thought {
		r.attempt.Thought()
		end.Echo = provider.Encode(echo{Origin: r.attempt.Origin(), Prefix: r.prefix, Blocks: shape})
	}
	return end, nil
}
