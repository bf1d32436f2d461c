package agents

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"signoff/agents/plan"
	"signoff/agents/tool"
)

// A model that is told of a failure often tries again, with other values or another tool. Nothing
// links the two calls, so their values must show that they are one job. In doubt, the failure stands.

// dropMadeGood removes the calls that fell short and whose job another call did.
func (r *Run) dropMadeGood(fates map[*Step]Fate) {
	var earlier []*Step
	for i, round := range r.Proposals {
		var later []*Step
		for _, next := range r.Proposals[i+1:] {
			later = append(later, succeededIn(next)...)
		}
		for _, s := range round.Steps {
			fate := fates[s]
			if fate == FateSkipped && s.Error != "" && i+1 < len(r.Proposals) {
				delete(fates, s) // its plan was sent back, and the revision stands in its place
			}
			if !fate.WentWrong() || fate == FateUnknown {
				continue
			}
			at := slices.IndexFunc(later, func(other *Step) bool { return other.makesGood(s, fate) })
			switch {
			case at >= 0:
				later = slices.Delete(later, at, at+1) // two calls of one round are two jobs
				delete(fates, s)
			case fate == FateFailed && s.attempts == 0 && slices.ContainsFunc(earlier, s.sameCall):
				delete(fates, s) // a needless repeat, such as deleting a file twice
			}
		}
		earlier = append(earlier, succeededIn(round)...)
	}
}

func succeededIn(round *Proposal) []*Step {
	return slices.DeleteFunc(slices.Clone(round.Steps), func(s *Step) bool { return s.Status != Succeeded })
}

func (s *Step) sameCall(other *Step) bool {
	return s.Call.Tool == other.Call.Tool && bytes.Equal(s.Call.Args, other.Call.Args)
}

// makesGood reports whether s, which succeeded in a later round, did the job of a call that went wrong.
func (s *Step) makesGood(failed *Step, fate Fate) bool {
	if failed.ChildID != "" {
		return failed.ReadOnly && s.sameCall(failed)
	}
	kept := slices.Collect(maps.Values(valuesOf(s.Call)))
	// Values that the model made up may differ: correcting them is the point of a second try.
	keepsGiven := true
	// The subject is the values that the call's sentence names, such as a file's path.
	hasSubject, keepsSubject := false, true
	sharesValue := false
	for path, value := range valuesOf(failed.Call) {
		source, isKept := failed.Call.Sources[path], slices.Contains(kept, value)
		sharesValue = sharesValue || isKept
		if source != "" && source != plan.FromModel && source != plan.FromSchema {
			keepsGiven = keepsGiven && isKept
		}
		if value != "" && strings.Contains(failed.Sentence, value) {
			hasSubject, keepsSubject = true, keepsSubject && isKept
		}
	}
	sameSubject := hasSubject && keepsSubject
	// The values of an effect that got as far as this were good, so other values are another job.
	wellFormed := !failed.ReadOnly && (failed.attempts > 0 || fate != FateFailed)
	switch {
	case s.Call.Tool == failed.Call.Tool && wellFormed && hasSubject:
		return sameSubject && !s.ReadOnly
	case s.Call.Tool == failed.Call.Tool && s.ReadOnly == failed.ReadOnly:
		return keepsGiven || sameSubject
	case fate != FateFailed || s.ReadOnly:
		return false
	case failed.ReadOnly:
		return keepsGiven || sameSubject
	case failed.Call.Problem != "": // it has no sources to go by
		return sharesValue
	}
	// Another tool's effect after one that began is as likely a rollback, or a report of the failure.
	return failed.attempts == 0 && sameSubject
}

// valuesOf gives each value in a call's arguments as text, by its path.
func valuesOf(call plan.Call) map[string]string {
	values := map[string]string{}
	var walk func(path tool.Path, value any)
	walk = func(path tool.Path, value any) {
		switch inner := value.(type) {
		case map[string]any:
			for name, each := range inner {
				walk(append(slices.Clip(path), name), each)
			}
		case []any:
			for i, each := range inner {
				walk(append(slices.Clip(path), i), each)
			}
		default:
			encoded, _ := tool.Encode(value) // it was decoded from JSON
			values[path.String()] = tool.Text(encoded)
		}
	}
	args, _ := tool.DecodeArgs(call.Args) // arguments that cannot be read have no values
	walk(nil, args)
	return values
}
