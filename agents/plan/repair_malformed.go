package plan

import "context"

// mostRewrites caps the requests that the malformed calls of one reply may cost.
const mostRewrites = 3

// rewritten has the nth malformed call of a reply written again under its tool's schema. If that fails, the call has a Fault.
func (s *Session) rewritten(ctx context.Context, call Proposed, text string, nth int) (Proposed, error) {
	t := s.tool(call.Name)
	if !s.makes(Malformed) || t == nil || nth > mostRewrites {
		return faulty(call.Name, faultMalformed), nil
	}
	prompt := "This call is not valid JSON:\n" + text + "\nWrite only its arguments, as a JSON object."
	values, err := s.askValues(ctx, t, prompt, t.Params.Offered())
	if values == nil {
		return faulty(call.Name, faultMalformed), err
	}
	call.Args, call.Changes = encode(values), append(call.Changes, Change{Was: shorten(text, longestWas), By: Malformed})
	return call, nil
}
