package agents

import (
	"context"
	"encoding/json"

	"signoff/agents/tool"
)

// InputOf gives a running tool the typed input of the agent or workflow that called
// it, so that no model has to copy it into the arguments. It is nil outside a run.
func (e *Engine) InputOf(ctx context.Context) (input json.RawMessage, err error) {
	runID := tool.CallOf(ctx).RunID
	if runID == "" {
		return nil, nil
	}
	// The journal has the input even before the run is stored.
	err = e.withJournal(ctx, runID, func(j *journal) error {
		input = j.run.Definition.Input
		return nil
	})
	return input, err
}
