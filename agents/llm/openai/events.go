package openai

import (
	"bytes"
	"net/http"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/provider"
)

// reply assembles a reply from the records of its stream.
type reply interface {
	add(record []byte) (llm.Chunk, error)
	// end gives no End and no error if the closing record has not come.
	end() (*llm.End, error)
}

// reader uses the SDK's decoder, and not its stream, which takes "error": null for a failure.
func reader(r reply) func(*http.Response, func(llm.Chunk) error) (*llm.End, error) {
	return func(res *http.Response, emit func(llm.Chunk) error) (*llm.End, error) {
		events := ssestream.NewDecoder(res)
		for events.Next() && !bytes.HasPrefix(events.Event().Data, []byte("[DONE]")) {
			chunk, err := r.add(events.Event().Data)
			if err == nil {
				err = emit(chunk)
			}
			if err != nil {
				return nil, err
			}
		}
		end, err := r.end()
		if end == nil && err == nil {
			err = provider.CutOff(events.Err())
		}
		return end, err
	}
}
