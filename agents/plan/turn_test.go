package plan_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

const readA = `{"name": "read", "arguments": {"path": "a"}}`

func TestCallsWrittenAsTextAreRecovered(t *testing.T) {
	for text, left := range map[string]string{
		"I will look.\n```json\n" + readA + "\n```": "I will look.",
		readA:                                    "",
		"<tool_call>[" + readA + "]</tool_call>": "",
		"<tool_call>" + readA + "</tool_call>\nThen I will answer.":                                            "Then I will answer.",
		"Looking.\n<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>": "Looking.",
		`<function=read>{"path": "a"}</function> Soon.`:                                                        "Soon.",
		`Now: {"parameters": {"path": "a"}, "name": "read"}`:                                                   "Now:",
		`{"tool_calls":[{"function":{"name":"read","arguments":"{\"path\":\"a\"}"}}]}`:                         "",
	} {
		turn := newSession("read a", script{plan.Assistant: {say(text)}}).turn(t)
		equal(t, brief(turn.Calls), []string{`read{"path":"a"}`})
		equal(t, turn.Text, left)
		equal(t, turn.Calls[0].Changes[0].By, plan.TextCall)
		equal(t, turn.Calls[0].WhyAsk() != "", true)
	}
}

func TestTagsTakeTheirTypesFromTheSchemaAndKeepTheirText(t *testing.T) {
	const text = "<function=scale>\n<parameter=replicas>\n3\n</parameter>\n<parameter=wait>\nTrue\n</parameter>\n</function>\n" +
		"<function=write>\n<parameter=path>\n7\n</parameter>\n<parameter=content>\n  {a} <b>\n\n</parameter>\n</function>"
	turn := newSession("go", script{plan.Assistant: {say(text)}}).turn(t)
	equal(t, brief(turn.Calls), []string{`scale{"replicas":3,"wait":true}`, `write{"content":"  {a} <b>\n","path":"7"}`})
}

func TestASketchShowsACallAsItIsWritten(t *testing.T) {
	const whole = `<tool_call>[` + readA + `, {"name": "write", "arguments": {"path": "b \"c\"", "content": "hello"}}]`
	seen := map[string]bool{}
	for end := range len(whole) + 1 {
		if sketch := plan.Sketch(whole[:end]); len(sketch) == 2 {
			seen[string(sketch[1].Args)] = true
		}
	}
	for _, want := range []string{`{}`, `{"path":"b"}`, `{"path":"b \"c\""}`, `{"content":"he","path":"b \"c\""}`} {
		equal(t, seen[want], true)
	}
}

func TestOtherJSONStaysText(t *testing.T) {
	for _, text := range []string{
		`To remove them you would send {"name": "delete", "arguments": {}}, which I will not do.`,
		"A call looks like this:\n```json\n" + `{"name": "delete", "arguments": {}}` + "\n```\nShall I?",
		"Qwen writes `<function=delete></function>` for that.",
		"Or:\n```\n" + `<tool_call>{"name": "delete", "arguments": {}}</tool_call>` + "\n```\nShall I?",
		`Try {"name": "shell", "arguments": {}}`,
		`{"name": "read", "description": "Read a file.", "parameters": {"type": "object"}}`,
		"The file says:\n```json\n" + readA + "\n```",
	} {
		s := newSession("what is in it?", script{plan.Assistant: {say(text)}})
		s.ran(calls("read", `{"path":"b"}`), `Run {"name":"read","arguments":{"path":"a"}}`)
		equal(t, s.turn(t), plan.Turn{Text: text})
	}
}

func TestACallThatTheServerLost(t *testing.T) {
	reply := calls("read", `{"path":"a"}`)
	reply.Raw = `<tool_call>[{"name": "scale", "arguments": {"replicas": three}}, ` + readA + `]</tool_call>`
	for repair, want := range map[string]string{`{"replicas": 3}`: `scale{"replicas":3}`, "no idea": "scale{}!"} {
		s := small("scale to three, read a", script{plan.Assistant: {reply}, plan.Executor: {say(repair)}})
		equal(t, brief(s.turn(t).Calls), []string{want, `read{"path":"a"}`})
	}

	reply.Raw = `[` + readA + `, {"name": "shell", "arguments": {}}]`
	equal(t, brief(newSession("go", script{plan.Assistant: {reply}}).turn(t).Calls), []string{`read{"path":"a"}`, "shell{}!"})

	reply.Raw = `<think>{"name": "delete", "arguments": {}}</think>` + readA
	equal(t, brief(newSession("go", script{plan.Assistant: {reply}}).turn(t).Calls), []string{`read{"path":"a"}`})
}

func TestATruncatedReplyNeverPassesAsWhole(t *testing.T) {
	reply := calls("read", `{"path":"a"}`)
	reply.Truncated = true
	for raw, want := range map[string]string{"": "read{}!", readA + `{"name": "write", "arguments": {"path": "b", "content": "hal`: "write{}!"} {
		reply.Raw = raw
		equal(t, brief(newSession("go", script{plan.Assistant: {reply}}).turn(t).Calls), []string{`read{"path":"a"}`, want})
	}
}

func TestARoundedNumberIsRefused(t *testing.T) {
	reply := calls("scale", `{"replicas":9007199254740992}`)
	reply.Calls[0].Fault = "a number was rounded"
	if got := newSession("go", script{plan.Assistant: {reply}}).turn(t).Calls[0]; !strings.Contains(got.Problem, "rounded") {
		t.Errorf("got %+v", got)
	}
}

func TestAnEmptyReplyIsRepairedOnce(t *testing.T) {
	s := newSession("hi", script{plan.Assistant: {say("<tool_call>[]</tool_call>")}, plan.Executor: {say("Hello.")}})
	equal(t, s.turn(t).Text, "Hello.")
	equal(t, len(s.requests[1].Tools), 0)

	s = newSession("hi", script{plan.Assistant: {say("")}, plan.Executor: {say(" ")}})
	if _, err := s.Turn(t.Context()); !errors.Is(err, plan.ErrEmptyReply) {
		t.Errorf("got %v", err)
	}
}

func TestWithoutNativeToolsChatJustChats(t *testing.T) {
	s := newSession("read a", script{plan.Assistant: {say(readA)}})
	s.NativeTools = false
	equal(t, s.turn(t), plan.Turn{Text: readA})
	equal(t, len(s.requests[0].Tools), 0)
}

func TestAFailedRequestIsReturnedWrapped(t *testing.T) {
	s := newSession("go", nil)
	s.Ask = func(context.Context, plan.Role, llm.Request) (llm.Reply, error) { return say(readA), llm.ErrCutOff }
	_, turnErr := s.Turn(t.Context())
	_, planErr := s.Plan(t.Context())
	_, answerErr := s.Answer(t.Context(), nil)
	_, fillErr := s.Fill(t.Context(), plan.Call{Tool: "read", Open: []plan.Open{{Param: "path"}}}, nil)
	for i, err := range []error{turnErr, planErr, answerErr, fillErr} {
		if !errors.Is(err, llm.ErrCutOff) {
			t.Errorf("%d: got %v", i, err)
		}
	}
}

func TestAnswer(t *testing.T) {
	output, err := tool.SchemaFor[scaling]()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name    string
		output  *tool.Schema
		replies []llm.Reply
		want    string
		err     error
	}{
		{"words", nil, []llm.Reply{say("Two <b>.")}, `"Two <b>."`, nil},
		{"never a call", nil, []llm.Reply{calls("read", `{"path":"a"}`), say("Done.")}, `"Done."`, nil},
		{"never empty", nil, []llm.Reply{say(""), say(readA)}, "", plan.ErrEmptyReply},
		{"typed", output, []llm.Reply{say("```json\n{\"replicas\": \"2\"}\n```")}, `{"replicas":2}`, nil},
		{"repaired", output, []llm.Reply{say("Two."), say(`{"replicas": 2}`)}, `{"replicas":2}`, nil},
		{"twice wrong", output, []llm.Reply{say("Two."), say(`{}`)}, "", plan.ErrBadAnswer},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSession("how many?", script{plan.Assistant: c.replies})
			got, err := s.Answer(t.Context(), c.output)
			if string(got) != c.want || !errors.Is(err, c.err) {
				t.Errorf("got %s, %v", got, err)
			}
			equal(t, s.requests[0].Format != nil, c.output != nil)
		})
	}
}

func FuzzTurn(f *testing.F) {
	f.Add(readA, "")
	f.Add("```json\n["+readA+", {'name': 'write', 'arguments': {", `{"name": scale, "arguments": {{}}}`+readA)
	f.Add(`{"name":"add","arguments":{"people":[[],{"name":[""]}],"name":1}}`, "</think>{")
	f.Add("<function=read><parameter=path>a</parameter></function><function=scale>{", "<function=read>`")
	f.Fuzz(func(t *testing.T, text, raw string) {
		for _, call := range plan.Sketch(text) {
			if _, err := tool.DecodeArgs(call.Args); err != nil {
				t.Fatal(err)
			}
		}
		s := small("read a "+raw, nil)
		s.Ask = func(context.Context, plan.Role, llm.Request) (llm.Reply, error) {
			return llm.Reply{Text: text, End: llm.End{Raw: raw}}, nil
		}
		turn, err := s.Turn(t.Context())
		if (err == nil) == (turn.Text == "" && len(turn.Calls) == 0) {
			t.Fatalf("got %+v, %v", turn, err)
		}
		for _, call := range turn.Calls {
			if _, err := tool.DecodeArgs(call.Args); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestACallThatIsSpelledOutAndThenMadeIsOneCall(t *testing.T) {
	const made = "<tool_call>" + readA + "</tool_call>"
	for raw, want := range map[string]int{"<tools>" + readA + "</tools>" + made: 1, made + made: 2} {
		for _, reply := range []llm.Reply{calls("read", `{"path":"a"}`), calls("read", `{"path":"a"}`, "read", `{"path":"a"}`)} {
			reply.Raw = raw
			equal(t, len(newSession("go", script{plan.Assistant: {reply}}).turn(t).Calls), want)
		}
	}
	recap := say(`I have planned this: {"name": "delete", "arguments": ` + deleteAnn + `}`)
	equal(t, len(newSession(job, script{plan.Planner: {calls("delete", deleteAnn), recap}}).plan(t).Steps), 1)
	again := say("Once more.\n<function=scale><parameter=replicas>1</parameter></function>")
	equal(t, len(newSession("go", script{plan.Planner: {again, again}}).plan(t).Steps), 2)
}
