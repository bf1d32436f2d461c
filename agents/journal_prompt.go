package agents

import (
	"encoding/json"
	"errors"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// splitRequest orders a request from what changes least to what changes most, so
// that successive requests share the most stored parts.
func splitRequest(req llm.Request) ([][]byte, error) {
	values := []any{req.Tools}
	for _, message := range req.Messages {
		values = append(values, message)
	}
	req.Tools, req.Messages = nil, nil
	parts := make([][]byte, 0, len(values)+1)
	for _, value := range append(values, req) {
		part, err := tool.Encode(value)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func joinRequest(parts [][]byte) (req llm.Request, err error) {
	last := len(parts) - 1
	errs := []error{json.Unmarshal(parts[last], &req), json.Unmarshal(parts[0], &req.Tools)}
	req.Messages = make([]llm.Message, last-1)
	for i := range req.Messages {
		errs = append(errs, json.Unmarshal(parts[i+1], &req.Messages[i]))
	}
	return req, errors.Join(errs...)
}
