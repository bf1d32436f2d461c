package plan

import (
	"context"
	"strings"
)

// Turn makes one chat turn.
func (s *Session) Turn(ctx context.Context) (Turn, error) {
	p := s.planner()
	got, err := p.ask(ctx, Assistant, p.request())
	if err != nil {
		return Turn{}, err
	}
	said := reply{text: strings.TrimSpace(got.Text)}
	if s.NativeTools {
		if said, err = p.read(ctx, got); err != nil {
			return Turn{}, err
		}
	}
	said = p.withoutRedoing(p.withoutRereads(said))
	var steps []step
	for _, call := range said.calls {
		if call, err = p.mended(ctx, call); err != nil {
			return Turn{}, err
		}
		next := step{Call: p.check(call, nil), from: call}
		if t := p.tool(call.Name); t != nil && !hasProblem(next.Call) {
			if open := p.guesses(ctx, t, &next.Call, steps); open != nil {
				next.Call = p.leaveOpen(t, next.Call, open)
			}
		}
		steps = append(steps, next)
	}
	steps = p.improved(ctx, p.withoutFailedGuesses(ctx, steps), len(steps) == 0)
	if len(steps) == 0 {
		text, err := s.orSpeak(ctx, Executor, said.text)
		return Turn{Text: text}, err
	}
	turn := Turn{Calls: callsOf(steps)}
	if len(said.calls) > 0 { // else the words would pass a half-done job off as done
		turn.Text = said.text
	}
	return turn, ctx.Err()
}
