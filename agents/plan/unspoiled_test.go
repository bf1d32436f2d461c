package plan_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

type (
	ticket struct {
		Assignee *string   `json:"assignee,omitempty"`
		Labels   *[]string `json:"labels,omitempty"`
	}
	excerpt struct {
		Path  string `json:"path"`
		Lines int    `json:"lines,omitempty"`
	}
	change struct {
		Path string `json:"path"`
		Old  string `json:"old"`
		New  string `json:"new"`
	}
	pause struct {
		Seconds int `json:"seconds"`
	}
)

func withMoreTools(s *session) *session {
	s.Tools = append(s.Tools,
		tool.Func("stop", "Stop the service.", never[struct{}]), tool.Func("start", "Start the service.", never[struct{}]),
		tool.Func("migrate", "Run a migration.", never[location]), tool.Func("update", "Update the ticket.", never[ticket]),
		tool.Func("head", "Read lines.", never[excerpt], tool.ReadOnly()), tool.Func("edit", "Edit a file.", never[change]),
		tool.Func("mute", "Mute alerts.", never[pause]), tool.Func("get_weather", "Get the weather.", never[location], tool.ReadOnly()),
		tool.Func("current_time", "Tell the time.", never[struct{}], tool.ReadOnly()))
	return s
}

// wantUnspoiled checks that a model's turns come out as they went in, in plan mode and in chat.
func wantUnspoiled(t *testing.T, open func(string, script) *session, request string, turns []llm.Reply) {
	t.Helper()
	var want []string
	for _, turn := range turns {
		for _, call := range turn.Calls {
			args, _ := tool.DecodeArgs(call.Args)
			canonical, _ := tool.Encode(args)
			want = append(want, call.Name+string(canonical))
		}
	}
	_, steps := withMoreTools(open(request, script{plan.Planner: turns})).afterReads(t, "foo")
	chat := withMoreTools(open(request, script{plan.Assistant: turns}))
	var chatted []plan.Call
	for _, turn := range turns {
		chatted = append(chatted, chat.turn(t).Calls...)
		chat.ran(llm.Reply{End: llm.End{Calls: slices.Clone(turn.Calls)}}, slices.Repeat([]string{"foo"}, len(turn.Calls))...)
	}
	for i, call := range chatted {
		chatted[i], _ = chat.Fill(t.Context(), call, nil) // a failure leaves no call, which is no match
	}
	for _, got := range [][]plan.Call{steps, chatted} {
		changed := slices.ContainsFunc(got, func(call plan.Call) bool { return len(call.Changes)+len(call.Open) > 0 })
		if !slices.Equal(brief(got), want) || changed {
			t.Errorf("%q:\ngot  %v, changed: %v\nwant %v", request, brief(got), changed, want)
		}
	}
}

func oneATurn(reply llm.Reply) (turns []llm.Reply) {
	for _, call := range reply.Calls {
		turns = append(turns, llm.Reply{End: llm.End{Calls: []llm.Call{call}}})
	}
	return turns
}

func TestRightCallsStayRightEvenWithEveryRepair(t *testing.T) {
	edit := func(name string) string { return `{"path":"svc/` + name + `","old":"foo","new":"bar"}` }
	for request, reply := range map[string]llm.Reply{
		"Stop the service, run m1, start it, then stop it, run m2 and start it again": calls(
			"stop", `{}`, "migrate", `{"path":"m1"}`, "start", `{}`, "stop", `{}`, "migrate", `{"path":"m2"}`, "start", `{}`),
		"Rename the function in a.go, b.go and c.go": calls("read", `{"path":"svc/a.go"}`, "read", `{"path":"svc/b.go"}`,
			"read", `{"path":"svc/c.go"}`, "edit", edit("a.go"), "edit", edit("b.go"), "edit", edit("c.go")),
		"Clear the assignee and the labels":                          calls("update", `{"assignee":"","labels":[]}`),
		"Show the server's nginx.conf":                               calls("read", `{"path":"/etc/nginx/nginx.conf"}`),
		"Lösche Peter Müllers Eintrag":                               calls("delete", `{"names":["Peter Müller"]}`),
		"Delete Ann Lee, and tell me how it is outside at this time": calls("delete", deleteAnn, "get_weather", `{"path":"here"}`),
		"Show the first ten rows of a.csv":                           calls("head", `{"path":"a.csv","lines":10}`),
		"Zeig die ersten zehn Zeilen von a.csv":                      calls("head", `{"path":"a.csv","lines":10}`),
		"Zeige die ersten zehn Zeilen von my-notes.txt":              calls("head", `{"path":"my-notes.txt","lines":10}`),
		"Schreibe Hallo in eine neue Datei, nicht in notes.txt":      calls("write", `{"path":"neu.txt","content":"Hallo"}`),
		"Mute the alerts for 2 hours":                                calls("mute", `{"seconds":7200}`),
		"Coupe les alertes pendant deux heures":                      calls("mute", `{"seconds":7200}`),
		"Supprime Ann Lee puis ajoute Bob Ray":                       whole(),
		"김철수를 삭제해 줘":                                                 calls("delete", `{"names":["김철수"]}`),
		"Poista Ann Lee Helsingistä":                                 calls("delete", `{"names":["Ann Lee"],"city":"Helsinki"}`),
	} {
		for _, open := range []func(string, script) *session{newSession, small} {
			wantUnspoiled(t, open, request, []llm.Reply{reply})
			wantUnspoiled(t, open, request, oneATurn(reply))
		}
	}
}

func TestAnyCallsThatFitTheirSchemasComeOutUnchangedInOrderAndNumber(t *testing.T) {
	requests := append([]string{"Lösche a.txt und füge Bob hinzu", "读取文件，然后提交", "the first ten, for 2 hours at this time"}, randomClauses[:10]...)
	texts := []string{"", " ", "a.txt", "/etc/nginx/a.txt", "svc/a.txt", "3", "Ann Le", "文件", "<b>\n", readA}
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 1))
		text := func() string { return pick(random, texts) }
		var turns []llm.Reply
		for range 1 + random.IntN(6) {
			var turn llm.Reply
			for range 1 + random.IntN(3) {
				name, args := pick(random, []func() (string, any){
					func() (string, any) { return pick(random, []string{"stop", "start", "current_time"}), struct{}{} },
					func() (string, any) { return pick(random, []string{"read", "migrate"}), location{text()} },
					func() (string, any) { return "write", file{text(), text()} },
					func() (string, any) { return "head", excerpt{text(), random.IntN(3) * 10} },
					func() (string, any) { return "mute", pause{random.IntN(3) * 3600} },
					func() (string, any) {
						return "update", ticket{new(text()), new(append([]string{}, texts[:random.IntN(3)]...))}
					},
				})()
				raw, _ := json.Marshal(args)
				turn.Calls = append(turn.Calls, llm.Call{Name: name, Args: raw})
			}
			turns = append(turns, turn)
		}
		wantUnspoiled(t, newSession, pick(random, requests)+pick(random, randomJoints)+pick(random, requests), turns)
	}
}

func TestWithoutRepairsACallThatMissesItsSchemaIsOnlyReported(t *testing.T) {
	s := newSession("scale to 3", script{plan.Assistant: {calls("scale", `{"replicas":"3"}`)}})
	s.Try = func(context.Context, string, json.RawMessage) error { return nil }
	equal(t, brief(s.turn(t).Calls), []string{`scale{"replicas":"3"}!`})
}
