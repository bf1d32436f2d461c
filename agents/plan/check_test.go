package plan_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"signoff/agents/llm/llmtest"
	"signoff/agents/plan"
	"signoff/agents/tool"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ name, request, tool, args, want string }{
		{"made-up optional values are left out", "Add Ann Lee", "add", `{"people":[{"name":"Ann Lee","city":"Paris","company":"Acme"}]}`, `add{"people":[{"name":"Ann Lee"}]}`},
		{"a made-up required value is a question", "Add someone", "add", `{"people":[{"name":"John Doe"}]}`, `add{"people":[{}]}?`},
		{"a reworded filter on a write is a question", "delete Contoso's customers in NYC", "delete", `{"company":"Contoso","city":"New York"}`, `delete{"company":"Contoso"}?`},
		{"a made-up filter on a read is left out", "find Contoso", "find", `{"company":"Contoso","city":"Rome"}`, `find{"company":"Contoso"}`},
		{"a made-up name among real ones is left out", "delete Ann Lee", "delete", `{"names":["John Doe","Ann Lee"]}`, `delete{"names":["Ann Lee"]}`},
		{"a miscopied letter is put right", "delete Jon Haddad's row", "delete", `{"names":["Jon Hadad"]}`, `delete{"names":["Jon Haddad"]}`},
		{"a miscopied number is not", "delete Unit 10432", "delete", `{"company":"Unit 10433"}`, `delete{}?`},
		{"a part of another value is no source", "Add Ann Lee", "add", `{"people":[{"name":"Ann Lee","company":"Lee"}]}`, `add{"people":[{"name":"Ann Lee"}]}`},
		{"unless it is also written by itself", "Add Ann Lee of Lee", "add", `{"people":[{"name":"Ann Lee","company":"Lee"}]}`, `add{"people":[{"company":"Lee","name":"Ann Lee"}]}`},
		{"a reworded name is a question", "delete Ann Lee and Bob Ray", "delete", `{"names":["Ann Lee","Robert Ray"]}`, `delete{"names":["Ann Lee"]}?`},
		{"a list left empty is a question", "delete some at Acme", "delete", `{"names":["John Doe"],"company":"Acme"}`, `delete{"company":"Acme","names":[]}?`},
		{"a blank filter names nothing, and stays", "delete Acme", "delete", `{"city":"","company":"Acme","other":null}`, `delete{"city":"","company":"Acme"}`},
		{"a blank name is no name", "delete Acme", "delete", `{"names":[""],"company":"Acme"}`, `delete{"company":"Acme","names":[]}?`},
		{"a required text may be empty", "empty a", "write", `{"path":"a","content":""}`, `write{"content":"","path":"a"}`},
		{"types are coerced", "3", "scale", `{"replicas":"3"}`, `scale{"replicas":3}`},
		{"integers keep 64 bits", "go", "scale", `{"replicas":9007199254740993}`, `scale{"replicas":9007199254740993}`},
		{"a record is put into its list", "Add Ann", "add", `{"name":"Ann","new_name":"Ann"}`, `add{"people":[{"name":"Ann"}]}`},
		{"an unknown filter is not dropped", "delete Acme in Peru", "delete", `{"company":"Acme","country":"Peru"}`, `delete{"company":"Acme","country":"Peru"}!`},
		{"hidden parameters are refused", "delete 7", "delete", `{"ids":["7"]}`, `delete{"ids":["7"]}!`},
		{"a missing value is a problem", "go", "scale", `{}`, `scale{}!`},
		{"a tool outside the whitelist is a problem", "go", "shell", `{}`, `shell{}!`},
		{"arguments that are no object are a problem", "go", "find", `[1]`, `find{}!`},
	} {
		t.Run(c.name, func(t *testing.T) {
			equal(t, brief([]plan.Call{small(c.request, nil).Check(llmtest.Call(c.tool, c.args))}), []string{c.want})
		})
	}
}

func TestEveryValueHasItsSource(t *testing.T) {
	s := newSession("for ann", nil)
	s.Evidence = append(s.Evidence, plan.Evidence{Source: plan.FromResult, Text: `{"log":"first\nR\u0026D"}`}, plan.Evidence{Source: plan.FromSelection, Text: "Ann, Bob"})
	s.Evidence = append(s.Evidence, plan.Evidence{Source: plan.FromAttachment, Text: "Cy"})
	s.Tools = []*tool.Tool{toolWith(t, "t", `{"type":"object","properties":{"level":{"enum":["high"]},"size":{"type":"integer","default":4}}}`)}
	got := s.Check(llmtest.Call("t", `{"a":"Ann","b":["Bob"],"c":"r&d","d":true,"e":"my own words","f":"Cy","level":"high"}`))
	equal(t, got.Sources, map[string]plan.Source{
		"a": plan.FromPerson, "b[0]": plan.FromSelection, "c": plan.FromResult, "d": plan.FromSchema,
		"e": plan.FromModel, "f": plan.FromAttachment, "level": plan.FromSchema, "size": plan.FromSchema,
	})
}

func TestSourcesAreWholeWords(t *testing.T) {
	for _, c := range []struct {
		request, value string
		found          bool
	}{
		{"ask ZOË  müller.", `"Zoë Müller"`, true},
		{"ask Zoe\u0308", `"Zoë"`, true},
		{"in STRASSE", `"Straße"`, true},
		{"O’Brien's file", `"O'Brien"`, true},
		{"删除王伟的记录", `"王伟"`, true},
		{"scale to 3.", `3.0`, true},
		{"김철수를 삭제해 줘", `"김철수"`, true},
		{"Acme에서 일해요", `"Acme"`, true},
		{"Poista asiakkaat Helsingissä", `"Helsinki"`, true},
		{"asiakkaat Turusta", `"Turku"`, true},
		{"asiakkaat Tampereella", `"Tampere"`, true},
		{"poista Matti Virtasen tiedot", `"Matti Virtanen"`, true},
		{"Lösche Peter Müllers Eintrag", `"Peter Müller"`, true},
		{"klienci w Warszawie", `"Warszawa"`, true},
		{"удали Анну Петрову", `"Анна Петрова"`, true},
		{"لقوه في بغداد وبالقاهرة", `"القاهرة"`, true},
		{"김철수를 삭제해 줘", `"김철"`, false},
		{"asiakkaat Lahdessa", `"Lahti"`, true},
		{"Entferne Michelle", `"Michael"`, false},
		{"Entferne Isabelle", `"Isaac"`, false},
		{"Entferne Nicole", `"Nico"`, false},
		{"Delete Julian", `"Julia"`, false},
		{"Delete Andreas", `"Andrea"`, false},
		{"удали Марину", `"Марк"`, false},
		{"ask Daniela", `"Daniel"`, false},
		{"ask Maria Rossi", `"Mario Rossi"`, false},
		{"ask Johnson", `"John"`, false},
		{"ask Martin", `"Mark"`, false},
		{"ask Kristin", `"Kristen"`, false},
		{"ask Anna", `"Ann"`, false},
		{"open notes.mds", `"notes.txt"`, false},
		{"ask Joanna", `"Ann"`, false},
		{"ask Zoë", `"Zo"`, false},
		{"scale to 13", `3`, false},
		{"scale to 3.5", `3`, false},
		{"scale to 5", `-5`, false},
	} {
		s := newSession(c.request, nil)
		s.Tools = []*tool.Tool{toolWith(t, "t", `{"type":"object"}`)}
		if source := s.Check(llmtest.Call("t", `{"v":`+c.value+`}`)).Sources["v"]; (source == plan.FromPerson) != c.found {
			t.Errorf("%s in %q came from %q", c.value, c.request, source)
		}
	}
}

func TestAFilterBesideIdentifyingNamesIsLeftOutUnasked(t *testing.T) {
	s := newSession("delete Ann", nil)
	s.Tools = []*tool.Tool{toolWith(t, "t", `{"type":"object","properties":{
		"names":{"type":"array","quoted":true,"identifies":true},"city":{"quoted":true,"filter":true}}}`)}
	equal(t, brief([]plan.Call{
		s.Check(llmtest.Call("t", `{"names":["Ann"],"city":"Rome"}`)),
		s.Check(llmtest.Call("t", `{"names":[],"city":"Rome"}`)),
	}), []string{`t{"names":["Ann"]}`, `t{"names":[]}?`})
}

func TestPolicyComesBeforeAQuestion(t *testing.T) {
	s := newSession("delete Acme", nil)
	s.Denied = func(string, json.RawMessage) string { return "policy denies it" }
	got := s.Check(llmtest.Call("delete", `{"city":"Rome"}`))
	equal(t, []string{got.Problem, got.Question}, []string{"policy denies it", ""})
}

func TestWhatIsLeftOutCanBePutBackAndNeverWidensUnasked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := []string{"Ann", "Bob", "Cyd", "Dee", "Eve", "Fay"}
	for range 300 {
		random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		request := strings.Join(pool[:random.IntN(len(pool))], ", ")
		random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
		proposed := filter{Names: pool[1 : 2+random.IntN(4)], City: pool[0]}
		raw, _ := json.Marshal(proposed)
		got := newSession(request, nil).Check(llmtest.Call("delete", string(raw)))

		var kept, restored filter
		args, _ := tool.DecodeArgs(got.Args)
		for _, value := range got.LeftOut {
			value.Path.Set(args, value.Value)
		}
		raw, _ = json.Marshal(args)
		if json.Unmarshal(got.Args, &kept) != nil || json.Unmarshal(raw, &restored) != nil {
			t.Fatalf("%s or %s is no filter", got.Args, raw)
		}
		if got.Question == "" && (kept.City == "" || len(kept.Names) == 0) {
			t.Fatalf("%+v was widened to %s", proposed, got.Args)
		}
		equal(t, []any{restored.City, len(restored.Names)}, []any{proposed.City, len(proposed.Names)})
	}
}

func TestAFilterInAFormThatIsNotKnownIsAskedAboutAndNeverDropped(t *testing.T) {
	s := newSession("Smaž Annu v Praze", nil)
	s.Evidence = append(s.Evidence, plan.Evidence{Source: plan.FromSelection, Text: "Anna"})
	s.Tools = []*tool.Tool{toolWith(t, "t", `{"type":"object","properties":{
		"names":{"type":"array","quoted":true,"identifies":true},"city":{"quoted":true,"filter":true}}}`)}
	got := s.Check(llmtest.Call("t", `{"names":["Anna"],"city":"Praha"}`))
	equal(t, brief([]plan.Call{got}), []string{`t{"names":["Anna"]}?`})
	equal(t, changes(got), []string{"quoted city Praha"})
}
