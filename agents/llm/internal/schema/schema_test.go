package schema_test

import (
	"encoding/json"
	"testing"

	"signoff/agents/llm/internal/schema"
)

func TestParams(t *testing.T) {
	const (
		empty = `{"type":"object","properties":{}}`
		sound = `{"properties":{"z":{"const":9007199254740993},"é\"":{"default":{"type":"array"}}},"type":"object"}`
	)
	for _, c := range []struct {
		from, want string
		whole      bool
	}{
		{``, empty, true},
		{`true`, empty, true},
		{`{"type":"object","properties":null,"required":null}`, empty, true},
		{sound, sound, true},
		{
			`{"properties":{"a":{"type":"array","items":{"type":["array","null"]}}}}`,
			`{"properties":{"a":{"type":"array","items":{"type":["array","null"],"items":{}}}},"type":"object"}`, true,
		},
		{
			`{"oneOf":[{"properties":{"k":{"const":1},"a":{}},"required":["a"]},{"properties":{"k":{"const":2}}}]}`,
			`{"type":"object","properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"a":{}}}`, false,
		},
		{
			`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a","required":["b"]}}}`,
			`{"$defs":{"a":{"$ref":"#/$defs/a","required":["b"]}},"type":"object","properties":{},"required":["b"]}`,
			false,
		},
	} {
		if got, whole := schema.Params([]byte(c.from)); string(got) != c.want || whole != c.whole {
			t.Errorf("%s gave\n%s, %t; want\n%s", c.from, got, whole, c.want)
		}
	}
}

func TestPlainKeepsNamesTypesAndDescriptions(t *testing.T) {
	const (
		from = `{"type":"object","required":["z","gone"],"properties":{"z":{"type":["null","array"],"items":[{}]},` +
			`"a":{"$ref":"#","description":"Ä"},"b":true}}`
		want = `{"type":"object","properties":{"z":{"type":"array","items":{}},"a":{"description":"Ä"},"b":{}},` +
			`"required":["z"]}`
	)
	if got := schema.Plain([]byte(from)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestStrictTellsWhatItDrops(t *testing.T) {
	const (
		from = `{"$schema":"x","properties":{"minimum":{"minimum":1,"description":"N"},` +
			`"a":{"oneOf":[{"format":"date"}]}}}`
		want = `{"properties":{"minimum":{"description":"N (minimum 1)"},"a":{"anyOf":[{"format":"date"}]}},` +
			`"additionalProperties":false}`
	)
	if got := schema.Strict([]byte(from)); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func FuzzAnySchemaGivesAnObject(f *testing.F) {
	f.Add(`{"allOf":[{"$ref":"#/allOf"}],"properties":{"a":{"type":"array","oneOf":[true]}}}`)
	f.Add(` {"properties":[1],"required":true,"items":"\u00e9"}`)
	f.Fuzz(func(t *testing.T, from string) {
		params, _ := schema.Params([]byte(from))
		again, whole := schema.Params(params)
		if !schema.OfObject(params) || !schema.OfObject(schema.Plain(params)) || !whole || !json.Valid(again) {
			t.Errorf("got %s, and then %s", params, again)
		}
		if strict := schema.Strict([]byte(from)); json.Valid([]byte(from)) && !json.Valid(strict) {
			t.Errorf("the strict form is %s", strict)
		}
	})
}
