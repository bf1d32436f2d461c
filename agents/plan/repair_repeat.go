package plan

import (
	"slices"

	"signoff/agents/llm"
)

// dropsRepeat reports a turn that has only calls of the turn before it, as a small model makes
// when it is pressed for more. The draft's last step says so.
func (p planner) dropsRepeat(d *draft, said reply) bool {
	last := keysOf(d.last, proposedCall)
	if slices.ContainsFunc(said.calls, func(call Proposed) bool { return !last[keyOf(call.Name, call.Args)] }) {
		return false
	}
	if d.stuck {
		return true // it has no better try
	}
	if !p.makes(Repeat) && !said.inProse {
		return false
	}
	final := &d.steps[len(d.steps)-1]
	for _, call := range said.calls {
		final.Changes = append(slices.Clip(final.Changes), Change{Was: shorten(spelled(call.Name, call.Args), longestWas), By: Repeat})
	}
	return true
}

func proposedCall(p Proposed) llm.Call { return p.Call }

// withoutRereads drops a reply that only makes reads again which have twice given the same result. Once is
// enough if the model was shown no call, and so cannot know that it has made one.
func (p planner) withoutRereads(said reply) reply {
	enough := 2
	if p.instructed || !p.NativeTools {
		enough = 1
	} else if !p.makes(Repeat) {
		return said
	}
	fresh := func(call Proposed) bool {
		return p.past.reads[keyOf(call.Name, p.check(call, nil).Args)].times < enough
	}
	if len(said.calls) == 0 || slices.ContainsFunc(said.calls, fresh) {
		return said
	}
	return reply{}
}

// withoutRedoing drops a chat turn that only has the effects which have just succeeded, unless the person has spoken since.
func (p planner) withoutRedoing(said reply) reply {
	fresh := func(call Proposed) bool {
		return !p.past.latest[keyOf(call.Name, p.check(call, nil).Args)]
	}
	if !p.makes(Repeat) && !said.inProse || p.past.noted || len(said.calls) == 0 || slices.ContainsFunc(said.calls, fresh) {
		return said
	}
	return reply{}
}
