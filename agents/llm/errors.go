package llm

import "errors"

// The failures that callers act on. A Model wraps them in a message that names
// the server and the remedy.
var (
	ErrUnreachable = errors.New("the model server is not reachable")
	ErrNoModel     = errors.New("the model is not installed")
	ErrNoTools     = errors.New("the model cannot call tools")
	ErrContextFull = errors.New("the conversation does not fit the model's context window")
	ErrCutOff      = errors.New("the reply was cut off")
)
