package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"signoff/agents/plan"
	"signoff/agents/tool"
)

// Caps on a chat run.
const (
	// maxChatRounds is how often a model may call tools for one message.
	maxChatRounds = 20
	// maxIdleRounds is how many rounds in a row may learn nothing new.
	maxIdleRounds = 3
)

// nextInChat: the calls of one turn are independent, so each goes ahead as soon
// as it may, and the model is asked again when all have settled.
func (r *Run) nextInChat() (task, *Step) {
	if turn := lastOf(r.Proposals); turn != nil {
		if step := firstStep(turn.Steps, func(s *Step) bool { return s.task() != nil }); step != nil {
			return step.task(), step
		}
		if firstStep(turn.Steps, func(s *Step) bool { return !s.Settled() }) != nil {
			return nil, nil
		}
	}
	return (*journal).takeTurn, nil
}

func (j *journal) takeTurn(*Step) error {
	if reason := j.run.loopReason(); reason != "" {
		return j.endLoop(reason)
	}
	typed := j.run.Definition.Agent.Output
	var turn plan.Turn
	var output json.RawMessage
	return j.consult(func(ctx context.Context, session *plan.Session) (err error) {
		if typed == nil || len(session.Tools) > 0 {
			if turn, err = session.Turn(ctx); err != nil || len(turn.Calls) > 0 {
				return err
			}
		}
		if typed != nil {
			output, err = session.Answer(ctx, typed)
		} else {
			output, err = tool.Encode(turn.Text)
		}
		return err
	}, func() error {
		if len(turn.Calls) > 0 {
			return j.propose(turn.Text, turn.Calls, nil)
		}
		return j.end(runEnded{Status: Succeeded, Output: output})
	})
}

// loopReason says why the model should not be asked for more calls, or is empty.
func (r *Run) loopReason() string {
	if len(r.Proposals) >= maxChatRounds {
		return fmt.Sprintf("the model was still calling tools after %d rounds", maxChatRounds)
	}
	seen, idle := map[string]bool{}, 0
	for _, round := range r.Proposals {
		idle++
		for _, s := range round.Steps {
			asked, got := s.Call.Tool+"("+looseForm(string(s.Proposed)), s.Call.Tool+"="+string(s.Output)+s.Error
			switch {
			case s.Card != nil && !s.ReadOnly:
				// A person had a say, and what was read before may now be different.
				clear(seen)
				idle = 0
			case !seen[asked] && (!seen[got] || !s.ReadOnly && s.Status == Succeeded):
				idle = 0
			}
			seen[asked], seen[got] = true, true
		}
	}
	if idle >= maxIdleRounds {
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
func (j *journal) endLoop(reason string) error {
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
	end := runEnded{Status: Failed, Error: "stopped early: " + reason + ". Ask something narrower, or choose a stronger model"}
	if found.Len() > 0 {
		var err error
		if end.Output, err = tool.Encode("This is what was found so far." + found.String()); err != nil {
			return err
		}
	}
	return j.end(end)
}
