package plan

import "errors"

// The failures that remain after one attempt at repair.
var (
	ErrEmptyReply = errors.New("the model twice replied with nothing; reword the request or choose another model")
	ErrBadAnswer  = errors.New("the model's answer twice missed the agent's output schema; simplify the schema or choose a stronger model")
)

var errNotAnObject = errors.New("the reply is not a JSON object")
