package agents

import (
	"context"
	"encoding/json"
	"strings"

	"signoff/agents/tool"
)

// InputOf gives a running tool the typed input of the agent or workflow that called
// it, so that no model has to copy it into the arguments. It is nil outside a run.
func (e *Engine) InputOf(ctx context.Context) (json.RawMessage, error) {
	runID, _, inRun := strings.Cut(tool.CallOf(ctx).Key, "/")
	if !inRun {
		return nil, nil
	}
	r, err := e.Run(ctx, runID)
	if err != nil {
		return nil, err
	}
	return r.Definition.Input, nil
}
