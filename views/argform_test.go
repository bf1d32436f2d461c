package views_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"signoff/agents/tool"
	"signoff/views"
)

func TestAnEditChangesOnlyWhatWasTouched(t *testing.T) {
	schema, err := tool.SchemaFor[struct {
		Text   string   `json:"text"`
		Note   string   `json:"note,omitempty"`
		Count  int64    `json:"count,omitempty"`
		Force  bool     `json:"force,omitempty"`
		Names  []string `json:"names,omitempty"`
		People []struct {
			Name string `json:"name"`
		} `json:"people,omitempty"`
	}]()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ base, form, want string }{
		{`{"text":"a\r\nb\n"}`, "arg.text=a%0D%0Ab%0D%0A&arg.note=", `{"text":"a\r\nb\n"}`},
		{`{"text":"a\r\nb"}`, "arg.text=a%0D%0Ac", `{"text":"a\r\nc"}`},
		{`{"text":"a\nb"}`, "arg.text=a%0D%0Ac", `{"text":"a\nc"}`},
		{`{"text":"a","note":"n"}`, "arg.text=&arg.note=", `{"note":null,"text":""}`},
		{`{"text":"a"}`, "arg.text=12&arg.count=9007199254740993&arg.force=true", `{"count":9007199254740993,"force":true,"text":"12"}`},
		{`{"names":["a","b"]}`, "arg.names=a%0D%0A%0D%0Ac", `{"names":["a","c"]}`},
		{`{"people":[{"name":"a"},{"name":"b"}]}`, "arg.people[0].name=&arg.people[1].name=c", `{"people":[{"name":"c"}]}`},
		{`{}`, "arg.count=many", "count takes a number"},
	} {
		form, _ := url.ParseQuery(c.form)
		got, err := views.ReadArgs(schema, json.RawMessage(c.base), form)
		if string(got) != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s with %s: got %s, %v; want %s", c.base, c.form, got, err, c.want)
		}
	}
}
