package mcp

import (
	"encoding/json"
	"strings"
	"testing"
)

var schemas = []struct{ schema, good, bad string }{
	{`null`, `{"a":1}`, ``},
	{`{"type":"object"}`, `{}`, ``},
	{`{"properties":{"a":{"type":["string","null"]}},"required":["a"]}`, `{"a":null}`, `{"a":1}`},
	{`{"properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}`, `{"a":1}`, `{"a":"x"}`},
	{`{"$ref":"#/definitions/A","definitions":{"A":{"properties":{"a":{"type":"integer"},"next":{"$ref":"#/definitions/A"}}}}}`, `{"next":{"a":1}}`, `{"next":{"a":"x"}}`},
	{`{"properties":{"a":{"$ref":"https://example.com/a.json"},"b":{"$ref":"#/gone"},"c":{"type":"integer"}}}`, `{"a":1,"b":1}`, `{"c":"x"}`},
	{`{"properties":{"a":{"type":"string","pattern":"^(?!x)"}}}`, `{"a":"y"}`, `{"a":1}`},
	{`{"properties":{"a":{"oneOf":[{"type":"string","pattern":"^(?!x)"},{"type":"string","pattern":"^(?=x)"}]}}}`, `{"a":"y"}`, `{"a":1}`},
	{`{"properties":{"a":{"type":"string","default":null},"b":{"type":"integer","default":"5"}}}`, `{}`, `{"a":1}`},
	{`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"a":{"type":"number","minimum":0,"exclusiveMinimum":true,"required":true}}}`, `{"a":1}`, `{"a":-1}`},
	{`{"$schema":"https://json-schema.org/draft/2019-09/schema","properties":{"a":{"type":"any"},"b":true,"c":null,"d":{"items":[{"type":"string"}]}}}`, `{"a":1,"b":1,"c":1,"d":["x",1]}`, ``},
	{`{"properties":{"a":{"type":"string","hidden":true,"quoted":true}},"patternProperties":{"^x":{}},"additionalProperties":false}`, `{"a":"x","x1":1}`, `{"a":1}`},
	{strings.Repeat(`{"properties":{"a":`, 500) + `{}` + strings.Repeat(`}}`, 500), `{"a":{}}`, ``},
}

func TestAnySchemaLoadsAndStillChecks(t *testing.T) {
	for _, c := range schemas {
		var given any
		if err := json.Unmarshal([]byte(c.schema), &given); err != nil {
			t.Fatal(err)
		}
		schema, err := loadSchema(given)
		if err != nil {
			t.Fatalf("%s: %v", c.schema, err)
		}
		if _, err := schema.Check([]byte(c.good)); err != nil {
			t.Errorf("%s refuses %s: %v", c.schema, c.good, err)
		}
		if _, err := schema.Check([]byte(c.bad)); c.bad != "" && err == nil {
			t.Errorf("%s takes %s", c.schema, c.bad)
		}
		if whole, _ := schema.MarshalJSON(); strings.Contains(string(whole), "hidden") {
			t.Errorf("a server set a mark: %s", whole)
		}
	}
}

func FuzzLoadSchema(f *testing.F) {
	for _, c := range schemas[:len(schemas)-1] {
		f.Add(c.schema)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var given any
		if json.Unmarshal([]byte(text), &given) != nil {
			return
		}
		if _, err := loadSchema(given); err != nil {
			t.Fatal(err)
		}
	})
}
