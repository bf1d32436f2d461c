package plan

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/plan/internal/written"
)

// reply is a model's words and all of its calls. A call that cannot be had whole has a Fault.
type reply struct {
	text      string
	calls     []Proposed
	truncated bool
	// inProse reports calls that only end some words, as a model may end them with the calls that it has made.
	inProse bool
	// thinking and echo are what a server wants back with the reply.
	thinking string
	echo     json.RawMessage
}

const (
	faultMalformed = "the model did not write it as valid JSON, so this part of the job is missing"
	faultCutOff    = "the reply reached its length limit, so a call may be missing here"
)

// found is a call, and its text if the server did not return it.
type found struct {
	Proposed
	text string
}

// read takes a reply apart. A call that the model wrote and the server lost is
// recovered or reported, so half a job never passes for the whole.
func (s *Session) read(ctx context.Context, got llm.Reply) (reply, error) {
	inText := s.meant(got.Text)
	r := reply{text: written.Without(got.Text, inText), truncated: got.Truncated, thinking: got.Thinking, echo: got.Echo}
	all := s.allCalls(got, inText)
	r.inProse = r.text != "" && len(all) == len(inText) && !slices.ContainsFunc(inText, func(w written.Call) bool { return w.Native })
	for i := range all {
		all[i].Proposed = s.granted(all[i].Proposed)
	}
	// A model may say that no tool fits by calling the one it wishes it had, which the server drops.
	if len(got.Calls) == 0 && !slices.ContainsFunc(all, func(f found) bool { return s.tool(f.Name) != nil }) {
		return r, nil
	}
	rewrites := 0
	for i, f := range all {
		call := f.Proposed
		if f.text != "" && call.Changes == nil {
			call.Changes = []Change{{Was: shorten(f.text, longestWas), By: TextCall}}
		}
		if call.Args == nil && got.Truncated && i == len(all)-1 {
			break
		}
		if call.Args == nil {
			rewrites++
			var err error
			if call, err = s.rewritten(ctx, call, f.text, rewrites); err != nil {
				return reply{}, err
			}
		}
		r.calls = append(r.calls, call)
	}
	if got.Truncated {
		r.calls = append(r.calls, faulty(all[len(all)-1].Name, faultCutOff))
	}
	return r, nil
}

// longestWas caps the text of a whole call in a Change. The run's journal has all of the reply.
const longestWas = 2000

func faulty(name, fault string) Proposed {
	return Proposed{Call: llm.Call{Name: name, Args: encode(map[string]any{}), Fault: fault}}
}

// allCalls joins, in the model's order, the calls that the server returned, those in the text
// and those that only the raw reply shows.
func (s *Session) allCalls(got llm.Reply, inText []written.Call) (all []found) {
	for _, call := range got.Calls {
		if call.Args == nil {
			call.Args = encode(map[string]any{})
		}
		all = append(all, found{Proposed: Proposed{Call: call}})
	}
	raw := got.Raw
	if got.Thinking != "" {
		raw = strings.Replace(raw, strings.TrimSpace(got.Thinking), "", 1)
	}
	if _, after, thought := strings.Cut(raw, "</think>"); thought {
		raw = after
	}
	shown, inRaw := written.Find(got.Text), written.Find(raw)
	if len(inRaw) <= len(shown)+len(got.Calls) {
		all = withoutRetold(all, inRaw)
		returned := keysOf(all, func(f found) llm.Call { return f.Call })
		for _, call := range inText {
			if f := s.typed(call, got.Text); !returned[keyOf(f.Name, f.Args)] {
				all = append(all, f)
			}
		}
		return all
	}
	isShown, isMeant := keysOf(shown, callOf), keysOf(inText, callOf)
	// A model may spell a call out, and then make it in its own syntax. That is one call.
	isNative := keysOf(slices.DeleteFunc(slices.Clone(inRaw), func(w written.Call) bool { return !w.Native }), callOf)
	var inOrder []found
	for _, call := range inRaw {
		key := keyOf(call.Name, call.Args)
		if (!isShown[key] || isMeant[key]) && (call.Native || !isNative[key]) {
			inOrder = append(inOrder, s.typed(call, raw))
		}
	}
	return inPlace(withoutRetold(all, inRaw), inOrder)
}

// withoutRetold drops the copies that a server makes of a call which the model spelled out and then made.
func withoutRetold(returned []found, inRaw []written.Call) []found {
	made, retold := map[string]int{}, map[string]bool{}
	for _, call := range inRaw {
		if key := keyOf(call.Name, call.Args); call.Native {
			made[key]++
		} else {
			retold[key] = true
		}
	}
	seen := map[string]int{}
	return slices.DeleteFunc(returned, func(f found) bool {
		key := keyOf(f.Name, f.Args)
		seen[key]++
		return retold[key] && made[key] > 0 && seen[key] > made[key]
	})
}

// inPlace puts each call that the server returned where the raw reply has it, or else last.
func inPlace(returned, inOrder []found) []found {
	for _, call := range returned {
		sameTool := func(f found) bool { return f.text != "" && f.Name == call.Name && f.Args != nil }
		at := slices.IndexFunc(inOrder, func(f found) bool { return sameTool(f) && keyOf("", f.Args) == keyOf("", call.Args) })
		if at < 0 {
			at = slices.IndexFunc(inOrder, sameTool)
		}
		if at < 0 {
			inOrder = append(inOrder, call)
		} else {
			inOrder[at] = call
		}
	}
	return inOrder
}

// typed gives a written call's values the types of its tool, where its syntax has none.
func (s *Session) typed(call written.Call, source string) found {
	f := found{Proposed{Call: call.Call}, source[call.Start:call.End]}
	if t := s.tool(call.Name); t != nil && call.Untyped && call.Args != nil {
		args := decode(call.Args)
		t.Params.Coerce(args)
		f.Args = encode(args)
	}
	return f
}

// meant finds the calls that a reply's text makes: those to the model's own
// tools that are no examples, and that do not only quote a tool's result.
func (s *Session) meant(text string) []written.Call {
	calls := written.Meant(text)
	calls = slices.DeleteFunc(calls, func(w written.Call) bool { return s.tool(w.Name) == nil })
	for _, message := range s.Messages {
		if message.Role != llm.Result || len(calls) == 0 {
			continue
		}
		for _, part := range append(stringsIn(message.Text), message.Text) {
			quoted := keysOf(written.Find(part), callOf)
			calls = slices.DeleteFunc(calls, func(w written.Call) bool { return quoted[keyOf(w.Name, w.Args)] })
		}
	}
	return calls
}

func callOf(w written.Call) llm.Call { return w.Call }

func keysOf[T any](list []T, call func(T) llm.Call) map[string]bool {
	keys := map[string]bool{}
	for _, item := range list {
		keys[keyOf(call(item).Name, call(item).Args)] = true
	}
	return keys
}

// Sketch lists, for showing only, the calls in a reply that a model is still writing.
func Sketch(text string) []llm.Call { return written.Sketch(text) }
