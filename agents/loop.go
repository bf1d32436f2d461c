package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"signoff/agents/plan"
	"signoff/agents/tool"
)

// maxIdleRounds is how many rounds in a row may learn nothing new.
const maxIdleRounds = 3

const loopRemedy = "Ask something narrower"

// loopError ends a run whose model should not be asked for more calls.
type loopError struct{ reason, remedy string }

func (e *loopError) Error() string { return "stopped early: " + e.reason + ". " + e.remedy }

// rounds is how often the run's model may call tools.
func (d Definition) rounds() int { return cmp.Or(d.Agent.MaxRounds, plan.DefaultRounds) }

// loopReason says why the model should not be asked for more calls, or is empty.
// To make one call again and again is polling. It goes on while the result changes, and for half the rounds while it does not.
func (r *Run) loopReason() string {
	rounds, idle, polls := 0, 0, 0
	// spellings has each call as it was first written, or "" once it has been written in another way.
	seen, spellings := map[string]bool{}, map[string]string{}
	for _, round := range r.Proposals {
		if r.Kind == ModePlan && !round.Reading { // only a person's note leads past this
			rounds, idle, polls = 0, 0, 0
			clear(seen)
			continue
		}
		// An effect counts as polling only beside a read, as a pause does.
		learnt, polling, rereads := false, true, slices.ContainsFunc(round.Steps, func(s *Step) bool { return s.ReadOnly })
		for _, s := range round.Steps {
			asked, got := s.Call.Tool+"("+looseForm(string(s.Proposed)), s.Call.Tool+"="+string(s.Output)+s.Error
			switch {
			case s.Card != nil && !s.ReadOnly:
				// A person had a say, and what was read before may now be different.
				clear(seen)
				learnt = true
			case s.Status == Succeeded:
				learnt = learnt || s.ReadOnly && !seen[got] || !s.ReadOnly && !seen[asked]
			default:
				learnt = learnt || !seen[got] && !seen[asked]
			}
			first, repeated := spellings[asked]
			polling = polling && first == string(s.Proposed) && s.Status == Succeeded && rereads
			if !repeated {
				spellings[asked] = string(s.Proposed)
			} else if first != string(s.Proposed) {
				spellings[asked] = ""
			}
			seen[asked], seen[got] = true, true
		}
		switch rounds++; {
		case learnt:
			idle, polls = 0, 0
		case polling:
			polls++
		default:
			idle++
		}
	}
	switch most := r.Definition.rounds(); {
	case rounds >= most:
		return fmt.Sprintf("the model was still calling tools after %d rounds, which is its agent's max_rounds", most)
	case idle >= maxIdleRounds || polls >= max(most/2, maxIdleRounds):
		return "the model kept repeating calls that told it nothing new"
	}
	return ""
}

// looseForm makes spellings that differ only in case, spacing or punctuation equal.
func looseForm(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// endLoop gives the person what was found. A model that is stuck is not asked to word it.
func (j *journal) endLoop(loop *loopError) error {
	const longest = 1500
	var found strings.Builder
	seen := map[string]bool{}
	for _, s := range j.run.Steps {
		if s.Status == Succeeded && !seen[string(s.Output)] {
			seen[string(s.Output)] = true
			excerpt, _ := shorten(tool.Text(s.Output), longest, "")
			fmt.Fprintf(&found, "\n\n%s:\n\n    %s", escapeMarkdown(s.Sentence), strings.ReplaceAll(excerpt, "\n", "\n    "))
		}
	}
	if found.Len() == 0 {
		return j.end(runEnded{Status: Failed, Error: loop.Error()})
	}
	return j.endWithText("This is what was found so far."+found.String(), loop.Error())
}
