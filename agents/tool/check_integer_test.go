package tool_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"signoff/agents/tool"
)

func TestAnIntegerArrivesExactlyOrIsRefused(t *testing.T) {
	schema := parseSchema(`{"type":"object","properties":{"n":{"type":"integer"},"maybe":{"type":["integer","null"]},
		"list":{"type":"array","items":{"type":"integer"}},"map":{"type":"object","additionalProperties":{"type":"integer"}}}}`)
	for given, want := range map[string]string{
		"1e3": "1000", "3.0": "3", "-0": "0", "2.5E1": "25", "9007199254740993": "9007199254740993", "9007199254740993.0": "9007199254740993",
		"18446744073709551615": "18446744073709551615", "-9223372036854775808": "-9223372036854775808",
		"1e30": "", "9007199254740993.5": "", "1.00000000000000000001": "", "18446744073709551616": "", "1e-999999999": "", "1e999999999": "",
	} {
		for _, place := range []string{`{"n":#}`, `{"maybe":#}`, `{"list":[#]}`, `{"map":{"k":#}}`} {
			got, err := schema.Check(json.RawMessage(strings.Replace(place, "#", given, 1)))
			if want == "" && err == nil || want != "" && string(got) != strings.Replace(place, "#", want, 1) {
				t.Errorf("%s in %s gave %s, %v", given, place, got, err)
			}
		}
	}
}

func TestASchemaComesBackFromJSONAsItWas(t *testing.T) {
	const text = `{"type":"object","properties":{"z":{"type":"integer","enum":[9007199254740993]},` +
		`"a":{"anyOf":[{"type":"object","properties":{"y":{"const":9007199254740995},"b":{"type":"string"}}}]}}}`
	schema := parseSchema(text)
	if got := string(must(json.Marshal(schema))); got != text {
		t.Errorf("got %s", got)
	}
	for args, fits := range map[string]bool{
		`{"z":9007199254740993}`: true, `{"z":9007199254740992}`: false, `{"a":{"y":9007199254740995}}`: true, `{"a":{"y":9007199254740996}}`: false,
	} {
		if _, err := schema.Check(json.RawMessage(args)); (err == nil) != fits {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func FuzzCheckKeepsAnIntegersValue(f *testing.F) {
	for _, seed := range []string{"1e3", "-12.50e1", "9007199254740993.5", "0"} {
		f.Add(seed)
	}
	schema := must(tool.SchemaFor[struct {
		N int64 `json:"n"`
	}]())
	f.Fuzz(func(t *testing.T, text string) {
		raw := json.RawMessage(`{"n":` + text + `}`)
		checked, err := schema.Check(raw)
		if err != nil {
			return
		}
		given, _ := new(big.Rat).SetString(must(tool.DecodeArgs(raw))["n"].(json.Number).String())
		if got := string(checked); got != `{"n":`+given.RatString()+`}` {
			t.Errorf("%s became %s", text, got)
		}
	})
}
