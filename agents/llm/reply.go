package llm

import (
	"context"
	"strings"
)

// Reply is a whole answer, or as much of it as arrived before an error.
type Reply struct {
	Text     string `json:"text"`
	Thinking string `json:"thinking,omitempty"`
	End
}

// Collect reads a model's stream into a Reply, and shows each chunk to watch,
// which may be nil. On an error the Reply holds the partial text and no calls.
func Collect(ctx context.Context, model Model, req Request, watch func(Chunk)) (Reply, error) {
	var text, thinking strings.Builder
	var end End
	failure := ErrCutOff
	for chunk, err := range model.Stream(ctx, req) {
		if err != nil {
			failure = err
			break
		}
		text.WriteString(chunk.Text)
		thinking.WriteString(chunk.Thinking)
		if watch != nil {
			watch(chunk)
		}
		if chunk.End != nil {
			end, failure = *chunk.End, nil
			break
		}
	}
	return Reply{Text: text.String(), Thinking: thinking.String(), End: end}, failure
}
