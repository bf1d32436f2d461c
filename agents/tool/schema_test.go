package tool_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"signoff/agents/tool"
)

type person struct {
	Name string `json:"name"`
	City string `json:"city,omitempty" tool:"filter"`
}

type order struct {
	Zip    string   `json:"zip" jsonschema:"Postal code"`
	ID     int64    `json:"id,omitempty"`
	Rush   *bool    `json:"rush,omitempty"`
	People []person `json:"people,omitempty" tool:"quoted"`
	Rows   []int64  `json:"rows,omitempty" tool:"hidden"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseSchema(text string) *tool.Schema {
	var schema tool.Schema
	return must(&schema, json.Unmarshal([]byte(text), &schema))
}

func TestModelsSeeNoMarksAndNoHiddenParameters(t *testing.T) {
	schema := must(tool.SchemaFor[order]())
	offered := string(schema.Offered())
	for _, word := range []string{"quoted", "filter", "hidden", "rows", "null"} {
		if strings.Contains(offered, word) {
			t.Errorf("%s is in %s", word, offered)
		}
	}
	if !strings.HasPrefix(offered, `{"type":"object","properties":{"zip":{"type":"string","description":"Postal code"},"id"`) {
		t.Error(offered)
	}
	type withRequiredHidden struct {
		Rows []int `json:"rows" tool:"hidden"`
	}
	if offered := string(must(tool.SchemaFor[withRequiredHidden]()).Offered()); strings.Contains(offered, "rows") {
		t.Error(offered)
	}
}

func TestSchemaForRefuses(t *testing.T) {
	type misspelt struct {
		Name string `tool:"qouted"`
	}
	if _, err := tool.SchemaFor[misspelt](); err == nil || !strings.Contains(err.Error(), "qouted") {
		t.Errorf("got %v", err)
	}
	if _, err := tool.SchemaFor[string](); err == nil {
		t.Error("a string became parameters")
	}
}

func TestCheck(t *testing.T) {
	schema := must(tool.SchemaFor[order]())
	for args, want := range map[string]string{
		`{ "zip": "<1>", "id": 9007199254740993, "rush": null }`: `{"id":9007199254740993,"zip":"<1>"}`,
		`{"zip":"","rows":[3.00]}`:                               `{"rows":[3],"zip":""}`,
	} {
		if got, err := schema.Check([]byte(args)); string(got) != want || err != nil {
			t.Errorf("%s: got %s, %v", args, got, err)
		}
	}
	for args, want := range map[string]string{
		``: "zip", `[]`: "JSON object", `{"zip":"1"} x`: "more text", `{"zip":1}`: "zip: ", `{"zip":1e999}`: "zip: ", `{"zip":"1","ZIP":"2"}`: "ZIP",
		`{"zip":"1","people":[{"name":2}]}`: "people[].name: ", `{"zip":"1","id":1.5}`: "id: ",
	} {
		if got, err := schema.Check([]byte(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %q", args, got, err, want)
		}
	}
}

func TestDefaultsInsideDefaults(t *testing.T) {
	schema := parseSchema(`{"type":"object","properties":{"page":{"type":"object","default":{},"properties":{"size":{"type":"integer","default":9007199254740993}}}}}`)
	if got := must(schema.Check(nil)); string(got) != `{"page":{"size":9007199254740993}}` {
		t.Errorf("got %s", got)
	}
}

func TestCoerce(t *testing.T) {
	schema := must(tool.SchemaFor[order]())
	for given, want := range map[string]string{
		`{"id":"9007199254740993","rush":"True","zip":1234}`: `{"id":9007199254740993,"rush":true,"zip":"1234"}`,
		`{"people":"{\"name\":7}","rows":"[1,\"2\"]"}`:       `{"people":[{"name":"7"}],"rows":[1,2]}`,
		`{"rows":"4","zip":"007"}`:                           `{"rows":[4],"zip":"007"}`,
		`{"id":"3 or 4","other":"5","rush":"1"}`:             `{"id":"3 or 4","other":"5","rush":"1"}`,
	} {
		args := must(tool.DecodeArgs([]byte(given)))
		schema.Coerce(args)
		if got := must(tool.Encode(args)); string(got) != want {
			t.Errorf("%s: got %s", given, got)
		}
	}
}

func TestFieldsComeInDeclaredOrderWithInheritedMarks(t *testing.T) {
	var got []string
	for _, f := range must(tool.SchemaFor[order]()).Fields(must(tool.DecodeArgs([]byte(`{"extra":1,"people":[{"name":"Ann"}],"rows":[]}`)))) {
		got = append(got, fmt.Sprintf("%v %v %v %v %v %v", f.Path, f.Value, f.Required, f.Quoted, f.Filter, f.Hidden))
	}
	want := []string{
		"zip <nil> true false false false", "id <nil> false false false false", "rush <nil> false false false false",
		"people[0].name Ann true true false false", "people[0].city <nil> false true true false",
		"rows [] false false false true", "extra 1 false false false false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSettingEachFieldRebuildsTheArguments(t *testing.T) {
	schema, random := must(tool.SchemaFor[order]()), rand.New(rand.NewPCG(7, 8))
	for range 200 {
		given := order{Zip: fmt.Sprint(random.Int()), ID: random.Int64()}
		for range random.IntN(4) {
			given.People = append(given.People, person{"n", strings.Repeat("c", random.IntN(2))})
			given.Rows = append(given.Rows, -random.Int64())
		}
		args, rebuilt := must(tool.DecodeArgs(must(schema.Check(must(tool.Encode(given)))))), map[string]any{}
		for _, field := range schema.Fields(args) {
			var stored tool.Path
			if err := json.Unmarshal(must(json.Marshal(field.Path)), &stored); err != nil {
				t.Fatal(err)
			}
			if field.Value != nil {
				stored.Set(rebuilt, field.Value)
			}
		}
		var got order
		if err := json.Unmarshal(must(tool.Encode(rebuilt)), &got); err != nil || !reflect.DeepEqual(got, given) {
			t.Fatalf("%+v became %+v, %v", given, got, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	schema := must(tool.SchemaFor[order]())
	f.Add(`{"zip":1,"id":"3.0","people":{"name":"a","city":null},"rows":"[1]"}`)
	f.Fuzz(func(t *testing.T, text string) {
		args, err := tool.DecodeArgs([]byte(text))
		if err != nil {
			return
		}
		schema.Coerce(args)
		once, err := schema.Check(must(tool.Encode(args)))
		if err != nil {
			return
		}
		if twice, err := schema.Check(once); string(twice) != string(once) || err != nil {
			t.Errorf("%s became %s, %v", once, twice, err)
		}
	})
}
