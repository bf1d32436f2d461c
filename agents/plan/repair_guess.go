package plan

import (
	"context"
	"maps"
	"slices"

	"signoff/agents/llm"
	"signoff/agents/plan/internal/words"
	"signoff/agents/tool"
)

// guesses leaves open the texts that a model wrote right after a read whose result it had not seen.
// A step that quotes a result was not guessed, nor was a value that an earlier call has too.
func (p planner) guesses(ctx context.Context, t *tool.Tool, call *Call, before []step) (open []Open) {
	blind := len(p.Held) > 0
	if len(before) > 0 {
		last := before[len(before)-1]
		blind = p.reads(last.Tool, last.Args) && !hasProblem(last.Call)
	}
	if !p.makes(Guess) || !blind || t.ReadOnly || quotesResult(*call) || p.tried(ctx, t.Name, call.Args) != nil {
		return nil
	}
	earlier := p.used(slices.Concat(p.past.proposed, callsOf(before))...)
	for _, field := range given(t, decode(call.Args)) {
		text, isText := field.Value.(string)
		if len(field.Path) == 1 && isText && (text != "" || field.Required) && call.Sources[field.Path.String()] == FromModel && !earlier.Has(words.Of(text)) {
			open = append(open, Open{Param: paramOf(field.Path)})
			call.Changes = append(call.Changes, Change{Path: field.Path.String(), Was: text, By: Guess})
		}
	}
	return open
}

// confirmed gives a step its guesses back if a result has since shown that the model knew what it wrote.
func (s *Session) confirmed(call Call) (_ Call, ok bool) {
	args, guessed := decode(call.Args), 0
	changes := slices.DeleteFunc(slices.Clone(call.Changes), func(change Change) bool {
		if change.By == Guess {
			args[change.Path] = change.Was
			guessed++
		}
		return change.By == Guess
	})
	if guessed != len(call.Open) {
		return call, false
	}
	whole := s.checker().check(Proposed{llm.Call{Name: call.Tool, Args: encode(args), Echo: call.Echo}, changes}, nil)
	whole.AfterRead, whole.Repeats = call.AfterRead, call.Repeats
	whole.LeftOut = slices.Concat(call.LeftOut, whole.LeftOut)
	return whole, quotesResult(whole) && !hasProblem(whole)
}

func quotesResult(call Call) bool {
	return slices.Contains(slices.Collect(maps.Values(call.Sources)), FromResult)
}

// withoutFailedGuesses drops the effects that follow a chat turn's reads, if their tools refuse them all.
// The model is asked again with the results, and the last read says what was dropped.
func (p planner) withoutFailedGuesses(ctx context.Context, steps []step) []step {
	reads := p.leadingReads(draft{steps: steps})
	if !p.makes(Guess) || reads == 0 || slices.ContainsFunc(steps[reads:], func(s step) bool {
		return !s.invalid && (hasProblem(s.Call) || len(s.Open) > 0 || p.tried(ctx, s.Tool, s.Args) == nil)
	}) {
		return steps
	}
	if reads < len(steps) {
		inPlaceOf(steps[reads:], steps[reads-1:reads], Guess)
	}
	return steps[:reads]
}
