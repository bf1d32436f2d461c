package provider

import (
	"encoding/json"
	"fmt"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/llm/internal/remote"
)

// Origin names the model and its server. An echo holds it, since other servers and models refuse what is in it.
func (a *Attempt) Origin() string { return a.Model() + " at " + a.model.server.Address() }

// ReadEcho decodes an echo that has this attempt's origin. Any other gives the zero value.
func ReadEcho[T any](a *Attempt, echo json.RawMessage) T {
	var from struct{ Origin string }
	var decoded, zero T
	if json.Unmarshal(echo, &from) != nil || from.Origin != a.Origin() || json.Unmarshal(echo, &decoded) != nil {
		return zero
	}
	return decoded
}

// Encode is for echoes and other values made of valid JSON, which always encode.
func Encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}

// Call makes a call from its arguments as the model wrote them.
func Call(name, args string, truncated bool) llm.Call {
	call := remote.ParseCall(name, args)
	if truncated && strings.TrimSpace(args) == "" {
		call.Fault = "the reply reached its limit before the arguments"
	}
	return call
}

// CutOff is the error of a stream that ended before its closing record. cause may be nil.
func CutOff(cause error) error {
	if cause == nil {
		return llm.ErrCutOff
	}
	return fmt.Errorf("%w: %w", llm.ErrCutOff, cause)
}

// Stopped is the error of a reply that the server ended for a reason of its own, such as a filter.
func Stopped(reason string) error { return fmt.Errorf("%w, for the reason %q", llm.ErrCutOff, reason) }
