package plan

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"signoff/agents/llm"
	"signoff/agents/tool"
)

// mostRepairs caps the requests that one reply's malformed calls may cost.
const mostRepairs = 3

// Turn makes one chat turn. A call that the model wrote but the server lost is
// repaired or reported, so half a job never passes for the whole.
func (s *Session) Turn(ctx context.Context) (Turn, error) {
	// After a skill has been read, words may yet give way to calls, and so are not shown as the answer.
	role, mayAct := Assistant, s.NativeTools && s.instructed() != nil
	if mayAct || s.NativeTools && s.namedFiles() != nil {
		role = Executor
	}
	reply, err := s.ask(ctx, role, s.request())
	if err != nil {
		return Turn{}, err
	}
	turn := Turn{Text: strings.TrimSpace(reply.Text)}
	if s.NativeTools {
		if turn.Text, turn.Calls, err = s.checked(ctx, reply); err != nil {
			return Turn{}, err
		}
		if reads := s.orNamedFiles(nil); len(turn.Calls) == 0 && reads != nil {
			return Turn{Calls: reads}, nil
		}
	}
	if len(turn.Calls) == 0 && mayAct {
		if calls := s.secondLook(ctx); len(calls) > 0 {
			return Turn{Calls: calls}, nil
		}
	}
	if len(turn.Calls) == 0 {
		turn.Text, err = s.orSpeak(ctx, Executor, turn.Text)
	}
	return turn, err
}

func (s *Session) checked(ctx context.Context, reply llm.Reply) (text string, checked []Call, err error) {
	text, calls, err := s.read(ctx, reply)
	c := s.checker()
	for _, call := range calls {
		checked = append(checked, c.check(call, nil))
	}
	return text, checked, err
}

// stockRefusal is what a small model that is offered tools says to anything else, even a greeting.
var stockRefusal = regexp.MustCompile(`(?i)^the (?:given )?(?:query|question|request) [^.]{0,60}\b(?:tools|functions?)\b[^.]{0,20}\.?$`)

// orSpeak returns text, or the words of a second reply if it says nothing.
func (s *Session) orSpeak(ctx context.Context, role Role, text string) (string, error) {
	if text != "" && !stockRefusal.MatchString(text) {
		return text, nil
	}
	second, err := s.speak(ctx, role)
	if text != "" && errors.Is(err, ErrEmptyReply) {
		return text, nil
	}
	return second, err
}

// speak is the one repair of an empty reply. Offered no tools, a model has to use words.
func (s *Session) speak(ctx context.Context, role Role) (string, error) {
	req := s.request()
	req.Tools = nil
	reply, err := s.ask(ctx, role, req)
	if err != nil {
		return "", err
	}
	if text := without(reply.Text, s.meant(reply.Text)); text != "" {
		return text, nil
	}
	return "", ErrEmptyReply
}

const (
	faultMalformed = "the model did not write it as valid JSON, so this part of the job is missing"
	faultCutOff    = "the reply reached its length limit, so a call may be missing here"
)

// read gives a reply's words and all of its calls. One that cannot be had whole has a Fault.
func (s *Session) read(ctx context.Context, reply llm.Reply) (string, []llm.Call, error) {
	inText := s.meant(reply.Text)
	source, all := s.allCalls(reply, inText)
	for i := range all {
		all[i].Call = s.withFiles(s.orSkill(all[i].Call))
	}
	// A small model says that no tool fits by calling the one it wishes it had, which the server drops.
	if len(reply.Calls) == 0 && !slices.ContainsFunc(all, func(w written) bool { return s.tool(w.Name) != nil }) {
		all = nil
	}
	var calls []llm.Call
	repairs := 0
	for i, call := range all {
		if call.Args == nil {
			call.Args, call.Fault = encode(map[string]any{}), faultMalformed
			switch t := s.tool(call.Name); {
			case reply.Truncated && i == len(all)-1:
				return without(reply.Text, inText), append(calls, cutOff(call.Name)), nil
			case t != nil && repairs < mostRepairs:
				repairs++
				args, err := s.rewrite(ctx, t, source[call.start:call.end])
				if err != nil {
					return "", nil, err
				}
				if args != nil {
					call.Args, call.Fault = args, ""
				}
			}
		}
		calls = append(calls, call.Call)
	}
	if reply.Truncated && len(calls) > 0 {
		calls = append(calls, cutOff(calls[len(calls)-1].Name))
	}
	return without(reply.Text, inText), calls, nil
}

func cutOff(name string) llm.Call {
	return llm.Call{Name: name, Args: encode(map[string]any{}), Fault: faultCutOff}
}

// allCalls joins the calls that the server returned, those in the text and those
// that only the raw reply shows. Malformed ones point into source.
func (s *Session) allCalls(reply llm.Reply, inText []written) (source string, all []written) {
	raw := reply.Raw
	if reply.Thinking != "" {
		raw = strings.Replace(raw, strings.TrimSpace(reply.Thinking), "", 1)
	}
	if _, after, thought := strings.Cut(raw, "</think>"); thought {
		raw = after
	}
	shown := callsIn(reply.Text)
	inRaw := callsIn(raw)
	if len(inRaw) > len(shown)+len(reply.Calls) {
		all = slices.DeleteFunc(inRaw, func(w written) bool { return holds(shown, w.Call) && !holds(inText, w.Call) })
		for _, call := range reply.Calls {
			if !slices.ContainsFunc(all, func(w written) bool { return w.Name == call.Name }) {
				all = append(all, written{Call: call})
			}
		}
		return raw, all
	}
	for _, call := range reply.Calls {
		if call.Args == nil {
			call.Args = encode(map[string]any{})
		}
		all = append(all, written{Call: call})
	}
	for _, call := range inText {
		if !holds(all[:len(reply.Calls)], call.Call) {
			all = append(all, call)
		}
	}
	return reply.Text, all
}

// meant finds the calls in a reply's text that the model means to make: those
// to its own tools, unless it is only quoting a tool's result.
func (s *Session) meant(text string) []written {
	calls := slices.DeleteFunc(callsIn(text), func(w written) bool { return s.tool(w.Name) == nil })
	for _, message := range s.Messages {
		if message.Role != llm.Result || len(calls) == 0 {
			continue
		}
		for _, part := range append(stringsIn(message.Text), message.Text) {
			quoted := callsIn(part)
			calls = slices.DeleteFunc(calls, func(w written) bool { return holds(quoted, w.Call) })
		}
	}
	return calls
}

func holds(list []written, call llm.Call) bool {
	key := keyOf(call.Name, call.Args)
	return slices.ContainsFunc(list, func(w written) bool { return w.Name == call.Name && keyOf(w.Name, w.Args) == key })
}

// keyOf is equal for calls that are the same.
func keyOf(name string, args []byte) string { return name + string(encode(decode(args))) }

// rewrite has a malformed call written again under its tool's schema. It
// returns nil if that fails too.
func (s *Session) rewrite(ctx context.Context, t *tool.Tool, malformed string) ([]byte, error) {
	prompt := "This call is not valid JSON:\n" + malformed + "\nWrite only its arguments, as a JSON object."
	values, err := s.askValues(ctx, t, prompt, t.Params.Offered())
	if values == nil {
		return nil, err
	}
	return encode(values), nil
}
