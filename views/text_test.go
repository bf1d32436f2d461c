package views_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/a-h/templ"
	"golang.org/x/net/html"

	"signoff/agents"
	"signoff/views"
)

func render(t testing.TB, component templ.Component) string {
	var out strings.Builder
	if err := component.Render(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func FuzzMarkdownRunsAndFetchesNothing(f *testing.F) {
	for _, seed := range []string{
		"<script>alert(1)</script>", "a <img src=x onerror=y> b", "![a *b*](http://h/i.png)", "[a](javascript:alert(1))", "[a](JaVa&#83;cript:x)",
		"<javascript:x>", "[a](/approvals)", "[![a](b)](https://h)", "```\"><b>\n<i>\n```", "```html\n<b>\n```", "|a|\n|-:|\n|<u>|", "<!-- a\n\nb -->", "a@example.com www.example.com",
	} {
		f.Add(seed)
	}
	tags := strings.Fields("html head body p a em strong del code pre div span button ul ol li blockquote h1 h2 h3 h4 h5 h6 hr br table thead tbody tr th td")
	attributes := strings.Fields("class href title target rel type data-copy tabindex align start")
	f.Fuzz(func(t *testing.T, text string) {
		rendered := render(t, views.Markdown(text))
		page, err := html.Parse(strings.NewReader(rendered))
		if err != nil {
			t.Skip() // nested past the parser's limit
		}
		for node := range page.Descendants() {
			if node.Type == html.CommentNode || node.Type == html.ElementNode && !slices.Contains(tags, node.Data) {
				t.Fatalf("%q gave %s", text, rendered)
			}
			for _, attribute := range node.Attr {
				scheme, _, _ := strings.Cut(strings.ToLower(attribute.Val), ":")
				if !slices.Contains(attributes, attribute.Key) || attribute.Key == "href" && !slices.Contains([]string{"http", "https", "mailto"}, scheme) {
					t.Fatalf("%q gave %s", text, rendered)
				}
			}
		}
	})
}

func TestVisibleNamesWhatCannotBeSeen(t *testing.T) {
	got := render(t, views.Visible("<é\u202e\u200b\u00a0\U000E0041\n漢"))
	want := "&lt;é" + `<mark class="unseen">U+202E</mark><mark class="unseen">U+200B</mark><mark class="unseen">U+00A0</mark><mark class="unseen">U+E0041</mark>` + "\n漢"
	if got != want {
		t.Fatalf("got %s", got)
	}
}

// stream plays a text in random pieces, and returns what a browser then holds and how much it was sent.
func stream(text string, random *rand.Rand) (held string, sent int) {
	s := &views.Stream{Exchange: 1, Kind: views.StreamMarkdown}
	var finished strings.Builder
	var open string
	for end := 0; end < len(text); {
		end = min(end+1+random.IntN(30), len(text))
		growth, _ := s.Advance(agents.Partial{Exchange: 1, Text: text[:end]})
		finished.WriteString(growth.Finished)
		if growth.Open != nil {
			open = *growth.Open
			sent += len(open)
		}
		open += growth.More
		sent += len(growth.Finished) + len(growth.More)
	}
	return finished.String() + open, sent
}

func TestAStreamEndsAsTheWholeWouldRender(t *testing.T) {
	blocks := []string{"Some *words* here.", "# Title", "```go\nx := 1\n\ny := 2\n```", "~~~~\n```\n\na\n~~~~", "- one\n\n  more\n- two\n\ntext", "> quoted", "|a|b|\n|-|-|\n|1|2|"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text string
		for range 1 + random.IntN(8) {
			text += blocks[random.IntN(len(blocks))] + "\n\n"
		}
		if held, _ := stream(text, random); held != render(t, views.Markdown(text)) {
			t.Fatalf("%q streamed to %s", text, held)
		}
	}
}

func TestAStreamsBytesGrowLinearly(t *testing.T) {
	for _, unit := range []string{"word ", "A short paragraph.\n\n", "- item\n"} {
		random := rand.New(rand.NewPCG(3, 4))
		_, short := stream(strings.Repeat(unit, 1000), random)
		if _, long := stream(strings.Repeat(unit, 10_000), random); long > 11*short {
			t.Errorf("ten times as much of %q took %d bytes, against %d", unit, long, short)
		}
	}
}
