package plan

import (
	"slices"

	"signoff/agents/llm"
)

// past is what has been called for this request already: reads, and the plans that the person sent back with a note.
type past struct {
	proposed []Call
	// done has the effects that succeeded, in order.
	done []Call
	// read reports that a read has been made, and rounds counts the replies with calls.
	read   bool
	rounds int
	// noted reports that the person has turned a call down, or added a note.
	noted bool
	// latest has the keys of the effects that succeeded in the last of those replies.
	latest map[string]bool
	// reads has, by their keys, those that have succeeded since the last effect.
	reads map[string]reading
}

// reading is a read's latest result, and how often in a row it has given that.
type reading struct {
	result string
	times  int
}

func (s *Session) past() (p past) {
	p.reads = map[string]reading{}
	keys := map[string]string{}
	for _, message := range s.Messages[len(s.Messages)-s.Since:] {
		p.noted = p.noted || message.Role == llm.User || s.Declined[message.CallID]
		if key := keys[message.CallID]; key != "" && p.reads[key].result == message.Text {
			p.reads[key] = reading{message.Text, p.reads[key].times + 1}
		} else if key != "" {
			p.reads[key] = reading{message.Text, 1}
		}
		if len(message.Calls) > 0 {
			p.rounds, p.latest = p.rounds+1, map[string]bool{}
		}
		for _, made := range message.Calls {
			call, reads := Call{Tool: made.Name, Args: made.Args}, s.reads(made.Name, made.Args)
			p.proposed, p.read = append(p.proposed, call), p.read || reads
			if s.Succeeded[made.ID] && reads {
				keys[made.ID] = keyOf(made.Name, made.Args)
			} else if s.Succeeded[made.ID] {
				p.done = append(p.done, call)
				p.latest[keyOf(made.Name, made.Args)] = true
				clear(p.reads)
			}
		}
	}
	return p
}

// withoutDone drops the first steps of a new plan if they only go over the effects that ran last.
// Any other repeat may be meant, as a second stop is after a start. It stays, and always asks.
func (p past) withoutDone(s *Session, steps []step) []step {
	same := func(next step, done Call) bool { return s.sameEffect(next.Call, done) }
	repeats := func(next step) bool {
		return slices.ContainsFunc(p.done, func(done Call) bool { return same(next, done) })
	}
	n := min(len(steps), len(p.done))
	for !slices.EqualFunc(steps[:n], p.done[len(p.done)-n:], same) {
		n--
	}
	steps = slices.Clone(steps[n:])
	for i := range steps {
		steps[i].Repeats, steps[i].Open = repeats(steps[i]), slices.Clone(steps[i].Open)
		for k, open := range steps[i].Open {
			if open.Step > s.Read+n {
				steps[i].Open[k].Step -= n
			} else if open.Step > s.Read {
				steps[i].Open[k].Step = 0
			}
		}
	}
	return steps
}

func (s *Session) sameEffect(next, done Call) bool {
	if next.Tool != done.Tool || hasProblem(next) || hasQuestion(next) {
		return false
	}
	args := decode(done.Args)
	if len(next.Open) == 0 {
		return keyOf("", next.Args) == keyOf("", done.Args)
	}
	// What the executor filled in last time cannot be compared.
	for _, open := range next.Open {
		delete(args, open.Param)
	}
	return len(args) > 0 && string(encode(args)) == string(next.Args)
}

// asked is the person's message, and since what has followed it.
func (s *Session) asked() (request llm.Message, since []llm.Message) {
	at := len(s.Messages) - s.Since
	return s.Messages[at-1], s.Messages[at:]
}
