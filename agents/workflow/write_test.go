package workflow_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"unicode/utf8"

	"signoff/agents/tool"
	"signoff/agents/workflow"
)

func readBack(t *testing.T, object map[string]any) map[string]any {
	t.Helper()
	text := "steps:\n  - id: a\n    value:" + workflow.WriteBlock(workflow.EscapeAll(object), "      ") + "\n"
	d, problems := workflow.Parse("written.yaml", []byte(text))
	if d == nil {
		t.Fatalf("%v in:\n%s", problems, text)
	}
	encoded, err := d.Steps[0].Input.Evaluate(&workflow.Scope{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := tool.DecodeArgs(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func textSurvives(t *testing.T, text string) {
	t.Helper()
	want := map[string]any{"text": text, "nested": []any{map[string]any{text: text}, text, true}}
	if got := readBack(t, want); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q came back as %q", text, got)
	}
}

func TestWrittenTextIsReadBackAsItWas(t *testing.T) {
	pieces := []string{"${{", "}}", "$", "{", "'", `"`, `\`, "\n", "\r", "\t", " ", "#", ": ", "- ", "null", "No", "1", "0x1", ".", "a", "é", "😀", "\u2028", "\ufeff", "\x00", "\x7f", "\u0085", "*", "&", "<<", ",", "]"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text := ""
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		textSurvives(t, text)
	}
}

func TestWrittenNumbersKeepTheirValue(t *testing.T) {
	for written, want := range map[json.Number]json.Number{"9007199254740993": "9007199254740993", "-0.25": "-0.25", "1e3": "1000", "2E-2": "0.02"} {
		if got := readBack(t, map[string]any{"n": written})["n"]; got != want {
			t.Errorf("%s came back as %#v", written, got)
		}
	}
}

func FuzzWrittenText(f *testing.F) {
	f.Add("a: ${{ b }}")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) && len(text) < 20 {
			textSurvives(t, text)
		}
	})
}
