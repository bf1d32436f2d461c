package ollama_test

import (
	"encoding/json"
	"testing"

	"signoff/agents/llm"
	"signoff/agents/llm/llmtest"
)

func schemas() map[string]string {
	return map[string]string{
		`{}`: `{}`,
		`{"properties":{"z":{"type":"integer","description":"Count.","minimum":0,"default":1},"a":true}}`:      `{"z":{"type":"integer","description":"Count. (minimum 0, default 1)"},"a":{}}`,
		`{"properties":{"k":{"oneOf":[{"const":9007199254740993},{"type":["string","null"]}]}}}`:               `{"k":{"anyOf":[{"enum":[9007199254740993]},{"type":["string","null"]}]}}`,
		`{"properties":{"l":{"items":{"$ref":"#/$defs/d"}}},"$defs":{"d":{"type":"string","format":"date"}}}`:  `{"l":{"items":{"type":"string","description":"(format \"date\")"}}}`,
		`{"allOf":[{"properties":{"b":{"type":"string"}}},{"properties":{"a":{"type":"string"}}}]}`:            `{"b":{"type":"string"},"a":{"type":"string"}}`,
		`{"$ref":"#/$defs/n","$defs":{"n":{"type":"object","properties":{"next":{"$ref":"#/$defs/n"}}}}}`:      `{"next":{"type":"object"}}`,
		`{"properties":{"far":{"$ref":"other.json","description":"Kept."},"odd":{"properties":3,"type":[1]}}}`: `{"far":{"description":"Kept."},"odd":{}}`,
	}
}

// offer returns a function that gives a schema's properties as the server sees them.
func offer(t testing.TB) func(*testing.T, string) (string, error) {
	scripted := llmtest.New(func(req llm.Request) llmtest.Turn {
		var params struct{ Properties json.RawMessage }
		_ = json.Unmarshal(req.Tools[0].Params, &params)
		return llmtest.Turn{Text: string(params.Properties)}
	})
	model := connect(t, scripted.Ollama(t)).Model("m")
	return func(t *testing.T, schema string) (string, error) {
		reply, err := llm.Collect(t.Context(), model, withTool(schema), nil)
		return reply.Text, err
	}
}

func TestSchemasAreRewrittenInWhatOllamaKeeps(t *testing.T) {
	send := offer(t)
	for schema, want := range schemas() {
		if got, err := send(t, schema); err != nil || got != want {
			t.Errorf("%s\ngave %s, %v\nwant %s", schema, got, err, want)
		}
	}
}

func FuzzAnyJSONCanBeOffered(f *testing.F) {
	for schema := range schemas() {
		f.Add(schema)
	}
	send := offer(f)
	f.Fuzz(func(t *testing.T, schema string) {
		if got, err := send(t, schema); json.Valid([]byte(schema)) && (err != nil || !json.Valid([]byte(got))) {
			t.Errorf("got %s, %v", got, err)
		}
	})
}
