package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"signoff/agents/spec"
	"signoff/agents/tool"
)

func TestScalarsKeepTheirSpellingAsText(t *testing.T) {
	doc := spec.ParseYAML("f", []byte(`[0755, 1.10, true, no, 1e3, -n, --, -ojsonpath=x, "a: b", '', .inf]`))
	want := []string{"0755", "1.10", "true", "no", "1e3", "-n", "--", "-ojsonpath=x", "a: b", "", ".inf"}
	if got := doc.Root.Texts(); !slices.Equal(got, want) || doc.Problems() != nil {
		t.Errorf("got %q, %v", got, doc.Problems())
	}
}

func TestAliasesAndMerges(t *testing.T) {
	doc := spec.ParseYAML("f", []byte("a: &base {x: 1, y: -9007199254740993}\nb:\n  <<: *base\n  x: 2\nc: *base"))
	got, err := tool.Encode(doc.Root.Value())
	if want := `{"a":{"x":1,"y":-9007199254740993},"b":{"x":2,"y":-9007199254740993},"c":{"x":1,"y":-9007199254740993}}`; string(got) != want || err != nil {
		t.Errorf("got %s, %v, %v", got, err, doc.Problems())
	}
}

func TestLimits(t *testing.T) {
	bomb, keys := "a0: &a0 [x, x, x]\n", ""
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9)+"x")
	}
	for i := range 15_000 {
		keys += fmt.Sprintf("k%d: 1\n", i)
	}
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("# padding\n", 30_000), "256 KiB"},
		{strings.Repeat("[", 100_000), "deep"},
		{strings.Repeat("- ", 100_000), "deep"},
		{strings.Repeat("k", 1000) + ": 1", "a key is over"},
		{"a: &a [*a]", "refer to itself"},
		{"a: *b", "no anchor"},
		{"a: !!binary aGk=", "tags"},
		{bomb, "aliases expanded"},
		{keys, "values"},
		{"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 100) + "x]", "aliases expanded"},
	} {
		doc := spec.ParseYAML("f", []byte(c.text))
		if problems := doc.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, c.want) || doc.Root.Value() != nil {
			t.Errorf("%.20q: got %v, want %q", c.text, problems, c.want)
		}
	}
}

func TestAnErrorIsNotLostBehindManyWarnings(t *testing.T) {
	doc := spec.ParseYAML("f", []byte("a: 1"))
	for range 100 {
		doc.Root.Warnf("odd")
	}
	if problems := doc.Problems(); problems.Err() != nil || problems[0].String() != "f:1: warning: odd" {
		t.Fatal(problems)
	}
	if doc.Root.List(); doc.Problems().Err() == nil {
		t.Error("the error is lost")
	}
}

func TestFaultsOfPastingAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":    "f:1: this is a Markdown fence",
		"a: 1\nb:\u00a02\nc: 3\n": "f:2: this line has a no-break space",
	} {
		if got := spec.ParseYAML("f", []byte(text)).Problems().Error(); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s", text, got)
		}
	}
	if doc := spec.ParseYAML("f", []byte("a: |\n  note:\u00a0kept\n")); doc.Problems() != nil {
		t.Errorf("valid YAML is refused: %v", doc.Problems())
	}
}
