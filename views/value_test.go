package views_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"signoff/views"
)

// shown lists a page's texts, and the names of its elements.
func shown(t testing.TB, page string) (texts, elements []string) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			elements = append(elements, node.Data)
		} else if text := strings.TrimSpace(node.Data); text != "" {
			texts = append(texts, text)
		}
	}
	return texts, elements
}

func TestAResultIsShownWithoutItsJSON(t *testing.T) {
	for value, want := range map[string]string{
		`"plain"`:                   "plain",
		`9007199254740993`:          "9007199254740993",
		`["a.md","b.md"]`:           "a.md\nb.md",
		`["a\nb"]`:                  "[\n  \"a\\nb\"\n]",
		`{"exit_code":0,"rows":[]}`: "Exit code|0|Rows",
		`[{"city":"Oslo","name":"Bo"},{"name":"Cy","id":2}]`: "Id|Name|City|Bo|Oslo|2|Cy",
		`[{"tags":["x"]},7]`: "Item 1|Tags|x|Item 2|7",
		`{"a\u202eb":1}`:     "A|U+202E|b|1",
	} {
		if texts, _ := shown(t, render(t, views.Result(json.RawMessage(value)))); strings.Join(texts, "|") != want {
			t.Errorf("%s is shown as %q, want %q", value, texts, want)
		}
	}
}

func TestAHugeResultKeepsThePageLight(t *testing.T) {
	for _, item := range []string{`1,`, `{"a":1},`, `[[[1]]],`} {
		for _, count := range []int{200, 2000, 100_000} {
			if page := render(t, views.Result(json.RawMessage(`{"rows":[`+strings.Repeat(item, count)+`{"a":1}]}`))); len(page) > 100_000 {
				t.Errorf("%d of %s make %d bytes", count, item, len(page))
			}
		}
	}
}

func FuzzAResultStaysText(f *testing.F) {
	for _, seed := range []string{`[{"<b>":"<i>"}]`, `{"<img>":{"a":["<script>"]}}`, `[null,{},[]]`, `{"":[[[[[1]]]]]}`, `[`, ``} {
		f.Add(seed)
	}
	own := strings.Fields("html head body dl dt dd div span p mark table thead tbody tr th td")
	f.Fuzz(func(t *testing.T, value string) {
		_, elements := shown(t, render(t, views.Result(json.RawMessage(value))))
		for _, name := range elements {
			if !slices.Contains(own, name) {
				t.Fatalf("%q made an element %s", value, name)
			}
		}
	})
}
