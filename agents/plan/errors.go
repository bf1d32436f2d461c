package plan

import "errors"

// The failures that remain after the model has been asked again.
var (
	ErrEmptyReply = errors.New("the model twice replied with nothing; reword the request or choose another model")
	ErrBadAnswer  = errors.New("the model's answer twice missed the agent's output schema")
	ErrNoPlan     = errors.New("the model made no valid plan, so nothing was changed")
)

var errNotAnObject = errors.New("the reply is not a JSON object")

// Advice ends a remedy, and adds a stronger model to it only if this one is small.
func (s *Session) Advice(remedy string) string {
	if s.Small {
		return remedy + ", or choose a stronger model"
	}
	return remedy
}
