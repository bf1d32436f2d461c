package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"signoff/agents/llm"
)

const (
	// mostSteps caps a plan, unless its agent allows more rounds than that.
	mostSteps = 200
	// mostRetries is how many turns in a row may follow one that gave no step which can run.
	mostRetries = 2
)

// step is a call of a draft.
type step struct {
	Call
	from Proposed
	// held reports that the model made the call before it had seen any result.
	held bool
	// refusal is what the model is told in place of a result, so that it can try again.
	refusal string
}

func callsOf(steps []step) (calls []Call) {
	for _, s := range steps {
		calls = append(calls, s.Call)
	}
	return calls
}

func placesOf(steps []step) (places []int) {
	for at := range steps {
		places = append(places, at)
	}
	return places
}

func isRefused(s step) bool { return s.refusal != "" }

// draft is a plan in the making.
type draft struct {
	// text is the words of the turn in which the model made no call.
	text  string
	steps []step
	// said is the model's turns so far, each call with its answer. It only grows, so a server can keep what it has read.
	said []llm.Message
	// last has the calls of the latest turn, and stuck reports that one of them was refused.
	last  []Proposed
	stuck bool
	// retries has the places of the refused steps, which a later call may take.
	retries []int
	// unfinished says why the job may go on past the last step, and setAside why an effect gave way to a read.
	unfinished, setAside string
	// objections say what the steps do not show.
	objections []string
}

// compose asks for turns until the model has nothing to add, or until stop holds.
// A native turn ends where it needs a result, so each call is answered with a placeholder.
func (p planner) compose(ctx context.Context, d draft, stop func(draft) bool) (draft, error) {
	rounds := cmp.Or(p.Rounds, DefaultRounds)
	for turn, idle := 0, 0; turn <= rounds; turn++ {
		if stop(d) || idle > mostRetries || len(d.steps) > 0 && !p.NativeTools {
			return d, nil
		}
		said, err := p.propose(ctx, d.said)
		if err != nil {
			return draft{}, err
		}
		if len(d.steps) == 0 {
			said = p.withoutRereads(said)
		}
		if len(said.calls) == 0 {
			d.text = said.text
			if said.truncated && len(d.steps) > 0 {
				d.unfinished = "The model's reply reached its length limit, so the job may not be complete."
			}
			return d, nil
		}
		if p.dropsRepeat(&d, said) {
			return d, nil
		}
		if turn == rounds || len(d.steps)+len(said.calls) > max(mostSteps, rounds) && len(d.steps) > 0 {
			break
		}
		before := d.viable()
		if err := p.extend(ctx, &d, said); err != nil {
			return draft{}, err
		}
		if idle++; d.viable() > before {
			idle = 0
		}
	}
	d.unfinished = capped(len(d.steps))
	return d, nil
}

func capped(steps int) string {
	return fmt.Sprintf("Planning stopped after %d steps, so the job may not be complete. "+
		"Ask for the rest afterwards, or raise the agent's max_rounds.", steps)
}

func (d draft) viable() int { return len(slices.DeleteFunc(slices.Clone(d.steps), isRefused)) }

func (p planner) propose(ctx context.Context, after []llm.Message) (reply, error) {
	if !p.NativeTools && len(p.Tools) > 0 {
		return p.proposeUnderGrammar(ctx, after)
	}
	got, err := p.ask(ctx, Planner, p.request(after...))
	if err != nil {
		return reply{}, err
	}
	return p.read(ctx, got)
}

// extend checks one turn's calls and adds them. One that is another try at a refused step takes its place.
func (p planner) extend(ctx context.Context, d *draft, said reply) error {
	if room := max(mostSteps, p.Rounds); len(said.calls) > room {
		said.calls, d.unfinished = said.calls[:room], capped(room)
	}
	if d.viable() == 0 && p.reads(said.calls[0].Name, said.calls[0].Args) {
		// The model looks before it tries again.
		if at := slices.IndexFunc(d.steps, func(s step) bool { return !p.reads(s.Tool, s.Args) }); at >= 0 {
			d.setAside = p.cannotRun(d.steps[at])
		}
		d.steps, d.retries = nil, nil
	}
	var places []int
	for _, call := range said.calls {
		at := p.place(d, call)
		next, err := p.step(ctx, call, d.steps[:at])
		if err != nil {
			return err
		}
		d.steps, places = slices.Replace(d.steps, at, min(at+1, len(d.steps)), next), append(places, at)
	}
	p.try(ctx, d.steps, places)
	d.last, d.stuck = said.calls, slices.ContainsFunc(places, func(at int) bool { return isRefused(d.steps[at]) })
	d.retries = slices.DeleteFunc(placesOf(d.steps), func(at int) bool { return !isRefused(d.steps[at]) })
	d.said = append(d.said, p.answered(said, d.steps, places, len(d.said))...)
	return nil
}

// answered is a turn as the model gets it back: its calls, each with a placeholder or the reason why it cannot run.
func (p planner) answered(said reply, steps []step, places []int, earlier int) []llm.Message {
	messages := []llm.Message{{Role: llm.Assistant, Text: said.text, Thinking: said.thinking, Echo: said.echo}}
	for _, at := range places {
		call := steps[at].from.Call
		call.ID, call.Fault = fmt.Sprintf("draft%04d", earlier+len(messages)), ""
		answer := placeholderFor(p.Read + at + 1)
		if isRefused(steps[at]) {
			answer = "Failed: " + steps[at].refusal
		}
		messages[0].Calls = append(messages[0].Calls, call)
		messages = append(messages, llm.Message{Role: llm.Result, CallID: call.ID, Tool: call.Name, Text: answer})
	}
	return messages
}
